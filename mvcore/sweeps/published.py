"""Figures for HandWritten as printed in the CPSPAN paper (Jin et al., CVPR 2023)."""

RATES = (0.1, 0.3, 0.5, 0.7)

# score -> series -> a value for each of RATES
TABLE_2 = {
    "acc": {
        "CPSPAN": (0.934, 0.940, 0.936, 0.917),
        "Best single view": (0.584, 0.532, 0.482, 0.437),
    },
    "nmi": {
        "CPSPAN": (0.880, 0.888, 0.879, 0.847),
        "Best single view": (0.614, 0.553, 0.503, 0.454),
    },
    "f_measure": {
        "CPSPAN": (0.933, 0.940, 0.935, 0.917),
        "Best single view": (0.522, 0.446, 0.368, 0.292),
    },
}

TABLE_4 = {
    "acc": {
        "All three losses": (0.9335, 0.9400, 0.9355, 0.9170),
        "No prototype alignment": (0.9065, 0.9035, 0.8870, 0.8600),
        "No sample alignment": (0.8885, 0.8600, 0.8135, 0.8075),
        "Reconstruction only": (0.8375, 0.8115, 0.8035, 0.7780),
    }
}
