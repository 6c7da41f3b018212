"""Are the clusters real, how stable are they, and what do they go with?"""

from mvcore.assessment.covariates import Covariates, relate_covariates
from mvcore.assessment.report import Assessment, assess
from mvcore.assessment.space import UntrainedSpace, label_free_scores, untrained_space
from mvcore.assessment.structure import Structure, find_structure

__all__ = [
    "Assessment",
    "Covariates",
    "Structure",
    "UntrainedSpace",
    "assess",
    "find_structure",
    "label_free_scores",
    "relate_covariates",
    "untrained_space",
]
