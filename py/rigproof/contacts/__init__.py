"""Contacts of any clip: their events, and how still a planted point holds."""

from rigproof.contacts.events import Event, Plant, plants_of

__all__ = ["Event", "Plant", "plants_of"]
