"""VRM spring bones and node constraints, simulated as a viewer would."""
