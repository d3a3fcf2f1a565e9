"""Contacts of any clip: their events, and how still a planted point holds."""

from rigproof.contacts.events import Event, Plant, plants_of
from rigproof.contacts.measures import pops, slip

__all__ = ["Event", "Plant", "plants_of", "pops", "slip"]
