"""The saved run: a zip of one JSON document and plain .npy arrays. docs/api.md has the layout."""

import dataclasses
import json
import math
import os
import zipfile
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from scipy import sparse

from mvcore.cpspan.frames import Frame, Losses
from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.runs.files import replacing
from mvcore.runs.fitting import full_data
from mvcore.runs.record import Run, Samples, Step
from mvcore.runs.upgrading import upgrade
from mvcore.spec import RunSpec

FORMAT_VERSION = 2
MAX_BYTES = 16 * 2**30
MAX_DOCUMENT_BYTES = 256 * 2**20

type PathOrFile = str | os.PathLike[str] | IO[bytes]

_DOCUMENT = "run.json"
_FRAME_ARRAYS = ("rows", "embeddings", "prototypes", "assignments", "order", "labels")


def save_run(run: Run, target: PathOrFile) -> None:
    """Write ``run`` to a path, atomically, or to a binary file. Raw values are left out."""
    opened = replacing(target) if isinstance(target, str | os.PathLike) else nullcontext(target)
    with opened as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(_document(run)))
        for name, array in _arrays(run).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(array), version=(1, 0), allow_pickle=False)


def load_run(source: PathOrFile, data: Any = None) -> Run:
    """Reopen a saved run, for replay and for ``predict``.

    ``run.data`` is None unless the run used a sample data set, or ``data`` gives the values again.
    """
    name = Path(source).name if isinstance(source, str | os.PathLike) else None
    called = repr(name or str(getattr(source, "name", "the file")))
    try:
        with zipfile.ZipFile(source) as archive:
            _check_sizes(archive)
            document = json.loads(archive.read(_DOCUMENT))
            _check_version(document)
            arrays = {
                info.filename.removesuffix(".npy"): _read_array(archive, info)
                for info in archive.infolist()
                if info.filename != _DOCUMENT
            }
        upgrade(document, arrays)
        run = _rebuild(document, arrays)
        _check_shapes(run)
        _try_model(run)
        run.assessment  # noqa: B018  A damaged verdict fails here, not on a page.
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot open the saved run {called}: {reason}") from error
    except Exception as error:
        # zipfile, json, NumPy and the model each fail in their own ways on damaged bytes.
        raise InputError(f"Cannot open {called}: it is damaged, or not a saved run.") from error
    return _with_data(run, data)


def _document(run: Run) -> dict[str, Any]:
    samples = run.samples
    return {
        "format": "mvcore run",
        "version": FORMAT_VERSION,
        "spec": dataclasses.asdict(run.spec),
        "parameters": run.model.get_params(),
        "scores": run.scores,
        "seconds": run.seconds,
        "k_doubt": run.k_doubt,
        "assessment": run.assessment and run.assessment.to_document(),
        "fingerprint": samples.fingerprint,
        "view_names": samples.view_names,
        "widths": samples.widths,
        "feature_names": samples.feature_names,
        "sample_ids": samples.sample_ids.tolist(),
        "labels": None if samples.labels is None else list(map(_plain, samples.labels.tolist())),
        "steps": [
            {
                "stage": step.frame.stage,
                "epoch": int(step.frame.epoch),
                "n_epochs": int(step.frame.n_epochs),
                "losses": {k: float(v) for k, v in dataclasses.asdict(step.frame.losses).items()},
                "gap": float(step.frame.gap),
                "angle": float(step.frame.angle),
                "shift": float(step.shift),
                "scores": step.scores,
            }
            for step in run.steps
        ],
    }


def _plain(label: Any) -> str | float | None:
    if pd.isna(label):
        return None
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float) else str(label)


def _arrays(run: Run) -> dict[str, np.ndarray]:
    arrays = {"observed": run.samples.observed}
    arrays |= {f"model/{name}": array for name, array in run.model.to_arrays().items()}
    for i, step in enumerate(run.steps):
        arrays |= {f"steps/{i}/{name}": getattr(step.frame, name) for name in _FRAME_ARRAYS}
        if step.frame.groups is not None:
            arrays[f"steps/{i}/groups"] = step.frame.groups
        if step.full_prototypes is not None:
            arrays[f"steps/{i}/full_prototypes"] = step.full_prototypes
    return arrays


