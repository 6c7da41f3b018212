"""The starting groups: a partition of incomplete views, found without training or labels."""

from mvcore.partition.groups import best_partition
from mvcore.partition.metric import Metric, choose_metric

__all__ = ["Metric", "best_partition", "choose_metric"]
