import io
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from mvcore.io import Upload


def _written(name, write):
    stream = io.BytesIO()
    write(stream)
    return Upload(name, stream.getvalue())


def _text(name, content, encoding="utf-8"):
    return Upload(name, content.encode(encoding))


def _mat(variables, name="data.mat", **options):
    def as_matlab(value):
        if not isinstance(value, list):
            return value
        cell = np.empty((1, len(value)), dtype=object)
        for i, item in enumerate(value):
            cell[0, i] = item
        return cell

    converted = {key: as_matlab(value) for key, value in variables.items()}
    return _written(name, lambda stream: scipy.io.savemat(stream, converted, **options))


def _mat73(variables, name="data.mat"):
    def put(group, key, value):
        if isinstance(value, list):
            refs = group.file.require_group("#refs#")
            items = [put(refs, f"{key}{i}", item).ref for i, item in enumerate(value)]
            return group.create_dataset(key, data=[items], dtype=h5py.ref_dtype)
        if isinstance(value, str):
            node = group.create_dataset(key, data=[[ord(c)] for c in value], dtype="u2")
            node.attrs["MATLAB_class"] = np.bytes_("char")
            return node
        if not sparse.issparse(value):
            return group.create_dataset(key, data=np.atleast_2d(value).T)
        node, matrix = group.create_group(key), sparse.csc_array(value)
        node.attrs["MATLAB_sparse"] = np.uint64(matrix.shape[0])
        node["data"], node["ir"], node["jc"] = matrix.data, matrix.indices, matrix.indptr
        return node

    def write(stream):
        with h5py.File(stream, "w", userblock_size=512) as file:
            for key, value in variables.items():
                put(file, key, value)

    return _written(name, write)


def _h5mu(modalities, labels):
    def put_frame(group, key, names):
        frame = group.create_group(key)
        frame.attrs["_index"] = "_index"
        frame["_index"] = list(names)
        return frame

    def write(stream):
        with h5py.File(stream, "w") as file:
            column = put_frame(file, "obs", labels.index).create_group("cell_type")
            codes, classes = pd.factorize(labels)
            column["codes"], column["categories"] = codes, list(classes)
            for m, (name, frame) in enumerate(modalities.items()):
                modality = file.create_group(f"mod/{name}")
                put_frame(modality, "obs", frame.index)
                put_frame(modality, "var", frame.columns)
                if m:
                    modality["X"] = frame.to_numpy()
                    continue
                x, matrix = modality.create_group("X"), sparse.csr_array(frame.to_numpy())
                x.attrs.update({"encoding-type": "csr_matrix", "shape": matrix.shape})
                x["data"], x["indices"], x["indptr"] = matrix.data, matrix.indices, matrix.indptr

    return _written("data.h5mu", write)


def _workbook(sheets, **options):
    def write(stream):
        with pd.ExcelWriter(stream, engine="openpyxl") as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, **options)

    return _written("data.xlsx", write)


@pytest.fixture(scope="session")
def make():
    """Makers of in-memory files."""
    return SimpleNamespace(
        written=_written,
        text=_text,
        csv=lambda name, frame, **options: _text(name, frame.to_csv(**options)),
        npz=lambda name="data.npz", **arrays: _written(name, lambda f: np.savez(f, **arrays)),
        mat=_mat,
        mat73=_mat73,
        h5mu=_h5mu,
        workbook=_workbook,
    )


@pytest.fixture
def study():
    """Twelve samples. The protein table lacks three, and is in another order."""
    rng = np.random.default_rng(0)
    ids = pd.Index([f"{i:04}" for i in range(40, 52)], name="sample_id")
    rna = pd.DataFrame(rng.normal(0, 900, (12, 3)).round(2), ids, ["TP53", "MYC", "AKT"])
    protein = pd.DataFrame(rng.normal(size=(12, 2)).round(4), ids, ["p53", "her2"]).iloc[:2:-1]
    labels = pd.Series(["Basal", "Luminal A", "Hér2"] * 4, ids, name="subtype")

    def check(data, labelled=True):
        order = pd.Index(data.sample_ids)
        assert sorted(order) == list(ids)
        for view, names, frame in zip(data.views, data.feature_names, (rna, protein), strict=True):
            assert names == list(frame.columns)
            dense = view.toarray() if sparse.issparse(view) else view
            np.testing.assert_array_equal(dense, frame.reindex(order))
        np.testing.assert_array_equal(data.observed[:, 1], order.isin(protein.index))
        assert list(data.labels) == list(labels[order]) if labelled else data.labels is None

    return SimpleNamespace(rna=rna, protein=protein, labels=labels, check=check)
