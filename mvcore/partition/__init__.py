"""The starting groups: a partition of incomplete views, found without training or labels."""

from mvcore.partition.groups import best_partition

__all__ = ["best_partition"]
