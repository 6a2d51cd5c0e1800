import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.preprocessing import PolynomialFeatures

from singleindex import ForwardScreen, HermiteSieveRegressor, SearchLimitWarning
from singleindex.datasets import make_single_index

pytestmark = pytest.mark.filterwarnings("ignore::singleindex.SearchLimitWarning")


def awkward_columns(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 14))
    X[:, 2] = X[:, 2] > 0
    X[:, 3] = rng.integers(3, size=200)
    X[:, 4] = 5
    X[:, 5] = 3 - 2 * X[:, 0]
    X[:, 6] = X[:, 1] + 1e-4 * X[:, 6]
    X[:, 7] = X[:, 7] > 1.7
    X[:, 8] = np.exp(X[:, 8])
    z = X[:, 0] + X[:, 1] + 2 * X[:, 2]
    return X, z + z**2 + rng.normal(size=200), rng.uniform(1, 3, 200) ** (seed % 2)


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
@pytest.mark.parametrize(("seed", "include"), [(0, []), (1, []), (2, [1, 6]), (3, [7, 2])])
def test_matches_brute_force(degree, seed, include):
    X, y, weights = awkward_columns(seed)
    options = {"response": "raw", "patience": 9, "max_features": 4, "include": include}
    screen = ForwardScreen("tensor", degree=degree, **options).fit(X, y, weights)
    chosen = list(include)
    for step in range(1, 5 - len(include)):
        fits = [reference.tensor_fit(X[:, [*chosen, j]], y, degree, weights) for j in range(14)]
        sums = np.array([rss for rss, _ in fits])
        if step == 1:
            # Candidates are ranked by products in single precision.
            assert_allclose(screen.path_.rss[0] - screen.scores_, sums, rtol=1e-6)
        chosen.append(int(np.argmax(sums <= sums.min() * (1 + 1e-10))))
        assert_allclose(screen.path_.rss[step], sums.min(), rtol=1e-8)
        assert screen.path_.n_parameters[step] == fits[chosen[-1]][1]
    assert list(screen.order_) == chosen


@pytest.mark.parametrize("criterion", ["ebic", "bic", "aic"])
def test_criterion_is_equation_4_12_and_its_minimum_is_kept(criterion):
    X, y, _ = make_single_index(300, 50, 2)
    screen = ForwardScreen("tensor", criterion=criterion, response="raw").fit(X, y)
    eta = 1 - np.log(300) / (3 * np.log(50))
    price = {"ebic": np.log(300) + 2 * eta * np.log(50), "bic": np.log(300), "aic": 2}[criterion]
    path = screen.path_
    assert_allclose(path.criterion, 300 * np.log(path.rss / 300) + price * path.n_parameters)
    assert set(screen.support_) == set(screen.order_[: path.criterion.argmin()])
    rises = np.convolve(np.diff(path.criterion) > 0, [1, 1, 1], "valid") == 3
    assert screen.capped_ if criterion == "aic" else list(np.flatnonzero(rises)) == [len(rises) - 1]


def test_stops_before_saturation_and_says_so():
    X, y, _ = make_single_index(40, 3000, 2, noise=5)
    with pytest.warns(SearchLimitWarning):
        screen = ForwardScreen("tensor", criterion="aic").fit(X, y)
    assert screen.capped_
    assert screen.path_.n_parameters.max() == 36


def test_baseball_as_in_the_paper(real_data):
    X, y = real_data("baseball")
    monomials = (
        PolynomialFeatures(3, include_bias=False).set_output(transform="pandas").fit_transform(X)
    )
    monomials = monomials.apply(stats.zscore)
    screen = ForwardScreen(basis="tensor", degree=2, response="raw", criterion="bic")
    first = list(monomials.columns[screen.fit(monomials, y).order_[:4]])
    assert first == [
        "logYears aveWins aveGames",
        "logYears^2",
        "era^2 aveGames",
        "logYears aveLosses aveGames",
    ]
    model = HermiteSieveRegressor(screen=None, refine=False).fit(monomials[first[:2]], y)
    assert np.linalg.norm(model.coef_ - [0.939, 0.344]) < 0.02
    assert HermiteSieveRegressor().fit(monomials, y).score(monomials, y) > 0.7
