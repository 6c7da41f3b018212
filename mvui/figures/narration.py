"""What the film says: a line of words for each slide, and the loss as a formula."""

from collections.abc import Sequence

from mvcore.layout.shift import Shift
from mvcore.layout.stages import Slide
from mvcore.runs import Samples, Step
from mvcore.spec import ModelSettings
from mvui.figures.training import losses_in_use

# Unrelated views have a gap from about this to 1.
_WIDE_GAP = 0.7

_TERMS = {
    "reconstruction": r"\|X^v-\hat X^v\|^2",
    "cosine": r"\big(1-\cos(h_i^u,h_i^v)\big)^2",
    "contrastive": r"\Big(\!-\log\frac{e^{\cos(h_i^u,h_i^v)/\tau}}"
    r"{\sum_{j\ne i} e^{\cos(h_i^u,h_j^v)/\tau}}\Big)",
    "prototype": r"\|C^u-PC^v\|^2",
    "pull": r"\Big(\!-\log\frac{e^{a_{g(i)}\cdot h_i^v/\tau}}{\sum_g e^{a_g\cdot h_i^v/\tau}}\Big)",
}


def caption(slide: Slide, steps: Sequence[Step], samples: Samples, settings: ModelSettings) -> str:
    step = steps[max(slide.step, 0)]
    frame = step.frame
    # Without a set number of epochs, training ends when nothing moves.
    total = f" of {frame.n_epochs}" * (settings.align_epochs is not None)
    epoch = f"Epoch {frame.epoch}{total}."
    lacking = (~samples.observed).any(axis=1).mean()
    match slide.stage:
        case "full":
            k = frame.prototypes.shape[1]
            return f"With all the data, k-means finds {k} prototypes in each view."
        case "lose":
            return f"Views are lost: {lacking:.0%} of the samples now lack at least one."
        case "shift" if slide.shift:
            return f"Untrained prototypes shift {moved(slide.shift)}, toward what is left."
        case "group":
            score = f" (ACC {step.scores['groups_acc']:.3f})" if "groups_acc" in step.scores else ""
            return f"Before any training, starting groups are found in all views at once{score}."
        case "embed":
            return f"Each view trains an encoder of its own, so their spaces are unaligned. {epoch}"
        case "approach":
            return f"α first aligns each sample's views, so that they can be compared. {epoch}"
        case "match":
            return "Prototypes are matched across the views: lines join those of one cluster."
        case "align":
            return f"{_aligning(settings)} {epoch}"
        case "impute" if not lacking:
            return "No view is missing, so nothing is imputed."
        case "impute":
            return "Missing views are imputed from similar samples that have them."
    doubt = f" The views are poorly aligned (gap {frame.gap:.2f})." * (frame.gap > _WIDE_GAP)
    return f"Samples are clustered, each by all its views together.{doubt}"


def moved(shift: Shift) -> str:
    share = f"{shift.mean:.0%}" if shift.mean >= 0.01 else f"{shift.mean:.1%}"
    return f"by {share} of the distance between them"


def formula(settings: ModelSettings) -> str:
    """Eq. 13 in LaTeX, with exactly the terms that training lowers, and their weights."""
    parts = []
    for name, label in losses_in_use(settings).items():
        term = _TERMS[settings.sample_loss if name == "sample" else name]
        if name == "reconstruction" and settings.noise:
            term = r"\|X^v-D^v(E^v(X^v+\varepsilon))\|^2"
        symbol, weight = (
            (r"\alpha", settings.alpha) if name == "sample" else (r"\beta", settings.beta)
        )
        factor = rf"\overset{{{symbol}}}{{\mathbf{{{weight:g}}}}}\cdot" * (name != "reconstruction")
        parts.append(rf"{factor}\underbrace{{{term}}}_{{\text{{{label}}}}}")
    return r"\mathcal{L}=" + "+".join(parts)


def formula_notes(settings: ModelSettings) -> str:
    """What the formula's letters mean, and how its terms differ from the paper's."""
    in_use = losses_in_use(settings)
    notes = [
        "The curves are the terms before their weights. Pre-training lowers only the first.",
        f"ε is noise of s.d. {settings.noise:g}." * bool(settings.noise),
        "h is a sample's embedding in one view." * ("sample" in in_use or "pull" in in_use),
        "C holds a view's prototypes, and P matches them." * ("prototype" in in_use),
        "a is the mean direction of a starting group g; the paper has no pull."
        * ("pull" in in_use),
        "Alignment is measured in whitened coordinates." * (settings.normalize and len(in_use) > 1),
    ]
    if "prototype" in in_use and (late := settings.unmatched_epochs()):
        notes.insert(1, f"Prototype alignment joins after {late} epochs of alignment.")
    return " ".join(filter(None, notes))


def _aligning(settings: ModelSettings) -> str:
    words = {
        "sample": "α aligns each sample's views",
        "prototype": "β aligns matched prototypes",
        "pull": "and pulls samples to their starting groups",
    }
    doing = [words[name] for name in losses_in_use(settings) if name in words]
    if not doing:
        return "Training only reconstructs, and nothing aligns the views."
    return f"{'; '.join(doing).replace('; and', ' and')}."
