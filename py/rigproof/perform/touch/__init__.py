"""Contacts with other bodies and with props, which move: where they are, and how a hand, paw or nose keeps them."""
