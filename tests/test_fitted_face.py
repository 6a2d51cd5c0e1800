import copy
import json
import os
import pickle
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier

from singleindex import (
    HermiteSieveRegressor,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    from_json,
)
from singleindex.datasets import make_single_index

SAVED = Path(__file__).parent / "data"


def predictor(model, X):
    return model.decision_function(X) if is_classifier(model) else model.predict(X)


def test_identities(case):
    model, X, y, coef = case
    X = X * np.linspace(1, 30, 60) + 9
    model.fit(X, y)
    assert set(np.flatnonzero(coef)) <= set(model.support_)
    assert_allclose(np.linalg.norm(model.coef_), 1)
    scaled = model.coef_ * X.std(axis=0)
    assert_allclose(model.std_coef_, scaled / np.linalg.norm(scaled))
    assert_allclose(model.index(X), (X - model.center_) @ model.coef_, atol=1e-10)
    assert_array_equal(predictor(model, X), model.link(model.index(X)))
    assert np.corrcoef(model.index(X), predictor(model, X))[0, 1] > 0.3

    mean = (lambda X: model.predict_proba(X)[:, 1]) if is_classifier(model) else model.predict
    step = 1e-5 * (np.arange(60) == model.support_[0])
    slope = np.mean(mean(X + step) - mean(X - step)) / 2e-5
    assert_allclose(model.marginal_effects_[model.support_[0]], slope, rtol=0.02)


def test_weights_are_relative_and_zero_removes_a_row(case):
    model, X, y, _ = case
    weights = np.random.default_rng(0).integers(4, size=len(y))
    kept = weights > 0
    expected = predictor(model.fit(X[kept], y[kept], weights[kept]), X)
    dirty = np.where(kept[:, None], X, np.nan)
    assert_allclose(predictor(model.fit(dirty, y, 1e-9 * weights), X), expected, atol=1e-4)


def test_marginal_effects_count_the_outermost_rows():
    for seed in range(10):
        X, y, _ = make_single_index(400, 3, 3, link="sine", random_state=seed)
        model = SingleIndexRegressor().fit(X, y)
        z = model.index(X)
        inward = -1e-7 * np.sign(z)
        slope = np.mean((model.link(z + inward) - model.link(z)) / inward)
        assert_allclose(model.marginal_effects_, slope * model.coef_, atol=1e-5)


def test_an_even_link_has_its_largest_coefficient_positive():
    X, y, _ = make_single_index(400, 5, coef=[1, -3], link="square")
    assert SingleIndexRegressor().fit(X, y).coef_[1] > 0.9


@pytest.mark.parametrize(
    "kind", [SingleIndexRegressor, HermiteSieveRegressor, SingleIndexRegressorCV]
)
def test_constant_y_selects_nothing(kind):
    X = np.random.default_rng(0).normal(size=(50, 40))
    model = from_json(kind().fit(X, np.full(50, 0.1)).to_json())
    assert not model.coef_.any()
    assert_array_equal(model.predict(X), 0.1)
    assert "No variable" in str(model.summary())
    for plot in (model.plot_link, model.plot_coef, model.plot_path):
        plot().figure.canvas.draw()


def test_nothing_found_predicts_the_weighted_mean():
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(200, 9)), rng.normal(size=200), rng.uniform(1, 5, 200)
    model = SingleIndexRegressor().fit(X, y, weights)
    assert_allclose(model.predict(X), np.average(y, weights=weights))
    assert np.isnan(model.conf_int()).all()


def test_one_variable_reports_its_marginal_effect():
    X, y, _ = make_single_index(200, 3, coef=[0, -1], link="linear")
    model = SingleIndexRegressor().fit(X, 3 * y)
    assert model.coef_[1] == -1
    assert "std coef" not in str(model.summary())
    row = model.summary().to_frame().loc["x1"]
    assert row["effect_lower"] < -3 < row["effect_upper"]


