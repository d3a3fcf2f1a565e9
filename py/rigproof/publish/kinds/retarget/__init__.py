"""A character with the clips that rigproof.toml puts on it: `retargets/NAME/`."""
