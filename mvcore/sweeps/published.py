"""Figures as printed in the two papers, and the data sets that they were printed for."""

from collections.abc import Mapping, Sequence

from mvcore.sweeps.datasets import Dataset

type Printed = Mapping[str, Mapping[str, Mapping[str, Sequence[float]]]]
"""Data set -> score -> series -> a value for each of RATES."""

RATES = (0.1, 0.3, 0.5, 0.7)

# Samples, classes and view widths, from Table 1 of Jin et al. (CVPR 2023). Dai et al. (2024) give
# no widths; these are those of the copies in common use.
_SHAPES = {
    "Caltech101-7": (1_400, 7, (1984, 512, 928, 254, 40)),
    "HandWritten": (2_000, 10, (216, 76, 64, 6, 240, 47)),
    "ALOI-100": (10_800, 100, (77, 13, 64, 125)),
    "YouTubeFace10": (38_654, 10, (944, 576, 512, 640)),
    "EMNIST": (280_000, 10, (944, 576, 512, 640)),
    "MSRC-v1": (210, 7, (24, 576, 512, 256, 254)),
    "BBC14": (116, 5, (1991, 2063, 2113, 2158)),
    "ORL": (400, 40, (512, 59, 864, 254)),
}


def recognise(dataset: Dataset) -> str | None:
    """The papers' name for complete data of this shape."""
    widths = sorted(view.shape[1] for view in dataset.full.views)
    shape = (dataset.full.n_samples, dataset.n_classes, widths)
    same = (name for name, (n, k, w) in _SHAPES.items() if (n, k, sorted(w)) == shape)
    return None if dataset.least_rate else next(same, None)


# Jin et al. Their best single view ran out of memory on the two largest sets.
TABLE_2: Printed = {
    "Caltech101-7": {
        "acc": {
            "Best single view": (0.228, 0.284, 0.265, 0.245),
            "CPSPAN": (0.882, 0.865, 0.861, 0.851),
        },
        "nmi": {
            "Best single view": (0.036, 0.25, 0.21, 0.166),
            "CPSPAN": (0.793, 0.768, 0.775, 0.76),
        },
        "f_measure": {
            "Best single view": (0.246, 0.297, 0.281, 0.268),
            "CPSPAN": (0.878, 0.861, 0.856, 0.843),
        },
    },
    "HandWritten": {
        "acc": {
            "Best single view": (0.584, 0.532, 0.482, 0.437),
            "CPSPAN": (0.934, 0.94, 0.936, 0.917),
        },
        "nmi": {
            "Best single view": (0.614, 0.553, 0.503, 0.454),
            "CPSPAN": (0.88, 0.888, 0.879, 0.847),
        },
        "f_measure": {
            "Best single view": (0.522, 0.446, 0.368, 0.292),
            "CPSPAN": (0.933, 0.94, 0.935, 0.917),
        },
    },
    "ALOI-100": {
        "acc": {
            "Best single view": (0.412, 0.369, 0.322, 0.29),
            "CPSPAN": (0.712, 0.688, 0.709, 0.686),
        },
        "nmi": {
            "Best single view": (0.741, 0.741, 0.74, 0.742),
            "CPSPAN": (0.864, 0.856, 0.864, 0.859),
        },
        "f_measure": {
            "Best single view": (0.268, 0.237, 0.236, 0.238),
            "CPSPAN": (0.738, 0.654, 0.679, 0.662),
        },
    },
    "YouTubeFace10": {
        "acc": {"CPSPAN": (0.805, 0.794, 0.75, 0.741)},
        "nmi": {"CPSPAN": (0.839, 0.802, 0.767, 0.765)},
        "f_measure": {"CPSPAN": (0.795, 0.734, 0.729, 0.691)},
    },
    "EMNIST": {
        "acc": {"CPSPAN": (0.871, 0.865, 0.857, 0.83)},
        "nmi": {"CPSPAN": (0.834, 0.828, 0.823, 0.785)},
        "f_measure": {"CPSPAN": (0.872, 0.867, 0.844, 0.791)},
    },
}

TABLES_3_AND_4: Printed = {
    "Caltech101-7": {
        "acc": {
            "All three losses": (0.8821, 0.8650, 0.8614, 0.8507),
            "No prototype alignment": (0.8429, 0.8243, 0.8057, 0.8164),
            "No sample alignment": (0.7757, 0.7486, 0.7071, 0.7093),
            "Reconstruction only": (0.7050, 0.6636, 0.6286, 0.5243),
        }
    },
    "HandWritten": {
        "acc": {
            "All three losses": (0.9335, 0.9400, 0.9355, 0.9170),
            "No prototype alignment": (0.9065, 0.9035, 0.8870, 0.8600),
            "No sample alignment": (0.8885, 0.8600, 0.8135, 0.8075),
            "Reconstruction only": (0.8375, 0.8115, 0.8035, 0.7780),
        }
    },
}

# Dai et al., Tables 1 to 4: complete data, with k left to the bandit.
BANDIT = {
    "MSRC-v1": {"nmi": 0.7976, "purity": 0.8857},
    "HandWritten": {"nmi": 0.9438, "purity": 0.9750},
    "BBC14": {"nmi": 0.8772, "purity": 0.9931},
    "ORL": {"nmi": 0.9039, "purity": 0.8225},
}
