import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose

from singleindex import ForwardScreen, HermiteFeatures, HermiteSieveRegressor
from singleindex.datasets import make_single_index


def design(link, n=400, d=5, coef=(0, 1, -1), noise=0.1, seed=0):
    options = {"correlation": 0, "relative_noise": False, "random_state": seed}
    return make_single_index(n, d, link=link, coef=coef, noise=noise, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"refine": False},
        {"tuning": "cv"},
        {"penalty": "mcp"},
        {"weighting": "none"},
        {"degree": "auto"},
    ],
)
@pytest.mark.parametrize("d", [5, 500])
def test_finds_the_index_when_the_first_column_is_irrelevant(options, d):
    X, y, coef = design("quadratic", d=d)
    model = HermiteSieveRegressor(**options).fit(X, y)
    assert list(model.support_) == [1, 2]
    assert_allclose(model.coef_, coef, atol=0.03)


@pytest.mark.parametrize("recovery", ["rank1", "paper"])
def test_a_sparse_link_keeps_its_degree_and_its_coefficients(recovery):
    X, y, coef = design("hermite6", noise=1e-3)
    options = {"standardize": False, "refine": False, "recovery": recovery, "tails": "polynomial"}
    model = HermiteSieveRegressor(6, screen=None, **options).fit(X, y)
    assert list(model.degrees_) == [6]
    rows = HermiteFeatures(6).fit(X).powers_
    assert_allclose(
        model.sieve_coef_, reference.block_coefs(rows, coef) * (rows.sum(1) == 6), atol=5e-3
    )
    assert_allclose(model.link([-2, 0, 5]), reference.hermite(6, np.array([-2, 0, 5])), rtol=0.01)


def test_the_link_is_equation_2_14():
    X, y, _ = design("exp", coef=(2, 1, -1))
    options = {"screen": None, "standardize": False, "bounded": [1]}
    model = HermiteSieveRegressor.paper(3, **options).fit(X, y)
    root = np.exp(-((np.delete(X, 1, 1) @ np.delete(model.coef_, 1)) ** 2) / 4)
    terms = np.column_stack([reference.hermite(k, X @ model.coef_) for k in (0, *model.degrees_)])
    expected = terms @ np.linalg.lstsq(terms * root[:, None], y * root, rcond=None)[0]
    assert_allclose(model.predict(X), expected, atol=1e-9)


def test_paper_sets_every_option():
    expected = {
        "tuning": "gcv",
        "recovery": "paper",
        "refine": False,
        "tails": "polynomial",
        "screen__response": "raw",
        "screen__basis": "tensor",
        "screen__degree": 3,
    }
    assert expected.items() <= HermiteSieveRegressor.paper(3).get_params().items()


@pytest.mark.parametrize("refine", [True, False])
def test_included_columns_stay(refine):
    X, y, _ = design("quadratic", d=50)
    screen = ForwardScreen("tensor", include=[9])
    model = HermiteSieveRegressor(screen=screen, include=[7], refine=refine).fit(X, y)
    assert list(model.support_) == [1, 2, 7, 9]
    assert not hasattr(screen, "order_")


def test_refinement_identifies_binary_columns():
    rng = np.random.default_rng(0)
    X, coef = rng.integers(2, size=(600, 4)), np.array([1, 2, -2, 4]) / 5
    y = (z := 2 * X @ coef) + z**2 + 0.05 * rng.normal(size=600)
    assert_allclose(HermiteSieveRegressor().fit(X, y).coef_, coef, atol=0.01)


def test_too_few_effective_rows_are_refused_unless_bounded():
    X, y, _ = design("linear", d=60)
    with pytest.raises(ValueError, match="effective rows"):
        HermiteSieveRegressor(1, screen=None).fit(X, y)
    model = HermiteSieveRegressor(1, screen=None, bounded=range(3, 60)).fit(X, y)
    assert list(model.support_) == [1, 2]


def test_an_unscreened_wide_basis_is_refused():
    with pytest.raises(ValueError, match="too large for memory"):
        HermiteSieveRegressor(screen=None).fit(*design("linear", n=50, d=20_000)[:2])


def test_rat_eye(real_data):
    X, y = real_data("rat_eye")
    model = HermiteSieveRegressor().fit(X, y)
    assert 1 <= len(model.support_) <= 5
    assert model.score(X, y) > 0.4


def test_a_constant_column_never_stands_in_for_a_term():
    X, y, _ = design("quadratic")
    X[:, 0] = 3
    model = HermiteSieveRegressor(3, refine=False).fit(X, y)
    assert list(model.screened_) == [1, 2, 3, 4]
    assert list(model.support_) == [1, 2]
