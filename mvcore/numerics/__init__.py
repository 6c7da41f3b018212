"""k-means, neighbours, principal components, graphs and scores: each written once."""
