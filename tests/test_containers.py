"""Containers beyond NumPy, pandas and Polars, and the ways that labels and masks can mislead."""

import tracemalloc
from decimal import Decimal

import anndata
import dask
import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from singleindex import (
    ForwardScreen,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    from_json,
)
from singleindex._columns.dask_blocks import DaskBlocks

NAMES = [f"g{j}" for j in range(80)]


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    X = rng.binomial(3, 0.3, (200, 80)).astype(float)
    return X, X[:, 5] - X[:, 70] + 0.3 * rng.normal(size=200)


def annotated(values, path=None):
    table = anndata.AnnData(values, var=pd.DataFrame(index=NAMES))
    if path is None:
        return table
    table.write_h5ad(path / "x.h5ad")
    return anndata.read_h5ad(path / "x.h5ad", backed="r")


def arrow(X):
    columns = dict(zip(NAMES, X.T, strict=True))
    return pa.table(columns | {"g5": [Decimal(int(value)) for value in X[:, 5]]})


LABELLED = {
    "arrow": lambda X, _: arrow(X),
    "arrow in pandas": lambda X, _: arrow(X).to_pandas(types_mapper=pd.ArrowDtype),
    "lazy": lambda X, _: pl.DataFrame(X, NAMES).lazy(),
    "xarray": lambda X, _: xr.DataArray(X, {"gene": NAMES}, ("cell", "gene")),
    "anndata": lambda X, _: annotated(X),
    "sparse anndata": lambda X, _: annotated(sparse.csr_matrix(X)),
    "backed anndata": annotated,
    "backed sparse anndata": lambda X, path: annotated(sparse.csr_matrix(X), path),
}


@pytest.mark.parametrize("form", LABELLED)
def test_labelled_containers_give_the_same_fit_and_keep_their_names(data, form, tmp_path):
    X, y = data
    table = LABELLED[form](X, tmp_path)
    for kind in (SingleIndexRegressor, SingleIndexRegressorCV):
        model = kind().fit(table, y)
        assert_allclose(model.predict(table), kind().fit(X, y).predict(X), atol=1e-10)
        assert list(model.feature_names_in_) == NAMES
    with pytest.raises(ValueError, match="Column 0 is 'g79' but was 'g0'"):
        model.predict(arrow(X).select(NAMES[::-1]))
    kept = ForwardScreen().fit_transform(table, y)
    assert_array_equal(
        kept.toarray() if sparse.issparse(kept) else np.asarray(kept, float), X[:, [5, 70]]
    )


@pytest.mark.parametrize("chunks", [(200, 30), (70, 30)])
def test_dask_blocks_may_be_sparse_or_inside_an_xarray(data, chunks):
    X, y = data
    expected, array = SingleIndexRegressor().fit(X, y).predict(X), da.from_array(X, chunks)
    for table in (array.map_blocks(sparse.csr_matrix), xr.DataArray(array)):
        assert_allclose(SingleIndexRegressor().fit(table, y).predict(table), expected)


@pytest.mark.parametrize("dtype", ["f2", "u2", "u4", "u8"])
def test_a_mapped_file_of_any_type_is_not_copied(tmp_path, dtype):
    X = np.random.default_rng(0).integers(3, size=(300, 20_000)).astype(dtype)
    np.save(tmp_path / "x.npy", X)
    tracemalloc.start()
    model = SingleIndexRegressor().fit(np.load(tmp_path / "x.npy", "r"), 1.0 * X[:, 0] + X[:, 9])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (list(model.support_), peak < X.size / 4) == ([0, 9], True)


def test_what_lies_under_a_mask_is_never_data(data):
    X, y = data
    masked = np.ma.array(X, mask=np.outer(np.arange(200) == 3, np.arange(80) == 5))
    for given, message in [
        ({"y": da.from_array(masked[:, 5], asarray=False)}, "y contains NaN"),
        ({"groups": masked[:, 5].astype(str)}, "groups has missing"),
    ]:
        with pytest.raises(ValueError, match=message):
            SingleIndexRegressor().fit(**({"X": X, "y": y} | given))


CODES = np.arange(200) % 3


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical(CODES, [2, 0, 1]),
        pd.Series(pd.Categorical(1.0 * CODES, [2.0, 0.0, 1.0], ordered=True)),
        pl.Series(CODES.astype(str), dtype=pl.Enum(["2", "0", "1", "unused"])),
        pa.chunked_array([pa.DictionaryArray.from_arrays((CODES + 1) % 3, [2, 0, 1])]),
    ],
    ids=["categorical", "series", "enum", "dictionary"],
)
def test_a_categorical_covariate_needs_no_name_and_keeps_its_declared_order(data, column):
    X, y = data
    model = SingleIndexRegressor().fit(X, y + np.array([3, -2, 0])[CODES], covariates=column)
    assert model.control_names_ == ["w0[0]", "w0[1]"]
    assert_allclose(model.control_coef_, [3, -2], atol=0.2)
    assert_array_equal(model.predict(X, covariates=CODES), model.predict(X, covariates=column))


