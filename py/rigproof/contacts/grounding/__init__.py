"""Keeping the ground contacts of a clip on another body, whose pose was copied from it."""
