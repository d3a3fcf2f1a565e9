"""The whole-body solver: goals, joints and their limits, and the two methods that bring them together."""
