"""The parts of the Threshold scene: its targets, the goals that a drag sets, and what each handle reads."""
