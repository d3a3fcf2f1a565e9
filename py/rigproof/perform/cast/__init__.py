"""A user's character as an actor.

The stepper moves a stand-in: a built-in body with the character's measurements. The character's own bones follow it,
and its limbs are solved onto the stand-in's contacts. `casting` and `puppet` import no NumPy, for the live scene.
"""
