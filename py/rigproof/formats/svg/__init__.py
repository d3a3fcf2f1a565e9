"""SVG: drawings as editors save them, read into outlines; and outlines written as a picture."""
