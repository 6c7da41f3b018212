"""The parts of the Find k page."""
