import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from singleindex import (
    ForwardScreen,
    HermiteFeatures,
    HermiteSieveRegressor,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    penalized_path,
)
from singleindex._columns import block

NAMES = [f"g{j}" for j in range(300)]
KINDS = [SingleIndexRegressor, HermiteSieveRegressor, SingleIndexRegressorCV]


@pytest.fixture(scope="module")
def genotypes():
    rng = np.random.default_rng(0)
    X = rng.binomial(2, 0.3, (250, 300)).astype(float)
    X[:, 5] = X[:, 5] > 0
    z = X[:, 5] + X[:, 140] - X[:, 299]
    X.flags.writeable = False
    return X, z + z**2 / 2 + 0.3 * rng.normal(size=250)


def unaligned(X):
    packed = np.zeros(X.shape, dtype=[("flag", "i1"), ("value", "f8")])
    packed["value"] = X
    return packed["value"]


def repeated_entries(X):
    half = sparse.csc_array(X / 2)
    return sparse.csc_array(
        (half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr.astype(np.int64)), X.shape
    )


FORMS = {
    "fortran": np.asfortranarray,
    **{
        t: lambda X, t=t: X.astype(t)
        for t in ("f4", "f2", "i1", "u1", "i2", "u4", "i8", ">f8", "O")
    },
    "fortran bytes": lambda X: np.asfortranarray(X, np.int8),
    "strided": lambda X: np.repeat(np.repeat(X, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "lists": lambda X: X.tolist(),
    "masked": np.ma.masked_invalid,
    "csr": sparse.csr_matrix,
    "coo bytes": lambda X: sparse.coo_array(X.astype(np.int8)),
    "sparse frame": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    "repeated entries": repeated_entries,
    "pandas": lambda X: pd.DataFrame(X, columns=NAMES).astype(
        {"g5": bool, "g1": "Int64", "g2": "Float32", "g3": object}
    ),
    "nullable": lambda X: pd.DataFrame(X, columns=NAMES).astype("Int8").astype({"g5": "boolean"}),
    "polars": lambda X: pl.DataFrame(X, NAMES).cast(
        {"g5": pl.Boolean, "g1": pl.UInt8, "g2": pl.Decimal(5, 1)}
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_form_gives_the_same_fit(genotypes, form, kind):
    X, y = genotypes
    expected = kind().fit(X, y)
    model = kind().fit(FORMS[form](X), y)
    assert set(np.argsort(-abs(model.coef_))[:3]) == {5, 140, 299}
    assert_allclose(model.coef_, expected.coef_, atol=1e-12)
    assert_allclose(model.predict(FORMS[form](X)), expected.predict(X), atol=1e-10)
    assert ("g140" in str(model.summary())) == (form in ("pandas", "nullable", "polars"))


@pytest.mark.parametrize("kind", [*KINDS, ForwardScreen])
@pytest.mark.parametrize("order", "CF")
def test_a_memmap_streams_without_a_cache(genotypes, tmp_path, monkeypatch, kind, order):
    X, y = genotypes
    expected = kind().fit(X, y)
    np.save(tmp_path / "x.npy", X.astype(np.int8, order=order))
    monkeypatch.setattr(block, "_STREAMING_BUDGET", 70_000)
    model = kind().fit(np.load(tmp_path / "x.npy", mmap_mode="r"), y)
    attribute = "scores_" if kind is ForwardScreen else "coef_"
    assert_array_equal(getattr(model, attribute), getattr(expected, attribute))


def test_predict_reads_only_the_selected_columns_of_a_file(genotypes, tmp_path):
    X, y = genotypes
    model = SingleIndexRegressor().fit(X, y)
    np.save(tmp_path / "x.npy", np.where(model.get_support(), X, np.nan))
    assert_array_equal(model.predict(np.load(tmp_path / "x.npy", mmap_mode="r")), model.predict(X))


@pytest.mark.parametrize("dtype", ["f8", "f4", "i1", "u1", "?"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_are_read_in_place(dtype, order):
    X = np.random.default_rng(0).integers(3, size=(300, 20_000)).astype(dtype, order=order)
    tracemalloc.start()
    SingleIndexRegressor().fit(X, 1.0 * X[:, 0] + X[:, 1]).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size / 4


def test_a_column_vector_or_frame_is_a_response(genotypes):
    X, y = genotypes
    for column in (y[:, None], pd.DataFrame({"y": y}), pl.DataFrame({"y": y})):
        with pytest.warns(UserWarning, match="column-vector"):
            assert list(SingleIndexRegressor().fit(X, column).support_) == [5, 140, 299]


@pytest.mark.parametrize("fit", [*(kind().fit for kind in (*KINDS, ForwardScreen)), penalized_path])
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("width", [4, 300])
def test_infinity_names_its_column(genotypes, fit, gaps, width):
    X, y = genotypes
    frame = pd.DataFrame(X, columns=NAMES, copy=True).iloc[:, -width:]
    frame.iloc[7:9, -2] = [np.inf, np.nan if gaps else 0]
    for response in (y, np.ones_like(y)):
        with pytest.raises(ValueError, match=r"'g298' of X contains infinity"):
            fit(frame, response)


@pytest.mark.parametrize("fit", [penalized_path, HermiteFeatures().fit])
def test_the_plain_tools_refuse_gaps_and_text(fit):
    frame, y = pd.DataFrame({"age": [1, 2, np.nan, 4], "site": list("abab")}), np.arange(4)
    with pytest.raises(ValueError, match=r"'site' of X holds text.*OneHotEncoder"):
        fit(frame, y)
    with pytest.raises(ValueError, match=r"'age' of X contains NaN.*SimpleImputer"):
        fit(frame[["age"]], y)


def test_a_gap_in_the_response_is_an_error(genotypes):
    X, y = genotypes
    gap = np.arange(250) == 3
    for response in (
        np.where(gap, np.nan, y),
        pd.Series(y, dtype="Float64").mask(gap),
        np.ma.array(y, mask=gap),
    ):
        with pytest.raises(ValueError, match=r"^y .*missing"):
            SingleIndexRegressor().fit(X, response)


@pytest.mark.parametrize("form", ["pandas", "polars"])
def test_reordered_columns_are_named(genotypes, form):
    frame = FORMS[form](genotypes[0])
    model = SingleIndexRegressor(include="g7").fit(frame, genotypes[1])
    assert 7 in model.support_
    with pytest.raises(ValueError, match="Column 0 is 'g299' but was 'g0'"):
        model.predict(frame[NAMES[::-1]])


@pytest.mark.parametrize(
    "model",
    [
        SingleIndexRegressor(degree=0),
        SingleIndexRegressor(loss="absolute"),
        SingleIndexRegressor(max_features=1.5),
        SingleIndexRegressor(include=[300]),
        SingleIndexRegressor(controls=["age"]),
        SingleIndexRegressor(cov_type="cluster"),
        SingleIndexRegressor(n_jobs=0),
        SingleIndexRegressorCV(cv=1),
        SingleIndexRegressorCV(l1_ratio=2),
        HermiteSieveRegressor(screen="tensor"),
        HermiteSieveRegressor(tails="linear"),
        HermiteSieveRegressor(bounded=[True]),
        ForwardScreen(eta=-1),
        ForwardScreen(patience=0),
    ],
    ids=repr,
)
def test_bad_options_are_named(genotypes, model):
    with pytest.raises(ValueError, match=repr(model).split("(")[1].split("=")[0]):
        model.fit(*genotypes)


def test_mismatched_lengths_and_too_few_rows(genotypes):
    X, y = genotypes
    model = SingleIndexRegressor()
    for name in ("y", "sample_weight", "groups", "covariates"):
        with pytest.raises(ValueError, match=f"{name} has 249 rows, but X has 250"):
            model.fit(X, **{"y": y, name: y[1:] ** 2})
    with pytest.raises(ValueError, match="At least 3 rows"):
        model.fit(X[:2], y[:2])
