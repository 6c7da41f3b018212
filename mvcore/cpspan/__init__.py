"""CPSPAN (Jin et al., CVPR 2023). Begin with algorithm.py, and losses.py beside it."""
