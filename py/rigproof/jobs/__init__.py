"""Whole jobs, the same on the desktop and in the browser: bytes in, a report and bytes out."""
