import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from reference import worst_violation
from sklearn.linear_model import ElasticNet

from singleindex import penalized_path
from singleindex.datasets import make_single_index

PENALTIES = ["scad", "mcp", "lasso"]


@pytest.mark.parametrize("penalty", PENALTIES)
def test_matches_ncvreg(penalty, real_data, data_file):
    expected = pd.read_csv(data_file("path_ncvreg")).query("penalty == @penalty")
    X, y = real_data("path_input")
    path = penalized_path(X, y, penalty=penalty, alphas=expected["alpha"])
    assert_allclose(path.coefs, expected.iloc[:, 3:], atol=1e-6, rtol=0)
    assert_allclose(path.intercepts, expected["intercept"], atol=1e-6, rtol=0)
    assert_allclose(penalized_path(X, y, penalty=penalty).alphas[0], expected["alpha"].max())


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("l1_ratio", [1, 0.4])
def test_optimal_when_columns_far_outnumber_rows(penalty, standardize, l1_ratio):
    rng = np.random.default_rng(0)
    X, y, _ = make_single_index(80, 3000, 5, link="linear", correlation=0.8)
    X = X * rng.uniform(0.2, 3, 3000) + 4
    weights, factors = rng.uniform(0.1, 3, 80), rng.uniform(0.5, 2, 3000)
    factors[:2] = 0
    options = {"l1_ratio": l1_ratio, "standardize": standardize}
    path = penalized_path(
        X,
        y,
        penalty=penalty,
        alphas=30,
        alpha_min_ratio=0.01,
        sample_weight=weights,
        penalty_factor=factors,
        **options,
    )
    assert path.converged.all()
    assert list(np.flatnonzero(path.coefs[0])) == [0, 1]
    assert np.count_nonzero(path.coefs[1]) > 2
    assert worst_violation(path, X, y, penalty, weights, factors, **options) < 1e-8


@pytest.mark.parametrize("penalty", PENALTIES)
def test_optimal_on_nearly_collinear_spectra(penalty, real_data):
    X, y = (part.to_numpy() for part in real_data("tecator"))
    path = penalized_path(X, y, penalty=penalty, alpha_min_ratio=1e-4)
    assert worst_violation(path, X, y, penalty, np.ones(len(y))) < 1e-7


def test_optimal_when_thousands_of_columns_are_active():
    X, y, _ = make_single_index(20, 4000, 5, link="linear")
    path = penalized_path(X, y, penalty="lasso", alphas=[20.0], l1_ratio=1e-4)
    assert np.count_nonzero(path.coefs) > 3000
    assert worst_violation(path, X, y, "lasso", np.ones(20), l1_ratio=1e-4) < 1e-8


def test_matches_the_elastic_net_in_the_order_given():
    X, y, _ = make_single_index(100, 30, 4)
    alphas = [0.01, 0.3, 0.0, 0.1]
    path = penalized_path(X, y, penalty="lasso", alphas=alphas, l1_ratio=0.7, standardize=False)
    for k in (0, 1, 3):
        peer = ElasticNet(alphas[k], l1_ratio=0.7, tol=1e-14, max_iter=10**5).fit(X, y)
        assert_allclose(path.coefs[k], peer.coef_, atol=1e-7)
    assert_allclose(path.coefs[2], np.linalg.lstsq(X - X.mean(0), y, rcond=None)[0], atol=1e-7)


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "ridge"},
        {"concavity": 2},
        {"l1_ratio": 0},
        {"alphas": [-1.0]},
        {"alphas": 0},
        {"penalty_factor": [1, 1]},
        {"tol": 0},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        penalized_path(*make_single_index(20, 5, 2)[:2], **options)
