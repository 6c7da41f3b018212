"""CPSPAN: cross-view partial sample and prototype alignment (Jin et al., CVPR 2023)."""
