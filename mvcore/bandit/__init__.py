"""Finding the number of clusters with a bandit whose reward is inter-cluster connectivity."""

from mvcore.bandit.comparison import Comparison
from mvcore.bandit.estimator import BanditClustering
from mvcore.bandit.evidence import Evidence
from mvcore.bandit.frames import Frame

__all__ = ["BanditClustering", "Comparison", "Evidence", "Frame"]
