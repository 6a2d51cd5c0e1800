"""A line's estimates and errors against statsmodels and pyfixest, and what is built on them."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

from singleindex import SingleIndexRegressor, SingleIndexRegressorCV, from_json
from singleindex.datasets import make_single_index

FIRMS, YEARS = 40, 150
COLUMNS = ["a", "b", "c"]


@pytest.fixture(scope="module")
def panel():
    rng = np.random.default_rng(0)
    firm, year = np.divmod(rng.permutation(FIRMS * YEARS)[:4000], YEARS)
    by_year = signal.lfilter([1], [1, -0.4], rng.normal(size=(YEARS, 5)), axis=0)
    values = rng.normal(size=(4000, 5)) + rng.normal(size=(FIRMS, 5))[firm] / 2 + by_year[year] / 2
    table = pd.DataFrame(values[:, :4] * [1, 10, 0.1, 1] + 5, columns=[*COLUMNS, "w"])
    y = table @ [1, 0.2, -5, 2] + values[:, 4] * (1 + abs(values[:, 3]) / 2)
    return table.assign(y=y, firm=firm, year=year, weight=rng.uniform(1, 3, 4000))


def fitted(table, cov_type="auto", **given):
    model = SingleIndexRegressor(1, include=COLUMNS, controls=["w"], cov_type=cov_type)
    return from_json(model.fit(table[[*COLUMNS, "w"]], table["y"], **given).to_json())


def estimates(model):
    return (
        np.r_[model.marginal_effects_[:3], model.control_coef_],
        np.r_[model.marginal_stderr_[:3], model.control_stderr_],
    )


def least_squares(table, weights=1.0, **how):
    return sm.WLS(table["y"], table[[*COLUMNS, "w"]].assign(one=1.0), weights).fit(
        use_t=True, **how
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "weighted"),
    [
        ("classical", "nonrobust", False),
        ("classical", "nonrobust", True),
        ("robust", "HC3", False),
        ("robust", "HC3", True),
    ],
)
def test_independent_rows_match_statsmodels(panel, ours, theirs, weighted):
    weights = panel["weight"] if weighted else None
    model = fitted(panel, ours, sample_weight=weights)
    peer = least_squares(panel, weights if weighted else 1.0, cov_type=theirs)
    assert_allclose(estimates(model), [peer.params[:4], peer.bse[:4]], rtol=1e-8)
    assert_allclose(model.cov_params("effect"), peer.cov_params().iloc[:3, :3], rtol=1e-6)
    assert_allclose(model.conf_int(kind="control")[0], peer.conf_int().loc["w"], rtol=1e-4)

    R = np.array([[1, -5, 0], [0, 1, 0.04]])
    test, expected = (
        model.wald_test(R, [0.02, 0], "effect"),
        peer.f_test((np.c_[R, np.zeros((2, 2))], [0.02, 0])),
    )
    assert_allclose([test.statistic, test.df], [2 * expected.fvalue, 2], rtol=1e-6)
    assert test.pvalue == pytest.approx(expected.pvalue, rel=0.02)

    ratio = peer.params["c"] / peer.params["a"]
    gradient = np.array([-ratio, 0, 1, 0, 0]) / peer.params["a"]
    table = model.relative_to("a")
    assert_allclose(table.loc["a", ["coef", "std_err"]], [1, 0])
    assert_allclose(
        table.loc["c", ["coef", "std_err"]],
        [ratio, np.sqrt(gradient @ peer.cov_params() @ gradient)],
        rtol=1e-6,
    )
    assert_array_equal(table, model.relative_to(0))


def jackknife(table, labels):
    whole = least_squares(table).params
    moves = np.array([least_squares(table[labels != g]).params - whole for g in np.unique(labels)])
    return moves.T @ moves


def test_clusters_are_the_jackknife_one_way_and_two(panel):
    table = panel[panel["year"] < 12]
    firm, year = jackknife(table, table["firm"]), jackknife(table, table["year"])
    one, two = (fitted(table, groups=table[keys]) for keys in ("firm", ["firm", "year"]))
    assert_allclose(estimates(one)[1] ** 2, np.diag(firm)[:4], rtol=1e-7)
    assert_allclose(
        estimates(two)[1] ** 2, np.diag(firm + year - jackknife(table, table.index))[:4], rtol=1e-7
    )
    assert "two ways" in str(two.summary())


@pytest.mark.parametrize(
    ("keys", "vcov", "tolerance"),
    [
        ("firm", {"CRV3": "firm"}, 0.015),
        ("firm", {"CRV1": "firm"}, 0.06),
        (["firm", "year"], {"CRV1": "firm+year"}, 0.06),
    ],
)
def test_clusters_match_pyfixest(panel, keys, vcov, tolerance):
    peer = pytest.importorskip("pyfixest").feols("y ~ a + b + c + w", panel, vcov=vcov)
    coefs, errors = estimates(fitted(panel, groups=panel[keys]))
    assert_allclose(coefs, peer.coef()[1:], rtol=1e-9)
    assert_allclose(errors, peer.se()[1:], rtol=tolerance)


@pytest.mark.parametrize("periods", [False, True])
def test_long_run_errors_match_newey_west_on_average(periods):
    """The kernels differ, so single samples do too."""
    ratios = []
    for rng in map(np.random.default_rng, range(12)):
        year = np.arange(3000) // (5 if periods else 1)
        values = signal.lfilter([1], [1, -0.5], rng.normal(size=(3000, 5)), axis=0)[year]
        table = pd.DataFrame(
            values + periods * rng.normal(size=(3000, 5)), columns=[*COLUMNS, "w", "y"]
        )
        how = {
            "cov_type": "hac-groupsum" if periods else "HAC",
            "cov_kwds": {"time": year, "maxlags": 25},
        }
        peer, order = least_squares(table, **how), rng.permutation(3000) if periods else slice(None)
        model = fitted(table.iloc[order], "hac", groups=year[order] if periods else None)
        ratios.append(estimates(model)[1] / peer.bse[:4])
    assert np.mean(ratios) == pytest.approx(1.03, abs=0.06)
    assert ("Driscoll-Kraay" in str(model.summary())) == periods


@pytest.mark.parametrize("two_way", [False, True])
def test_panel_dependence_governs_selection(two_way):
    """Columns vary by firm, by year or by row, and so does the noise. Only the first matters."""
    right = 0
    for rng in map(np.random.default_rng, range(10)):
        firm, year = np.divmod(np.arange(2400), 80)
        yearly = rng.normal(size=(80, 21))
        yearly = (yearly if two_way else yearly.cumsum(axis=0))[year]
        by_firm = rng.normal(size=(30, 21))[firm] if two_way else rng.normal(size=(2400, 21))
        X = np.c_[rng.normal(size=(2400, 20)), by_firm[:, 1:], yearly[:, 1:]]
        y = 0.4 * X[:, 0] + by_firm[:, 0] + yearly[:, 0] + rng.normal(size=2400)
        model = SingleIndexRegressor(cov_type="auto" if two_way else "hac")
        right += list(model.fit(X, y, groups=np.c_[firm, year] if two_way else year).support_) == [
            0
        ]
    assert right >= 9


def test_bad_groups_and_restrictions_are_named(panel):
    with pytest.raises(ValueError, match="one or two columns"):
        fitted(panel, groups=panel[["firm", "year", "w"]])
    with pytest.raises(ValueError, match="periods: pass numbers or dates"):
        fitted(panel, "hac", groups=panel["year"].astype(str))
    X, y, _ = make_single_index(200, 6, coef=[1, 1, 2])
    model = SingleIndexRegressor().fit(X, y)
    assert model.wald_test([1, -1, 0]) == model.wald_test([1, -1, 0, 0, 0, 0])
    assert model.wald_test([[1, -1, 0], [2, -2, 0]]).df == 1
    for R, value, message in [
        ([1, 0, 0, 0, 1, 0], 0, "x4, which was not selected"),
        ([1, 0], 0, "3 columns"),
        (np.eye(3), 0, "unit norm"),
        ([[1, 0, 0], [1, 0, 0]], [0, 1], "contradict"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.wald_test(R, value)
    with pytest.raises(ValueError, match="not among the selected"):
        model.relative_to(5)
    assert_allclose(np.sqrt(np.diag(model.cov_params())), model.stderr_[:3])


def test_a_printed_t_is_the_estimate_over_the_error_and_each_variable_has_one_p_value(panel):
    model = fitted(panel.iloc[:150], "robust")
    frame, text = model.summary().to_frame(), str(model.summary())
    assert_allclose(frame["t"], frame["coef"] / frame["std_err"])
    assert_array_equal(frame.loc[COLUMNS, "p_value"], frame.loc[COLUMNS, "effect_p_value"])
    assert text.index("Average effects") < text.index("Controls") < text.index("\nIndex")
    effect, error, t, pvalue = re.search(
        r"^b +(\S+) +(\S+) +(\S+) +(\S+)", text, re.MULTILINE
    ).groups()
    assert float(t) == pytest.approx(float(effect) / float(error), rel=0.01)
    assert float(pvalue) == pytest.approx(frame.loc["b", "p_value"], rel=0.05, abs=0)
    assert "e-" in pvalue


@pytest.mark.parametrize("kind", [SingleIndexRegressor, SingleIndexRegressorCV])
def test_the_latex_table_has_the_facts_and_keeps_names_as_text(kind):
    X, y, _ = make_single_index(200, 3, 3)
    model = kind().fit(pd.DataFrame(X, columns=["a_b & 5%", r"\input{x}", "[λ]"]), y)
    latex = model.summary().to_latex()
    assert r"a\_b \& 5\%" in latex
    assert r"\input" not in latex
    assert "\n{[}$\\lambda${]}" in latex
    assert re.search(r"\$N\$ & .*200", latex)
    assert re.search(rf"\$R\^2\$ & .*{model.score(X, y):.3f}", latex)
    assert model.summary().notes[0][:30] in latex
    assert " For " in model.summary().notes[0]
    assert " For " not in latex
    assert (
        len(
            {
                line.count(" & ")
                for line in latex.splitlines()
                if line.endswith(r"\\") and "multicolumn" not in line
            }
        )
        == 1
    )


def test_a_confounder_leaves_the_errors_where_clusters_have_their_own_controls():
    rng = np.random.default_rng(0)
    firm = np.arange(600) % 15
    X = rng.normal(size=(600, 6)) + 3 * rng.normal(size=(15, 6))[firm]
    controls = pd.DataFrame({"dose": X[:, 1] + rng.normal(size=600), "firm": pd.Categorical(firm)})
    responses = (X[:, 0] + 0.5 * controls.dose).to_numpy() + rng.normal(size=(60, 600))
    fits = [
        SingleIndexRegressor(degree=1).fit(X, y, covariates=controls, groups=firm)
        for y in responses
    ]
    assert "double selection" in " ".join(fits[0].summary().notes)
    effects, errors = np.transpose([(m.marginal_effects_[0], m.marginal_stderr_[0]) for m in fits])
    assert errors.mean() == pytest.approx(effects.std(), rel=0.3)
