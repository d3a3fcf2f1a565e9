"""The repair of a character: what to do about its findings, and how that is baked into its file."""
