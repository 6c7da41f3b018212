"""Every setting, declared once for the estimator, widgets, URLs, the CLI and sweeps.

Nothing here imports a numerical library, so that `mvcore --help` can be built from it.
"""

from mvcore.spec.model import MODEL_SETTINGS, RECIPES, ModelSettings, used_after
from mvcore.spec.run import SETTINGS, RunSpec
from mvcore.spec.setting import AUTO, Setting, declare, settings_of, spell

__all__ = [
    "AUTO",
    "MODEL_SETTINGS",
    "RECIPES",
    "SETTINGS",
    "ModelSettings",
    "RunSpec",
    "Setting",
    "declare",
    "settings_of",
    "spell",
    "used_after",
]
