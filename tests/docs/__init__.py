"""Keeps the manual true. ``make docs`` writes the reference, and the output that the guides show."""