def test_decimal_covariates_are_numbers(data):
    X, y = data
    doses = pa.table({"dose": [Decimal(k % 50) / 10 for k in range(200)]})
    for table in (doses, doses.to_pandas(), doses.to_pandas(types_mapper=pd.ArrowDtype)):
        assert SingleIndexRegressor().fit(X, y, covariates=table).control_names_ == ["dose"]


@pytest.mark.parametrize("name", ["y", "sample_weight", "groups", "covariates"])
def test_the_same_labels_in_another_order_are_ambiguous(data, name):
    X, y = pd.DataFrame(data[0]), pd.Series(data[1])
    with pytest.raises(ValueError, match=f"{name} has the same row labels as X, in another order"):
        SingleIndexRegressor().fit(X, **({"y": y} | {name: y.abs().sort_values()}))
    model = SingleIndexRegressor().fit(X, y.set_axis(y.index + 1000))
    with pytest.raises(ValueError, match="another order"):
        model.score(X, y[::-1])


def test_group_labels_that_are_equal_are_one_group(data):
    groups = np.arange(200) % 25
    mixed = np.array([float(g) if k % 2 else int(g) for k, g in enumerate(groups)], dtype=object)
    plain, other = (SingleIndexRegressor().fit(*data, groups=g) for g in (groups, mixed))
    assert other.to_json() == plain.to_json()
    with pytest.raises(ValueError, match=r"^sample_weight should be a 1d"):
        SingleIndexRegressor().fit(*data, sample_weight=np.ones((200, 2)))


@pytest.mark.parametrize("dtype", ["?", "i1", "f4", "U3", "S1", "O", "M8[D]"])
def test_saved_class_labels_keep_their_type(data, dtype):
    labels = (1 * (data[1] > 0)).astype(dtype if dtype != "O" else str).astype(dtype)
    model = SingleIndexClassifier().fit(data[0], labels)
    assert_array_equal(
        from_json(model.to_json()).predict(data[0]), model.predict(data[0]), strict=True
    )


def test_pure_delayed_tasks_do_not_share_a_cache(data):
    X, y = data
    expected = [SingleIndexRegressor().fit(X, y, weights).to_json() for weights in (None, CODES)]
    with dask.config.set(delayed_pure=True):
        array = da.from_array(X, (200, 40))
        assert [
            SingleIndexRegressor().fit(array, y, w).to_json() for w in (None, CODES)
        ] == expected


def test_a_dask_block_is_read_once_a_pass_and_once_for_new_leaders(data, monkeypatch):
    reads, passes, scan = [], [], DaskBlocks.scan
    monkeypatch.setattr(DaskBlocks, "scan", lambda *given: passes.append(1) or scan(*given))
    array = da.from_array(data[0], (200, 80)).map_blocks(
        lambda b: reads.append(1) or b, meta=np.empty((0, 0))
    )
    SingleIndexRegressor().fit(array, data[1])
    assert len(passes) < len(reads) <= 2 * len(passes) + 1


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_predict_reads_only_the_used_columns_of_a_columnar_frame(make):
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(size=200) for name in "abcd"} | {"e": rng.choice(list("xyz"), 200)}
    y = columns["d"] + columns["b"] + 2 * (columns["e"] == "z") + 0.1 * rng.normal(size=200)
    model = SingleIndexRegressor(controls="b").fit(make(columns), y)
    assert model.support_.tolist() == [3, 4]
    expected = model.predict(pd.DataFrame(columns))
    assert_array_equal(model.predict(make(columns | {"a": [[1]] * 200})), expected)
    with pytest.raises(ValueError, match=r"'d'.*infinity"):
        model.predict(make(columns | {"d": np.full(200, np.inf)}))


@pytest.mark.parametrize("make", [pa.table, pa.record_batch])
def test_a_null_in_an_arrow_dictionary_is_missing(make):
    rng = np.random.default_rng(0)
    kind = pd.Categorical(rng.choice(["a", "b", None], 200))
    X = pd.DataFrame({"kind": kind, "x": rng.normal(size=200)})
    y, table = X.x + (kind == "b") + 0.3 * rng.normal(size=200), make(X)
    expected = SingleIndexRegressor().fit(X, y)
    assert_allclose(SingleIndexRegressor().fit(table, y).coef_, expected.coef_)
    assert_array_equal(expected.predict(table), expected.predict(X))
    for groups in pa.table(X)["kind"], pa.table(X[["kind"]]):
        with pytest.raises(ValueError, match="groups has missing values"):
            SingleIndexRegressor().fit(X, y, groups=groups)
