"""Textured meshes in a film. Only `figure` is imported where there is no mesh to draw."""
