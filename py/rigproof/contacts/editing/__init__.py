"""Everyday edits of a clip: trim, rate, mirror, loop, despike and ground."""
