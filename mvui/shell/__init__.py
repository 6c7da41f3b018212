"""What every page stands on: state, jobs, charts, the player and their browser code."""
