"""From a file of motion to what its page shows."""
