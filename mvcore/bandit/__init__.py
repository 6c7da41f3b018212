"""Finding the number of clusters with a bandit (Dai et al., 2024). Begin with search.py.

consensus.py is the paper's graph G, rewards.py its Eq. 1, and replicas.py its clustering module.
"""

from mvcore.bandit.arms import Arms
from mvcore.bandit.comparison import Comparison
from mvcore.bandit.estimator import BanditClustering
from mvcore.bandit.evidence import Evidence
from mvcore.bandit.pulls import Pull
from mvcore.bandit.trials import Scene, Trial

__all__ = ["Arms", "BanditClustering", "Comparison", "Evidence", "Pull", "Scene", "Trial"]