def test_the_summary_frame_holds_the_attributes():
    X, y, _ = make_single_index(300, 10, 3)
    model = SingleIndexRegressor(controls="c0").fit(pd.DataFrame(X).add_prefix("c"), y)
    frame = model.summary(alpha=0.1).to_frame()
    rows = frame.loc[[f"c{j}" for j in model.support_]]
    assert_array_equal(rows[["lower", "upper"]], model.conf_int(0.1)[model.support_])
    assert_array_equal(rows["std_coef"], model.std_coef_[model.support_])
    assert_array_equal(rows["effect_std_err"], model.marginal_stderr_[model.support_])
    assert frame.loc["c0", "coef"] == model.control_coef_[0]
    assert "conditional on the selected set" in str(model.summary())


@pytest.mark.filterwarnings("error:Glyph")
def test_names_stay_text(case):
    model, X, y, _ = case
    names = [f"<b>$\\bad{j}$\x1b\n" for j in range(60)]
    summary = model.fit(pd.DataFrame(X, columns=names), y).summary()
    assert "<b>" not in summary._repr_html_()
    assert "&lt;b&gt;$" in summary._repr_html_()
    assert "\x1b" not in str(summary)
    for plot in (model.plot_link, model.plot_coef, model.plot_path):
        ax = pyplot.subplots()[1]
        assert plot(ax) is ax
        ax.figure.canvas.draw()


def test_json_and_pickle_are_bit_identical(case):
    model, X, y, _ = case
    text = model.fit(X, y).to_json()
    for loaded in (from_json(text), pickle.loads(pickle.dumps(model))):
        assert repr(loaded) == repr(model)
        assert loaded.to_json() == text
        assert str(loaded.summary()) == str(model.summary())
        assert_array_equal(predictor(loaded, 3 * X), predictor(model, 3 * X))
        if np.isfinite(model.stderr_).any():
            assert_array_equal(loaded.conf_int(), model.conf_int())
            assert_array_equal(loaded.predict_interval(X), model.predict_interval(X))


def test_json_does_not_grow_with_the_columns():
    sizes = [
        len(SingleIndexRegressor().fit(*make_single_index(200, d, 3)[:2]).to_json())
        for d in (20, 20_000)
    ]
    assert sizes[1] < 1.3 * sizes[0]


@pytest.mark.parametrize(
    ("version", "name"),
    [
        (version, name)
        for version in (1, 2)
        for name in json.loads((SAVED / f"format_{version}_expected.json").read_text())
    ],
)
def test_every_format_still_opens(version, name):
    expected = json.loads((SAVED / f"format_{version}_expected.json").read_text())[name]
    model = from_json((SAVED / f"format_{version}_{name}.json").read_text())
    X = pd.DataFrame(expected["X"])
    extra = {"covariates": pd.DataFrame(expected["covariates"])} if "covariates" in expected else {}
    predict = getattr(model, "decision_function", model.predict)
    assert_allclose(predict(X, **extra), expected["predictions"], rtol=1e-12)
    for kind, bounds in expected["intervals"].items():
        assert_allclose(model.predict_interval(X, kind=kind, **extra), bounds, rtol=1e-9)
    # In format 1, t and its p-value were those of the standardised index.
    tables = (
        model.summary().to_frame().select_dtypes("number"),
        np.array(expected["summary"], float),
    )
    kept = ~tables[0].columns.isin(["t", "p_value"] if version == 1 else [])
    assert_allclose(tables[0].loc[:, kept], tables[1][:, kept], rtol=1e-6)


def test_a_saved_genotype_model_keeps_its_sets_and_names():
    model = from_json((SAVED / "format_2_genotypes.json").read_text())
    assert [sorted(own) for own in model.credible_sets_] == [[0, 1], [4]]
    assert model.summary().to_frame().loc["rs4", ["chromosome", "position"]].tolist() == ["X", 6]
    assert model.plot_link().get_ylabel() == "height"


