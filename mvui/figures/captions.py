"""How to read each piece of evidence, in the same words on the page and in the report."""

SPACE = (
    "t-SNE of the scaled views, where the silhouette is measured too. Real clusters show as "
    "islands or clumps that the cloud lacks. The verdict says that there are some, not how many."
)
STABILITY = (
    "Crisp blocks are clusters that come back. One cloud can be cut in a stable way too, so read "
    "this after the verdict."
)
VIEWS = (
    "A view with a long blue bar carries the clusters. Its orange bar is short if other views "
    "say the same."
)
COVARIATES = (
    "No fit sees the covariates. q is the p-value corrected for the number of columns tested "
    "(Benjamini-Hochberg)."
)
HEATMAP = (
    "The features that differ most between the clusters; blank where not measured. They were "
    "chosen for that, so even noise shows blocks: they describe clusters, and do not prove them."
)
