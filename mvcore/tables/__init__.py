"""From cells to views, for files and DataFrames alike.

A ``Table`` of cells becomes a ``Block`` of numeric features, and blocks are joined by sample ID.
"""
