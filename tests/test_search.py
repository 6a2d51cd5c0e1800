import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize
from sklearn.metrics import r2_score

from singleindex import ForwardScreen, SearchLimitWarning, SingleIndexRegressor
from singleindex._columns.source import Runner
from singleindex._input.sample import Given, read_sample
from singleindex._selection.problem import Problem
from singleindex._selection.search import select
from singleindex._selection.settings import SearchSettings
from singleindex.datasets import make_single_index


def finds(X, y, coef, **options):
    return list(SingleIndexRegressor(**options).fit(X, y).support_) == list(np.flatnonzero(coef))


def count(trial, seeds=8):
    return sum(trial(np.random.default_rng(seed)) for seed in range(seeds))


@pytest.mark.parametrize(
    ("link", "least"),
    [("sigmoid", 22), ("exp", 22), ("quadratic", 22), ("square", 22), ("sine", 19)],
)
def test_eight_variables(link, least):
    def trial(rng):
        return finds(*make_single_index(400, 2000, 8, link=link, random_state=rng))

    assert count(trial, 24) >= least


@pytest.mark.parametrize(
    ("without", "rows", "size", "noise"),
    [({"wide beam", "widest beam"}, 330, 5, 1.0), ({"widest beam"}, 200, 8, 0.2)],
)
def test_wider_beams_rescue_an_even_link(without, rows, size, noise):
    def recovered(without):
        def trial(rng):
            X, y, coef = make_single_index(
                rows, 1000, size, link="square", noise=noise, random_state=rng
            )
            sample, settings = read_sample(Given(X, y)), SearchSettings(without=frozenset(without))
            found = select(sample, Problem.of(sample), Runner().open(sample, True), settings)
            return sorted(found.fit.support) == list(np.flatnonzero(coef))

        return count(trial, 40)

    assert recovered([]) >= recovered(without) + 3


@pytest.mark.parametrize(("n", "d", "size"), [(240, 60, 36), (300, 900, 32)])
def test_many_strong_variables(n, d, size):
    def trial(rng):
        return finds(*make_single_index(n, d, size, link="linear", correlation=0, random_state=rng))

    assert count(trial) >= 7


@pytest.mark.parametrize(("n", "d"), [(200, 20), (1000, 1000)])
def test_correlated_columns_are_found_behind_a_proxy_for_their_difference(n, d):
    def trial(rng):
        X = rng.normal(size=(n, d))
        X[:, 1] = 0.9 * X[:, 0] + 0.44 * X[:, 1]
        signal = (X[:, 0] - X[:, 1]) / 0.45
        X[:, 2] = signal + 0.4 * X[:, 2]
        return finds(X, signal + 0.6 * rng.normal(size=n), [1, -1])

    assert count(trial, 20) >= 17


def test_the_search_says_why_it_stopped():
    X, y, _ = make_single_index(200, 50, 3)
    assert SingleIndexRegressor().fit(X, y).path_.stop_reason == "decisive"
    noise = np.random.default_rng(1).normal(size=200)
    assert SingleIndexRegressor().fit(X, noise).path_.stop_reason == "exhausted"
    with pytest.warns(SearchLimitWarning):
        assert SingleIndexRegressor(max_features=1).fit(X, y).path_.stop_reason == "max_features"


@pytest.mark.parametrize(("d", "size"), [(1, 1), (5, 2), (5, 5), (50_000, 3)])
def test_any_width(d, size):
    assert finds(*make_single_index(150, d, size))


@pytest.mark.parametrize("hazard", ["noiseless", "zeros", "wild cell", "scaled noise", "outliers"])
def test_hazards(hazard):
    def trial(rng):
        X, y, coef = make_single_index(400, 500, 4, link="exp", noise=0, random_state=rng)
        noisy = y + 0.2 * y.std() * rng.normal(size=400)
        if hazard == "wild cell":
            X[0, np.argmax(coef)] = 999
        responses = {
            "noiseless": y,
            "zeros": np.maximum(noisy - np.quantile(noisy, 0.7), 0),
            "scaled noise": y
            + 0.3 * np.exp(X[:, np.argmin(abs(coef))] / 2) * (rng.exponential(size=400) - 1),
            "outliers": noisy + 50 * (np.arange(400) < 8),
        }
        return finds(X, responses.get(hazard, noisy), coef)

    assert count(trial) >= 7


