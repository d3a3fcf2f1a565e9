"""The soundtrack: contacts and voices, synthesised, placed and mixed."""
