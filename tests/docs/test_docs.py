"""The snippets, commands and links in README.md and docs/."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from scipy.io import savemat
from typer.testing import CliRunner

from mvcore.cli import app
from mvcore.data.catalogue import make_mixture

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = make_mixture(60, 3, (5, 4), separation=9, random_state=0)
    ids = pd.Index([f"s{i}" for i in range(60)], name="sample_id")
    pd.DataFrame(data.views[0], ids).add_prefix("g").to_csv("mrna.csv")
    pd.DataFrame(data.views[1], ids).add_prefix("p")[5:].to_csv("protein.csv")
    pd.Series(data.labels, ids, name="label").to_csv("labels.csv")
    savemat("data.mat", {"X1": data.views[0], "X2": data.views[1], "Y": data.labels})


@each_page
def test_snippets_and_commands_run(page, example_files):
    namespace = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M):
        if language == "python":
            exec(code, namespace)
        for line in re.findall(r"^mvcore (?!app)(.*)", code, re.M) if language == "sh" else ():
            result = CliRunner().invoke(app, shlex.split(line, comments=True))
            assert result.exit_code == 0, result.output


@each_page
def test_links_make_targets_and_benchmarks_exist(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    for target in re.findall(r"(?:`|^)make ([\w-]+)", text, re.M):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
    for module in re.findall(r"python -m benchmarks\.(\w+)", text):
        assert (ROOT / "benchmarks" / f"{module}.py").exists()
