"""Each kind of pass against NumPy. test_tensor_screen.py covers the tensor query."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from singleindex._input.matrix import view_columns
from singleindex._native import core

ROWS, COLUMNS = 301, 150
GROUPS = np.arange(ROWS) // 7


class Block:
    """Weighted, skewed columns with a constant, an indicator, an outlier and a near copy."""

    def __init__(self, dependence, stored="numbers"):
        self.rng = rng = np.random.default_rng(0)
        X = rng.gamma(8, size=(ROWS, COLUMNS)) * rng.lognormal(size=COLUMNS) + 100
        X[:, 3], X[:, 4], X[9, 5] = 7, rng.random(ROWS) < 0.3, 1e3
        X[:, 140] = -X[:, 6] + 0.02 * X[:, 6].std() * rng.normal(size=ROWS)
        self.weights = rng.uniform(1, 3, ROWS)
        self.weights /= self.weights.mean()
        if stored != "numbers":
            X = rng.binomial(2, np.geomspace(0.05, 0.5, COLUMNS), (ROWS, COLUMNS)).astype(float)
            X[:, 3] = 0
        if stored == "sparse":
            X *= rng.lognormal(size=X.shape) * (rng.random(X.shape) < 0.15)
        if stored == "equal weights":
            self.weights = np.ones(ROWS)
        self.raw = X
        low, high = np.sort(X, axis=0)[[4, -5]]
        far = (abs(self.standardized(X, X)).max(axis=0) > 5) & (high > low)
        limited = np.where(far, X.clip(low - (high - low) / 2, high + (high - low) / 2), X)
        self.x, self.measured = self.standardized(limited, limited), self.standardized(X, limited)
        options = core.BlockOptions(offset=0, excluded=[], winsorize=True, dependence=dependence)
        columns = core.dense_columns(X, np.arange(ROWS))
        if stored == "sparse":
            columns = view_columns(sparse.csc_matrix(X), np.arange(ROWS))
        self.source = core.BlockSource(columns, self.weights, options, core.BlockCache(2**20))

    def standardized(self, values, by):
        center = np.average(by, axis=0, weights=self.weights)
        scale = np.sqrt(np.average((by - center) ** 2, axis=0, weights=self.weights))
        return (values - center) / np.where(scale > 1e-9, scale, np.inf)

    def scores(self, kind, **fields):
        # Queries reach Dask's workers as pickles.
        query = pickle.loads(pickle.dumps(kind(keep=5, every_column=True, **fields)))
        ranking = self.source.scan([query])[0]
        for leaders, scores in zip(ranking.leaders, ranking.scores.T, strict=True):
            best = np.argsort(-scores.astype(np.float32), kind="stable")[:5]
            assert [leader.column for leader in leaders] == list(best)
        return ranking.scores


@pytest.fixture(params=["numbers", "calls", "equal weights", "sparse"])
def block(request):
    return Block(core.independent_rows(), request.param)


def assert_coarsely_equal(found, expected):
    assert_allclose(found, expected, rtol=0.02, atol=0.01 * expected.max())


@pytest.mark.parametrize("rows", ["independent", "clustered", "serial"])
@pytest.mark.parametrize("stored", ["numbers", "calls", "sparse"])
def test_products_are_tight_upper_bounds(rows, stored):
    arguments = [GROUPS] if rows == "clustered" else []
    block = Block(getattr(core, f"{rows}_rows")(*arguments), stored)
    means = block.x.reshape(-1, 7, COLUMNS).mean(axis=1)[GROUPS]
    contrasts = {"clustered": block.x - means, "serial": np.diff(block.x, axis=0)}
    roughness = (contrasts.get(rows, 0 * means) ** 2).sum(axis=0) / ROWS
    vectors = block.rng.normal(size=(ROWS, 6))
    variance = core.WhitenedVariance(base=0.4, slope=0.3)
    found = block.scores(core.ProductQuery, vectors=vectors, variance=variance)
    expected = abs(block.x.T @ vectors) / np.sqrt(0.4 + 0.3 * roughness)[:, None]
    assert (found >= expected).all()
    assert_allclose(found, expected, atol=0.01 * expected.max())


@pytest.mark.parametrize("as_measured", [False, True])
@pytest.mark.parametrize("straight", [False, True])
def test_the_tangent_score_is_the_gain_of_least_squares(block, as_measured, straight):
    slope = np.sqrt(block.weights) * (2 if straight else block.rng.normal(size=ROWS))
    basis = np.linalg.qr(block.rng.normal(size=(ROWS, 3)) + block.x[:, :3])[0]
    y = block.rng.normal(size=ROWS)
    residual = y - basis @ (basis.T @ y)
    found = block.scores(
        core.TangentQuery,
        scores=slope * residual,
        squared_slopes=slope**2,
        projections=slope[:, None] * basis,
        as_measured=as_measured,
    )
    columns = block.measured if as_measured else block.x
    fits = [
        np.c_[basis, slope * x] @ np.linalg.lstsq(np.c_[basis, slope * x], y)[0] for x in columns.T
    ]
    expected = residual @ residual - ((y - np.array(fits)) ** 2).sum(axis=1)
    assert_coarsely_equal(found[:, 0], expected)


def test_the_quadratic_score_is_what_a_parabola_explains_plus_an_interaction(block):
    r, z = block.rng.normal(size=(2, ROWS, 2))
    r -= np.average(r, axis=0, weights=block.weights)
    root, scores = np.sqrt(block.weights)[:, None], block.weights[:, None] * r
    found = block.scores(core.QuadraticQuery, residuals=scores, residuals_by_index=scores * z)
    expected = (block.x.T @ (scores * z)) ** 2
    for j, x in enumerate(block.x.T):
        design = root * np.vander(x, 3)
        expected[j] += ROWS * ((design @ np.linalg.lstsq(design, root * r, 1e-9)[0]) ** 2).sum(
            axis=0
        )
    assert_coarsely_equal(found, expected)


def test_the_bin_score_is_the_sum_of_squares_between_bins(block):
    residual = block.weights * block.rng.normal(size=ROWS)
    residual -= block.weights * residual.mean()
    expected = []
    for x in block.x.T:
        bins = np.unique(x, return_inverse=True)[1]
        bins = np.digitize(x, np.linspace(-1.6, 1.6, 9)) if block.raw.max() > 2 else bins
        sums, sizes = np.bincount(bins, residual), np.bincount(bins, block.weights)
        expected.append((sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum())
    found = block.scores(core.BinQuery, residual=residual)[:, 0]
    # Rounding moves a row that lies on an edge into the next bin.
    assert np.mean(np.isclose(found, expected, rtol=0.05, atol=0.1)) > 0.7
    assert_allclose(found, expected, atol=0.15 * max(expected))


def test_the_sketch_holds_the_signs_of_strided_sums():
    block = Block(core.independent_rows())
    vector = block.rng.normal(size=ROWS)
    query = core.SketchQuery(vector=vector, every_column=True)
    found = block.source.scan([query])[0].scores
    bits = (found[:, :4, None].astype(np.int64) >> np.arange(32) & 1).reshape(COLUMNS, 128)
    sums = np.array([block.x[b::128].sum(axis=0) for b in range(128)]).T
    clear = abs(sums) > 0.01
    assert_array_equal(bits[clear], sums[clear] > 0)
    assert (bits[6] != bits[140]).sum() > 120
    assert_allclose(found[:, 4], block.x.T @ vector, atol=0.05)


def test_leverage_is_that_of_the_furthest_row_as_measured(block):
    expected = (block.standardized(block.raw, block.raw) ** 2).max(axis=0) / ROWS
    assert_allclose(block.scores(core.LeverageQuery)[:, 0], expected, atol=1e-12)