@pytest.mark.parametrize("link", ["quadratic", "sigmoid", "linear"])
@pytest.mark.parametrize("value", [30, -999, 1e4, 1e9])
def test_a_wild_cell_is_read_as_a_gap(link, value):
    X, y, coef = make_single_index(400, 100, 4, link=link)
    X[0, np.argmax(coef)] = np.nan
    clean = SingleIndexRegressor().fit(X, y)
    X[0, np.argmax(coef)] = value
    model = SingleIndexRegressor().fit(X, y)
    assert model.wild_cells_ == [(0, np.argmax(coef))]
    assert f"{value:.10g} in x{np.argmax(coef)}" in " ".join(model.summary().notes)
    assert_array_equal(model.summary().to_frame(), clean.summary().to_frame())


@pytest.mark.parametrize("link", ["linear", "square", "sine"])
def test_a_tall_sample_keeps_the_variables_that_a_part_of_it_misses(link):
    coef = [1, 0, -1, 0, 0.02, 0, 0.02]
    X, y, _ = make_single_index(40_000, 20, coef=coef, link=link, noise=0.5, correlation=0.2)
    assert list(SingleIndexRegressor().fit(X, y).support_) == [0, 2, 4, 6]


def test_a_tall_sample_finds_a_hidden_link_that_a_part_of_it_misses():
    X, y, _ = make_single_index(30_000, 20, coef=[1, 0, -1], link="square", noise=12)
    assert list(SingleIndexRegressor().fit(X, y).support_) == [0, 2]


def test_a_far_row_that_the_response_follows_is_kept():
    X = np.random.default_rng(0).normal(size=(200, 5))
    X[0, 0] = 100
    assert SingleIndexRegressor().fit(X, X[:, 0] - X[:, 1]).wild_cells_ == []


@pytest.mark.parametrize("n", [3, 4, 5, 8, 12])
def test_very_few_noiseless_rows(n):
    X = make_single_index(400, 2000)[0][:n, :3]
    assert list(SingleIndexRegressor().fit(X, 2 * X[:, 1]).support_) == [1]


def test_a_signal_with_no_low_hermite_term():
    X, y, coef = make_single_index(400, 2000, 1, link=lambda z: np.cos(3 * z))
    model = SingleIndexRegressor().fit(X, y)
    assert (list(model.support_), model.path_.proposer) == ([np.argmax(coef)], "bins")


@pytest.mark.parametrize("sign", [1, -1])
def test_a_signal_in_the_difference_of_two_near_copies(sign):
    X, _, _ = make_single_index(400, 2000, 1)
    X[:, 1500] = sign * (0.99 * X[:, 3] + 0.14 * X[:, 1500])
    y = X[:, 3] - sign * X[:, 1500] + 0.03 * np.random.default_rng(1).normal(size=400)
    assert list(SingleIndexRegressor().fit(X, y).support_) == [3, 1500]


def test_heavy_tailed_columns_predict_safely():
    def trial(rng):
        X = rng.standard_t(3, (2400, 100))
        mean = np.tanh(z := X[:, :5].sum(1) / 5**0.5) + 0.3 * z
        model = SingleIndexRegressor().fit(X[:400], mean[:400] + 0.2 * rng.normal(size=400))
        assert np.abs(model.predict(X * 1e6)).max() < 30 * np.ptp(mean[:400])
        return r2_score(mean[400:], model.predict(X[400:])) > 0.9

    assert count(trial) == 8


def test_huber_resists_outliers():
    X, y, _ = make_single_index(400, 100, 5, link="sigmoid")
    dirty = y + 15 * (np.arange(400) < 8)
    assert SingleIndexRegressor(loss="huber").fit(X, dirty).score(X, y) > 0.95
    assert SingleIndexRegressor().fit(X, dirty).score(X, y) < 0.5


