"""Textured meshes in a film. Only `figure` may be imported where there is no mesh to draw: the rest needs Numba."""
