"""Pictures of a posed model, with depth."""
