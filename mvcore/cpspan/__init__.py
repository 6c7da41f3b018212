"""CPSPAN: cross-view partial sample and prototype alignment (Jin et al., CVPR 2023)."""

from mvcore.cpspan.estimator import CPSPAN
from mvcore.cpspan.frames import Frame, Losses

__all__ = ["CPSPAN", "Frame", "Losses"]
