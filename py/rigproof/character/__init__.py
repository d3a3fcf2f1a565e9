"""What each bone of a character is, and whether the character is right."""
