"""Any clip on any character, with its contacts kept."""