def damaged_copies(node):
    """Every way to replace one entry, or to shorten one list."""
    keys = node if isinstance(node, dict) else range(min(len(node), 1))
    for key in keys:
        options = [float("nan"), {"x": 1}]
        if isinstance(node[key], dict | list):
            options += damaged_copies(node[key])
        for option in options:
            changed = copy.copy(node)
            changed[key] = option
            yield changed
    if isinstance(node, dict):
        yield from ({k: v for k, v in node.items() if k != key} for key in node)


def edited_copies(node):
    """Every way to give one entry another value of a plausible type."""
    for key in node if isinstance(node, dict) else range(len(node))[-1:]:
        value = node[key]
        options = [None, -1, 0, 10**6, "x"]
        if isinstance(value, dict | list):
            options = [
                None,
                *edited_copies(value),
                *([value[:-1]] if isinstance(value, list) else []),
            ]
        for option in options:
            changed = copy.copy(node)
            changed[key] = option
            yield changed


@pytest.mark.filterwarnings("ignore")
@pytest.mark.skipif("SINGLEINDEX_BASELINE" in os.environ, reason="loading is the same on each core")
@pytest.mark.parametrize("name", ["search", "sieve", "cv", "survival", "indices", "classes"])
def test_an_edited_file_is_refused_when_loaded_or_works(name):
    model = from_json((SAVED / f"format_2_{name}.json").read_text())
    given = json.loads((SAVED / "format_2_expected.json").read_text())[name]
    data = {key: pd.DataFrame(given[key]) for key in ("X", "covariates") if key in given}
    document, ax = json.loads(model.to_json()), pyplot.subplots()[1]
    attributes = [name for name in dir(type(model)) if name.endswith("_") and name[0] != "_"]
    for edited in edited_copies(document):
        try:
            loaded = from_json(json.dumps(edited))
        except ValueError:
            continue
        assert loaded.summary().to_latex()
        assert [getattr(loaded, name, None) for name in attributes]
        if loaded.result_.model.inference and name != "classes":
            loaded.link_interval([0.0])
        if edited["result"]["penalty_path"] != document["result"]["penalty_path"]:
            loaded.plot_path(ax)
        # Other names or levels rightly make the data unfit.
        with suppress(ValueError):
            assert np.isfinite(getattr(loaded, "decision_function", loaded.predict)(**data)).all()


@pytest.mark.parametrize("version", [1, 2])
def test_damaged_and_newer_files_get_clear_errors(version):
    text = (SAVED / f"format_{version}_search.json").read_text()
    document = json.loads(text)
    texts = ["", "[]", "null", text[: len(text) // 2], "[" * 10**5]
    texts += [json.dumps(document | {"result": bad}) for bad in damaged_copies(document["result"])]
    for key in ("coef", "centers", "support", "control_coefs"):
        shorter = copy.deepcopy(document)
        shorter["result"]["model"][key].pop()
        texts.append(json.dumps(shorter))
    for bad in texts:
        with pytest.raises(ValueError, match="damaged"):
            from_json(bad)
    with pytest.raises(ValueError, match="newer release"):
        from_json(json.dumps(document | {"singleindex_format": 3}))


def test_a_far_row_does_not_take_the_panel():
    X, y, coef = make_single_index(300, 10, 2, link="linear")
    X[0] = 60 * coef
    ax = SingleIndexRegressor().fit(X, X @ coef + 0.1 * y).plot_link()
    assert max(*ax.get_xlim(), *ax.get_ylim()) < 6
    assert ax.get_title("right") == "1 outlying row not shown"


def test_a_long_search_path_names_every_step():
    X, y, _ = make_single_index(600, 80, 48, link="linear", correlation=0)
    model = SingleIndexRegressor().fit(X, y)
    ax = model.plot_path()
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert len(boxes) == len(model.path_.column) > 48
    assert not any(a.overlaps(b) for a, b in pairwise(boxes))
