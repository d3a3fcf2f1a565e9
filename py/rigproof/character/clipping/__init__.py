"""How deep the body goes through its hair and garments once they swing, and the repair for it."""
