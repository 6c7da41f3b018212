import dataclasses

import pytest
from streamlit.testing.v1 import AppTest

from mvcore.runs import tables
from mvui.shell import state
from mvui.train.panels import compare, export


def history_page():
    from mvui.train.panels import compare

    compare.show(None)


def export_page():
    import streamlit as st

    from mvui.train.panels import export

    export.show(st.session_state["run"])


def rerun(app):
    assert not app.run(timeout=60).exception
    return "".join(element.proto.body for element in app.get("html"))


def test_a_pinned_run_outlives_the_history_and_meets_each_new_run(run, monkeypatch):
    monkeypatch.setattr(compare, "_maps", lambda *runs: None)
    runs = [dataclasses.replace(run, spec=run.spec.replace(seed=seed)) for seed in range(4)]
    app = AppTest.from_function(history_page)
    app.session_state["history"] = runs[2::-1]
    page = rerun(app)
    assert "<td>Seed</td><td>1</td><td>2</td>" in page
    assert "&lt;u&gt;rna" in page and "<u>" not in page

    app.checkbox(key="pin_1").check()
    assert "<td>Seed</td><td>0</td><td>2</td>" in rerun(app)
    app.session_state["history"] = runs[:0:-1]
    assert "<td>Seed</td><td>0</td><td>3</td>" in rerun(app)

    for number in (2, 3):
        app.checkbox(key=f"pin_{number}").check()
        page = rerun(app)
    assert "<td>Seed</td><td>1</td><td>2</td>" in page
    assert [box.value for box in app.checkbox] == [False, True, True]


def test_no_file_is_built_before_it_is_clicked(run, monkeypatch):
    def built(*arguments):
        pytest.fail("A download was built unasked.")

    for name in ("html_report", "figures_zip", "save_run"):
        monkeypatch.setattr(export, name, built)
    for name in ("to_csv", "to_zip"):
        monkeypatch.setattr(tables, name, built)
    app = AppTest.from_function(export_page)
    app.session_state["run"] = run
    rerun(app)
    assert len(app.get("download_button")) == 10


def test_the_script_names_the_uploaded_files_only_if_the_run_is_of_them(run, marked_up):
    app = AppTest.from_function(export_page)
    app.session_state["run"] = run
    app.session_state["upload_call"] = "mvcore.load('mine.xlsx')"
    for data, named in ((marked_up, True), (marked_up.subset(slice(30)), False)):
        app.session_state["upload"] = state.OwnData("mine.xlsx", data)
        rerun(app)
        assert ("mine.xlsx" in app.code[0].value) == named
