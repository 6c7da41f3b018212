import dataclasses
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from mvcore import InputError, MultiViewData, hide_views
from mvcore.data.catalogue import make_mixture
from mvcore.runs import fit_run, iter_run, load_run, save_run, saving, tables
from mvcore.spec import RunSpec


def as_bytes(run):
    buffer = io.BytesIO()
    save_run(run, buffer)
    return buffer.getvalue()


def rewritten(run, changes, compression=zipfile.ZIP_STORED):
    """A sound zip in which some members have been passed through a function."""
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(as_bytes(run))) as old,
        zipfile.ZipFile(buffer, "w", compression) as new,
    ):
        for name in old.namelist():
            new.writestr(name, changes.get(name, bytes)(old.read(name)))
    return buffer


def document_with(**fields):
    return {"run.json": lambda old: json.dumps(json.loads(old) | fields)}


def array_file(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return lambda _: buffer.getvalue()


@settings(derandomize=True, deadline=None, max_examples=8)
@given(
    seed=st.integers(0, 1000),
    k=st.integers(2, 4),
    rate=st.sampled_from([0, 0.3, 0.9]),
    names=st.lists(st.text(), min_size=2, max_size=3, unique=True),
    classes=st.sampled_from([None, [1, 2], [0.5, np.nan], ["=a", None], ["07", "7"]]),
    counts=st.booleans(),
)
def test_a_run_survives_the_round_trip(seed, k, rate, names, classes, counts):
    views = make_mixture(40, k, (6, 30, 3)[: len(names)], random_state=seed).views
    if counts:
        views[1] = sparse.csr_array(np.floor(views[1]).clip(0))
    labels = classes and np.resize(classes, 40)
    ids = [f"{names[0]}{i:03}" for i in range(40)]
    data = MultiViewData(views, labels=labels, view_names=names, sample_ids=ids)
    spec = RunSpec(missing_rate=rate, k=k, seed=seed)
    *_, run = iter_run(spec.replace(pretrain_epochs=2, align_epochs=2), data)

    again = load_run(io.BytesIO(as_bytes(run)))

    assert (again.spec, again.seconds, again.data) == (run.spec, run.seconds, None)
    np.testing.assert_equal(again.scores, run.scores)
    assert again.model.get_params() == run.model.get_params()
    np.testing.assert_equal(*([dataclasses.asdict(s) for s in r.steps] for r in (again, run)))
    for name in tables.available(again):
        assert tables.to_csv(tables.TABLES[name](again)) == tables.to_csv(tables.TABLES[name](run))
    new = hide_views(data, 0.5, random_state=seed + 1).subset(slice(7))
    np.testing.assert_array_equal(again.model.transform(new), run.model.transform(new))
    np.testing.assert_array_equal(again.model.predict_proba(new), run.model.predict_proba(new))


@pytest.mark.parametrize("version", range(1, saving.FORMAT_VERSION + 1))
def test_every_format_version_still_opens_and_predicts(version):
    path = Path(__file__).parent / "saved" / f"version_{version}.mvrun"
    expected = json.loads(path.with_suffix(".json").read_text())
    run = load_run(path)
    new = [np.array(view) for view in expected["new_views"]]
    assert run.model.labels_.tolist() == expected["labels"]
    assert len(run.steps) == expected["n_steps"]
    assert run.model.predict(new).tolist() == expected["new_labels"]
    np.testing.assert_allclose(run.model.transform(new), expected["new_embedding"], atol=0.02)


def test_the_values_come_back_only_from_the_same_data(run, mixture):
    again = load_run(io.BytesIO(as_bytes(run)), mixture)
    pd.testing.assert_frame_equal(tables.features(again), tables.features(run))
    for other in ([x + 1 for x in mixture.views], mixture.subset(slice(50))):
        with pytest.raises(InputError, match="not the data"):
            load_run(io.BytesIO(as_bytes(run)), other)


def test_a_run_on_a_sample_finds_its_data_again(spec):
    run = fit_run(spec.replace(sample="plane"))
    assert load_run(io.BytesIO(as_bytes(run))).data.fingerprint == run.data.fingerprint


def test_a_failed_save_leaves_the_old_file(run, tmp_path, monkeypatch):
    path = tmp_path / "run.mvrun"
    save_run(run, path)
    before = path.read_bytes()

    def interrupt(*_, **__):
        assert path.read_bytes() == before, "a kill at this moment would have damaged it"
        raise KeyboardInterrupt

    monkeypatch.setattr(saving.npy, "write_array", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_run(run, path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_damage_gives_an_input_error_or_does_not_matter(run):
    sound, rng = as_bytes(run), np.random.default_rng(0)
    for trial in range(60):
        damaged = bytearray(sound[: rng.integers(len(sound))] if trial % 4 == 0 else sound)
        # Half of the hits land in the zip's directory, where the sizes and offsets are.
        damaged[-1 - rng.integers(3000 if trial % 2 else len(damaged))] ^= rng.integers(1, 256)
        try:
            opened = load_run(io.BytesIO(damaged))
        except InputError:
            continue
        assert as_bytes(opened) == sound


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (document_with(version=99), "Upgrade"),
        (document_with(format="other"), "not a saved run"),
        (document_with(sample_ids=["one"]), "damaged"),
        (document_with(labels=[1]), "damaged"),
        (document_with(spec={"alpha": -1}), "alpha"),
        ({"run.json": lambda _: "[" * 100_000}, "damaged"),
        ({"observed.npy": array_file(np.array([{}], dtype=object))}, "damaged"),
        (
            {"observed.npy": lambda old: old.replace(b"(90, 3), }      ", b"(9999999999, 9)}")},
            "damaged",
        ),
        ({"model/weight_0.npy": array_file(np.ones((3, 2, 2)))}, "damaged"),
        ({"steps/0/rows.npy": array_file(np.arange(90) + 1)}, "damaged"),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused(run, changes, message):
    with pytest.raises(InputError, match=message):
        load_run(rewritten(run, changes))


def test_nothing_is_unpacked_past_the_limits(run, monkeypatch):
    load_run(rewritten(run, {}))
    with pytest.raises(InputError, match="compressed"):
        load_run(rewritten(run, {}, zipfile.ZIP_DEFLATED))
    monkeypatch.setattr(saving, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        load_run(rewritten(run, {}))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mvrun"):
        load_run(tmp_path / "gone.mvrun")


def test_version_1_numbers_are_not_passed_off_as_the_new_kind_even_when_saved_again():
    old = load_run(Path(__file__).parent / "saved" / "version_1.mvrun")
    for run in (old, load_run(io.BytesIO(as_bytes(old)))):
        assert run.scores["trained_silhouette"] == pytest.approx(0.411, abs=1e-3)
        assert "silhouette" not in run.scores and run.assessment is None
        assert np.isnan([run.steps[-1].shift, run.frames[-1].losses.pull]).all()


def test_the_verdict_and_the_view_settings_are_saved(spec, mixture):
    run = fit_run(spec.replace(view_weights={"mrna": 2}, view_scaling={"lipid": "none"}), mixture)
    again = load_run(io.BytesIO(as_bytes(run)))
    assert (again.spec, again.model.preprocessing_) == (run.spec, run.model.preprocessing_)
    assert again.assessment.statement == run.assessment.statement
    assert len(repr(again)) < 600
