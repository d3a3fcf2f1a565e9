"""From an SVG drawn in place to a drawing like any other, whose parts are placed on a guide of its own."""