def test_huber_does_not_bend_to_an_outlier_at_an_end_of_the_index():
    def trial(rng):
        X, y, coef = make_single_index(400, 3, 3, link="sigmoid", random_state=rng)
        dirty = y + rng.choice([-15, 15]) * (X @ coef == (X @ coef).min())
        return SingleIndexRegressor(loss="huber").fit(X, dirty).score(X, y) > 0.9

    assert count(trial, 40) == 40


def test_the_fit_is_the_weighted_least_squares_optimum():
    X, y, coef = make_single_index(300, 20, 3)
    weights = np.random.default_rng(0).uniform(1, 5, 300)
    model = SingleIndexRegressor().fit(X, y, weights)
    x = X[:, model.support_]

    def residuals(p):
        return np.sqrt(weights) * (y - p[0] - x @ p[2:] - p[1] * (x @ p[2:]) ** 2)

    best = optimize.least_squares(residuals, [0, 1, *coef[coef != 0]], xtol=1e-14, ftol=1e-14)
    assert_allclose(np.sqrt(weights) * (y - model.predict(X)), best.fun, atol=1e-5)


@pytest.mark.parametrize("link", ["sigmoid", "exp", "square", "sine"])
@pytest.mark.parametrize("loss", ["squared_error", "huber"])
def test_order_units_origin_and_threads_do_not_matter(link, loss):
    rng = np.random.default_rng(0)
    X, y, _ = make_single_index(400, 2500, 5, link=link)
    model = SingleIndexRegressor(loss=loss, n_jobs=1).fit(X, y)
    threaded = SingleIndexRegressor(loss=loss, n_jobs=3).fit(X, y)
    assert_array_equal(threaded.predict(X), model.predict(X))

    order = rng.permutation(2500)
    moved = (X[:, order] + rng.uniform(-1e8, 1e8, 2500)) * 10 ** rng.uniform(-6, 6, 2500)
    other = SingleIndexRegressor(loss=loss).fit(moved, 1e-6 * (y + 1e8 * y.std()))
    assert sorted(order[other.support_]) == list(model.support_)
    assert_allclose(
        other.predict(moved) * 1e6 - 1e8 * y.std(), model.predict(X), atol=1e-6 * y.std(), rtol=0
    )


@pytest.mark.parametrize("d", [8, 300])
def test_the_first_of_duplicate_columns_wins(d):
    X, y, coef = make_single_index(200, d, 3)
    model = SingleIndexRegressor().fit(np.hstack([X, 7 - 3 * X, X]), y)
    assert list(model.support_) == list(np.flatnonzero(coef))
    assert all(sorted(others) == [j + d, j + 2 * d] for j, others in model.stand_ins_.items())


def test_a_cap_is_kept_and_reported():
    X, y, _ = make_single_index(400, 100, 6, link="linear")
    with pytest.warns(SearchLimitWarning, match="limit of 3"):
        model = SingleIndexRegressor(max_features=3).fit(X, y)
    assert len(model.support_) == 3
    assert "stopped at its limit" in str(model.summary())
    assert not SingleIndexRegressor(max_features=6).fit(X, y).capped_


def test_include_and_a_fixed_degree():
    def trial(rng):
        X, y, coef = make_single_index(300, 100, 3, random_state=rng)
        model = SingleIndexRegressor(4, include=[0]).fit(X, y)
        assert model.degree_ == 4
        return set(model.support_) == {0, *np.flatnonzero(coef)}

    assert count(trial) >= 7


def test_the_screen_is_the_regressors_engine():
    X, y, coef = make_single_index(300, 200, 4, link="square")
    screen = ForwardScreen().fit(X, y)
    assert_array_equal(screen.transform(X), X[:, coef != 0])
    assert set(screen.order_) > set(screen.support_)
    raw = ForwardScreen(response="raw").fit(X, y)
    explained = [np.var(np.polyval(np.polyfit(x, y, 2), x)) * 300 for x in X.T]
    assert_allclose(raw.scores_, explained, rtol=0.02, atol=0.05)


def test_a_weak_variable_that_only_shows_where_the_link_is_steep():
    def trial(rng):
        return finds(
            *make_single_index(400, 500, coef=[8, -6, 0, 0, 1], link="exp", random_state=rng)
        )

    assert count(trial) >= 7
