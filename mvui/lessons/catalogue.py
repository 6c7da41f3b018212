"""The lessons' words and controls. Their names and values are in links, so they must stay."""

from collections.abc import Callable
from dataclasses import dataclass

from mvcore.lessons import greed, imputation, matching, shift, weights
from mvui.lessons import answers


@dataclass(frozen=True)
class Lesson:
    tab: str
    title: str
    words: str
    question: str
    """For the class, before the control is moved."""
    control: str
    values: tuple[float, ...]
    answer: Callable[[float], answers.Answer]
    needs_torch: bool = True


LESSONS = {
    "shift": Lesson(
        "Prototype shift",
        "Why missing data shifts prototypes",
        "A prototype is the mean of a cluster's **observed** samples in one view.\n\n"
        "Lose samples at random, and the mean hardly moves. Lose them **by value**, as when a "
        "sensor fails on high readings, and it slides toward what is left.\n\n"
        "Each view loses different samples, so the views come to disagree.",
        "Which matters more: how much is missing, or which part?",
        "Raise the missing rate",
        shift.RATES,
        answers.on_shift,
        needs_torch=False,
    ),
    "matching": Lesson(
        "Matching",
        "How a wrong matching arises",
        "View A lost the right side of every group and view B the left, so their prototypes "
        "shifted apart. Which belong together?\n\n"
        "Steps 1 and 2 try the obvious answers. From step 3, CPSPAN lowers the total distance "
        "while projecting P onto three rules: **no negatives** (Eq. 9), **rows sum to 1** "
        "(Eq. 10), **columns sum to 1** (Eq. 11).",
        "Why not give each prototype its nearest?",
        "Step through",
        matching.STEPS,
        answers.on_matching,
    ),
    "alpha": Lesson(
        "Alpha",
        "Alpha aligns samples",
        "Each view has its own autoencoder, and nothing tells the two to use the plane in the "
        "same way. They are **unaligned**: one sample lands in two places.\n\n"
        "α weighs a loss on the **angle** between the two (Eq. 5-6). Only complete samples, "
        "the ones with a line, count in it. The incomplete ones follow, because they pass "
        "through the same encoders.",
        "Will the samples without a line move too?",
        "Raise alpha",
        weights.WEIGHTS,
        answers.on_alpha,
    ),
    "beta": Lesson(
        "Beta",
        "Beta aligns prototypes",
        "β weighs the distance between **matched prototypes** (Eq. 12). Every observed sample "
        "counts toward one, so incomplete samples take part too.\n\n"
        "Raising β **closes the gap**. But the matching goes by nearness: while the views are "
        "unaligned, it can pair **different groups**, and β pulls those together.",
        "Does a smaller gap mean more correct clusters?",
        "Raise beta",
        weights.WEIGHTS,
        answers.on_beta,
    ),
    "imputation": Lesson(
        "Imputation",
        "How a missing view is imputed",
        "The top and the bottom of a digit are two views, and these digits have lost the "
        "bottom.\n\nCPSPAN ranks the samples that have it by how alike their **tops** are, and "
        "borrows the mean of five **donors**.\n\n"
        "Near neighbours are mostly the same digit. Far ones fill in the wrong thing.",
        "How far down the list are donors still of use?",
        "Take donors from this rank on",
        imputation.RANKS,
        answers.on_rank,
    ),
    "k": Lesson(
        "Wrong k",
        "A wrong k, and greed that keeps it",
        "Each k is an arm. A **pull** clusters two random halves into k, and pays if fewer edges "
        "are **cut** than by chance, the parts are sharp, and the halves agree. Q is the mean "
        "pay.\n\n"
        "A **greedy** bandit pulls the highest Q. Any reward beats an untried 0, so it never "
        "leaves its first k. One that **explores** tries every k, then pulls the contenders.",
        "Why is the k that cuts fewest edges not the answer?",
        "Choose the k that greed tries first",
        greed.KS,
        answers.on_k,
    ),
}
