"""The first page: train CPSPAN and watch it."""
