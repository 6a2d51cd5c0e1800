import numpy as np
import pandas as pd
import pytest
import reference
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import PolynomialFeatures

from singleindex import HermiteFeatures
from singleindex._sieve.recovery import RECOVERIES, rank_one


@pytest.mark.parametrize(("columns", "degree"), [(1, 25), (3, 0), (3, 5), (7, 2)])
def test_terms_and_their_order(columns, degree):
    X = np.random.default_rng(0).normal(size=(50, columns))
    features = HermiteFeatures(degree).fit(X)
    assert_array_equal(features.powers_, PolynomialFeatures(degree).fit(X).powers_)
    expected = reference.tensor_basis(X, degree)
    assert_allclose(features.transform(X), expected, atol=1e-10)
    weighted = HermiteFeatures(degree, weighted=True).fit_transform(X)
    assert_allclose(weighted, expected * np.exp(-(X**2).sum(1) / 4)[:, None], atol=1e-10)


def test_weighted_terms_vanish_where_the_polynomial_overflows():
    terms = HermiteFeatures(40, weighted=True).fit_transform([[1e10, 1.0], [50.0, 0.0]])
    assert np.abs(terms).max() < 1e-100


@pytest.mark.parametrize("degree", range(1, 7))
def test_lemma_a1(degree):
    X, theta = np.random.default_rng(1).normal(size=(40, 3)), np.array([2, -2, 1]) / 3
    features = HermiteFeatures(degree).fit(X)
    block = features.powers_.sum(axis=1) == degree
    expanded = features.transform(X)[:, block] @ reference.block_coefs(
        features.powers_[block], theta
    )
    assert_allclose(expanded, reference.hermite(degree, X @ theta), atol=1e-11)


@pytest.mark.parametrize("recovery", RECOVERIES)
@pytest.mark.parametrize("degree", range(1, 7))
@pytest.mark.parametrize("theta", [(1, 2, -2, 4), (0, -3, 0, 4), (0, 1, -1, 1), (0, 0, 1, 0)])
def test_recovery_is_exact_from_any_block(recovery, degree, theta):
    theta = np.array(theta) / np.linalg.norm(theta)
    rows = reference.powers(4, degree)
    rows = rows[rows.sum(axis=1) == degree]
    found = RECOVERIES[recovery](rows, -0.7 * reference.block_coefs(rows, theta))
    assert_allclose(found * np.sign(found @ theta), theta, atol=1e-12)


@pytest.mark.parametrize("degree", [2, 3, 4])
def test_rank_one_beats_every_direction_on_a_noisy_block(degree):
    rng = np.random.default_rng(degree)
    rows = reference.powers(2, degree)[-degree - 1 :]
    coefs = reference.block_coefs(rows, np.array([0.6, 0.8])) + 0.2 * rng.normal(size=len(rows))
    circle = [np.array([np.cos(a), np.sin(a)]) for a in np.linspace(0, np.pi, 500)]
    fits = [abs(coefs @ reference.block_coefs(rows, t)) for t in [rank_one(rows, coefs), *circle]]
    assert fits[0] >= max(fits) - 1e-12


def test_names():
    features = HermiteFeatures().set_output(transform="pandas")
    frame = features.fit_transform(pd.DataFrame({"a": [1.0], "b": [2.0]}))
    assert list(frame) == ["1", "h1(a)", "h1(b)", "h2(a)", "h1(a) h1(b)", "h2(b)"]


@pytest.mark.parametrize("degree", [2, 3, 50])
def test_a_huge_basis_is_refused(degree):
    with pytest.raises(ValueError, match="too large for memory"):
        HermiteFeatures(degree).fit_transform(np.zeros((100, 20_000)))
