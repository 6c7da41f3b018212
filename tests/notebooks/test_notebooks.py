import json

import pytest

from mvcore.data.catalogue import APP_DIR

RESULTS = {
    "1_prototype_shift": lambda names, _: len(names["runs"]) == 3,  # It asserts its own answers.
    "2_study_to_report": lambda _, folder: (
        "Survival" in (folder / "report.html").read_text("utf-8")
    ),
    "3_your_own_method": lambda names, _: names["table"]["acc"].gt(0.4).sum() == 12,
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_notebook_runs_from_top_to_bottom(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for cell in json.loads((APP_DIR / "notebooks" / f"{name}.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert RESULTS[name](names, tmp_path)
