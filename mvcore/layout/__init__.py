"""Projections, and the coordinates of what pictures draw."""
