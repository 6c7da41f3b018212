"""Lists of a setting's values, as people type them."""

import re
from typing import Any

from mvcore.errors import InputError
from mvcore.spec import SETTINGS
from mvcore.sweeps.datasets import CLASSES


def parse_values(name: str, text: str) -> list[Any]:
    """Read values separated by commas, semicolons or spaces, leaving out repeats."""
    setting = SETTINGS[name]
    if setting.shape == "by view":  # Its commas part the views.
        return [setting.parse(part) for part in text.split(";")]
    words = re.findall(r"[^,;\s]+", text)
    if setting.kind is not str and _commas_may_be_decimal(text, words):
        raise InputError(
            f"The commas in {name} = {text[:60]!r} may be decimal marks. Write numbers with a "
            "point and put commas between them, as in 0.1,0.5."
        )
    values = (CLASSES if (name, word) == ("k", CLASSES) else setting.parse(word) for word in words)
    return list(dict.fromkeys(values))


def _commas_may_be_decimal(text: str, words: list[str]) -> bool:
    """As in "0,1 0,5", "0,1,0,5" and "0,05". Alone, "0,1" is the two values 0 and 1."""
    if "." in text or not re.search(r"\d,\d", text):
        return False
    has_other_separator = re.search(r"\d,?[;\s]+\d", text)
    return bool(has_other_separator or words.count("0") > 1 or re.search(r",0\d", text))
