"""Cutout puppets: which end of a drawn part is its joint, and how the part sits on its bone. Pixels, Y down."""
