"""Objects in motion: taken, carried, put down and dropped."""