def _check_sizes(archive: zipfile.ZipFile) -> None:
    """Members are stored as they are, so a file can never unpack to more than its own size."""
    members = archive.infolist()
    if archive.getinfo(_DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
        raise InputError(f"its names and settings exceed {MAX_DOCUMENT_BYTES // 2**20} MiB.")
    unpacked = sum(member.file_size for member in members)
    if unpacked > MAX_BYTES:
        raise InputError(f"it unpacks to more than {MAX_BYTES // 2**30} GiB.")
    if unpacked > archive.start_dir or any(member.compress_type for member in members):
        raise InputError("it has been compressed or altered since mvcore wrote it.")


def _check_version(document: dict[str, Any]) -> None:
    if document["format"] != "mvcore run" or int(document["version"]) < 1:
        raise ValueError("another format")
    if document["version"] > FORMAT_VERSION:
        raise InputError(
            f"it has format version {document['version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade mvcore."
        )


def _read_array(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(info) as member:
        npy.read_magic(member)
        shape, _, dtype = npy.read_array_header_1_0(member)
        # NumPy allocates what the header claims before it reads a byte.
        if math.prod(shape) * max(dtype.itemsize, 1) != info.file_size - member.tell():
            raise ValueError(f"{info.filename} does not have the size that it claims")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)


def _rebuild(document: dict[str, Any], arrays: dict[str, np.ndarray]) -> Run:
    from mvcore.cpspan.estimator import CPSPAN

    samples = Samples(
        sample_ids=np.array(_texts(document["sample_ids"]), dtype=object),
        labels=None if document["labels"] is None else _labels(document["labels"]),
        observed=arrays["observed"].astype(bool),
        view_names=_texts(document["view_names"]),
        feature_names=[names and _texts(names) for names in document["feature_names"]],
        widths=[int(width) for width in document["widths"]],
        fingerprint=str(document["fingerprint"]),
    )
    steps = tuple(
        Step(
            Frame(
                stage=step["stage"],
                epoch=int(step["epoch"]),
                n_epochs=int(step["n_epochs"]),
                losses=Losses(**_numbers(step["losses"])),
                gap=float(step["gap"]),
                angle=float(step["angle"]),
                groups=arrays.get(f"steps/{i}/groups"),
                **{name: arrays[f"steps/{i}/{name}"] for name in _FRAME_ARRAYS},
            ),
            _numbers(step["scores"]),
            arrays.get(f"steps/{i}/full_prototypes"),
            float(step["shift"]),
        )
        for i, step in enumerate(document["steps"])
    )
    model = CPSPAN.from_arrays(
        document["parameters"],
        {k.removeprefix("model/"): v for k, v in arrays.items() if k.startswith("model/")},
    )
    spec = RunSpec().replace(**document["spec"])
    scores, seconds = _numbers(document["scores"]), float(document["seconds"])
    doubt, assessment = str(document["k_doubt"]), document["assessment"]
    return Run(spec, samples, None, steps, model, scores, seconds, doubt, assessment)


def _texts(values: list[Any]) -> list[str]:
    return [str(value) for value in values]


def _numbers(values: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in values.items()}


def _labels(values: list[Any]) -> np.ndarray:
    labels = np.array([_plain(value) for value in values], dtype=object)
    return labels if any(isinstance(x, str) for x in labels) else pd.to_numeric(labels)


def _check_shapes(run: Run) -> None:
    """Refuse parts that do not fit together now, rather than fail in a picture later."""
    samples, model, k = run.samples, run.model, run.k
    n, n_views, d = len(samples.sample_ids), len(samples.view_names), model.prototypes_.shape[2]
    # Each array, the shape it must have and, for indices, the range of its values.
    expected: list[tuple[Any, tuple[int, ...], range | None]] = [
        (samples.observed, (n, n_views), None),
        (np.array(samples.widths), (n_views,), range(1, 2**31)),
        (model.labels_, (n,), range(k)),
        (model.confidence_, (n,), None),
        (model.view_embeddings_, (n_views, n, d), None),
        (model.prototypes_, (n_views, k, d), None),
        (model.donors_, (n, n_views, model.donors_.shape[2]), range(-1, n)),
    ]
    for step in run.steps:
        frame, m = step.frame, len(run.steps[0].frame.rows)
        if frame.stage not in ("pretrain", "align", "done"):
            raise ValueError("unknown stage")
        expected += [
            (frame.rows, (m,), range(n)),
            (frame.embeddings, (n_views, m, d), None),
            (frame.prototypes, (n_views, k, d), None),
            (frame.assignments, (n_views, m), range(-1, k)),
            (frame.order, (n_views, k), range(k)),
            (frame.labels, (m,), range(k)),
        ]
        if frame.groups is not None:
            expected.append((frame.groups, (m,), range(k)))
        if step.full_prototypes is not None:
            expected.append((step.full_prototypes, (n_views, k, d), None))
    for array, shape, span in expected:
        if array.shape != shape or array.dtype.kind not in ("iu" if span else "fb"):
            raise ValueError("an array has the wrong shape or type")
        if span and not (span.start <= array.min() and array.max() < span.stop):
            raise ValueError("an index is out of range")
    named = zip(samples.feature_names, samples.widths, strict=True)
    if any(names is not None and len(names) != width for names, width in named):
        raise ValueError("feature names do not match the views")
    if samples.labels is not None and len(samples.labels) != n:
        raise ValueError("labels do not match the samples")


def _try_model(run: Run) -> None:
    """Place a blank sample from each view: weights that do not fit together fail here."""
    widths = run.samples.widths
    views = [sparse.csr_array((len(widths), width)) for width in widths]
    blank = MultiViewData(views, observed=np.eye(len(widths)), view_names=run.samples.view_names)
    if run.model.predict_proba(blank).shape != (len(widths), run.k):
        raise ValueError("the model has another number of clusters")


def _with_data(run: Run, data: Any) -> Run:
    """Attach the values, under the saved mask, if they are the ones that were fitted."""
    if data is None and run.spec.sample is None:
        return run
    full, samples = full_data(run.spec, data), run.samples
    if [x.shape for x in full.views] == [(len(samples.observed), d) for d in samples.widths]:
        shown = MultiViewData(
            full.views,
            labels=samples.labels,
            observed=samples.observed,
            sample_ids=samples.sample_ids,
            view_names=samples.view_names,
            feature_names=samples.feature_names,
        )
        if shown.fingerprint == samples.fingerprint or (full.notes and _embeds_alike(run, shown)):
            return dataclasses.replace(run, data=shown)
    if data is not None:
        raise InputError("This is not the data that the saved run was fitted on.")
    return run


def _embeds_alike(run: Run, data: MultiViewData) -> bool:
    """Version 1 took gap codes for values, so its digest differs. Rows without any still match."""
    moved = np.abs(run.model.transform(data) - run.model.embedding_).max(axis=1)
    return bool(np.mean(moved < 1e-3) > 0.1)
