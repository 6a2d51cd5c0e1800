import ast
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning

import singleindex
from singleindex import (
    ForwardScreen,
    HermiteSieveRegressor,
    MultiIndexRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    from_json,
    penalized_path,
)
from singleindex._estimators import running
from singleindex._estimators.running import thread_count
from singleindex._native import core
from singleindex.datasets import make_single_index

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, signals or rlimit")


def fitted_coef(seed):
    return (
        SingleIndexRegressor(n_jobs=2)
        .fit(*make_single_index(300, 4000, 3, random_state=seed)[:2])
        .coef_
    )


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


def test_the_environment_forces_the_baseline():
    code = "import singleindex._native as n; print(n.core.__name__)"
    assert "_core_baseline" in run_python(code, SINGLEINDEX_BASELINE="1").stdout
    if sys.platform == "linux" and "SINGLEINDEX_BASELINE" not in os.environ:
        with open("/proc/cpuinfo") as cpu:
            assert (singleindex.instruction_set == "avx2") == ("avx2" in cpu.read())


def test_omp_num_threads_caps_the_default(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (thread_count(None), thread_count(3)) == (1, 3)


def test_a_cpu_quota_caps_the_default(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(running, "_cores", running._cores.__wrapped__)
    assert (thread_count(None), thread_count(-1)) == (1, 1)


def test_fits_from_several_threads():
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(fitted_coef, range(6))), list(map(fitted_coef, range(6))))


@linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fit_fork_fit():
    expected = fitted_coef(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fitted_coef, [0]).get(60), expected)


@linux
@pytest.mark.parametrize(
    "kind", [SingleIndexRegressor, HermiteSieveRegressor, SingleIndexRegressorCV]
)
def test_ctrl_c_leaves_the_previous_fit_whole(kind):
    X, y, _ = make_single_index(200, 20, 2)
    model = kind(n_jobs=2).fit(X, y)
    before = model.to_json()
    # 10**11 cells in 2 MB: a single pass would take minutes, so only a poll can end this.
    rng = np.random.default_rng(0)
    endless = np.lib.stride_tricks.sliding_window_view(
        rng.integers(3, size=2_100_000, dtype=np.int8), 2_000_000
    )
    # A process started in the background ignores Ctrl-C unless it asks for it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        model.fit(endless[:50_000], rng.normal(size=50_000))
    assert time.monotonic() - start < 30
    assert model.to_json() == before
    assert model.fit(X, y).to_json() == before


@pytest.mark.parametrize("kind", ["SingleIndexRegressor()", "SingleIndexRegressorCV()"])
@pytest.mark.parametrize("rows", [60, 3000])
def test_the_process_exits_cleanly_while_a_thread_is_fitting(kind, rows):
    result = run_python(
        f"""
import threading, time, numpy as np, singleindex as si
X = np.random.default_rng(0).normal(size=({rows}, 3000))
def fit():
    while True: si.{kind}.fit(X[:, 1:], X[:, 0])
class SlowExit:
    def __del__(self, sleep=time.sleep): sleep(0.3)
np.slow = SlowExit()
threading.Thread(target=fit, daemon=True).start()
time.sleep(0.5)
"""
    )
    assert result.returncode == 0, result.stderr


@linux
def test_size_limits_are_refused_before_allocating():
    result = run_python(
        """
import resource, numpy as np, singleindex as si
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
def ones(*shape): return np.broadcast_to(np.float16(1) if max(shape) > 10**8 else 1.0, shape)
for call in [
    lambda: si.SingleIndexRegressor().fit(ones(10, 10**9), np.arange(10)),
    lambda: si.SingleIndexRegressor().fit(ones(10**9, 10), ones(10**9)),
    lambda: si.HermiteFeatures(3).fit_transform(ones(10**4, 1000)),
    lambda: si.HermiteSieveRegressor(screen=None).fit(ones(10**4, 10**5), np.arange(10**4)),
    lambda: si.penalized_path(ones(10, 10**6), np.arange(10), alphas=10**5),
    lambda: si.datasets.make_single_index(10**6, 10**6),
]:
    try: call()
    except ValueError as error: print("limit" in str(error))
"""
    )
    assert result.stdout.split() == ["True"] * 6, result.stderr


def test_verbose_shows_a_bar_and_the_default_is_silent(capsys):
    X, y, _ = make_single_index(100, 200, 2)
    SingleIndexRegressor().fit(X, y)
    assert capsys.readouterr() == ("", "")
    SingleIndexRegressor(verbose=True).fit(X, y)
    assert "passes" in capsys.readouterr().err


def test_a_path_that_does_not_converge_warns_once():
    X, y, _ = make_single_index(200, 40, 2)
    with pytest.warns(ConvergenceWarning, match="levels did not converge") as caught:
        assert not penalized_path(X, y, alphas=3, tol=1e-300).converged.all()
    assert len(caught) == 1


def test_a_fit_that_does_not_converge_says_why():
    """A curve of degree 9 through 20 rows of noise, on very skewed columns, sometimes fails."""
    reasons = Counter()
    for rng in map(np.random.default_rng, range(200)):
        model = SingleIndexRegressor(9, include=range(4), cov_type="robust")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model.fit(rng.lognormal(0, 2, (20, 4)), rng.normal(size=20))
        reasons[model.stop_reason_] += 1
        assert [w.category for w in caught] == [ConvergenceWarning] * (not model.converged_)
        assert ("did not converge" in str(model.summary())) == (not model.converged_)
        assert from_json(model.to_json()).stop_reason_ == model.stop_reason_
    assert reasons["converged"] > 150
    assert reasons["line_search_failed"] > 0


def test_the_stubs_list_what_the_core_offers():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stubs = ast.parse((Path(singleindex.__file__).parent / "_core_baseline.pyi").read_text())
    declared = {node.name: node for node in stubs.body if hasattr(node, "name")}
    assert set(declared) == public(dir(core))
    for name, node in declared.items():
        if isinstance(node, ast.ClassDef) and not hasattr(getattr(core, name), "__members__"):
            assert public(m.name for m in node.body if hasattr(m, "name")) == public(
                vars(getattr(core, name))
            )


COLUMNS = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: np.full(n, 0.1),
    lambda rng, n: rng.integers(2, size=n),
    lambda rng, n: np.arange(n) == 0,
    lambda rng, n: np.arange(n),
    lambda rng, n: rng.standard_cauchy(n) ** 3,
    lambda rng, n: 1e-30 * rng.normal(size=n),
    lambda rng, n: 1e30 * rng.normal(size=n),
    lambda rng, n: 1e9 + rng.integers(3, size=n),
]
MODELS = [
    MultiIndexRegressor(),
    MultiIndexRegressor(cv=2),
    SingleIndexRegressor(),
    SingleIndexRegressor(loss="huber", cov_type="hac"),
    SingleIndexRegressor(include=[0], cov_type="classical"),
    SingleIndexRegressor(controls=[0]),
    SingleIndexRegressorCV(3),
    SingleIndexClassifier(),
    SingleIndexClassifier(cv=3),
    HermiteSieveRegressor(),
    HermiteSieveRegressor(3, refine=False, tuning="cv"),
    HermiteSieveRegressor.paper(),
    ForwardScreen(response="raw"),
]


def justified_refusals(model, X, y, weights):
    """The messages that these data could deserve."""
    weights = np.ones(len(y)) if weights is None else weights
    if not weights.any():
        return ["nor all zero"]
    kept = weights > 0
    rows, first = kept.sum(), sparse.csr_array(X[:, [0]]).toarray()[kept].astype(float)
    causes = {
        "At least 3 rows are needed": weights.sum() ** 2 / (weights @ weights) < 2.5,
        "y has 1 class": is_classifier(model) and len(set(y[kept])) == 1,
        "(Control 'x0'|in include, but) is constant": np.ptp(first) <= 1e-14 * abs(first).max(),
        "The controls make 1 terms for only 3 rows": rows == 3,
        "y holds -1, a code": np.count_nonzero(y == -1) > 1,
        "each with 3 or more training samples": rows <= 5,
        "The Gaussian weight on . columns leaves": isinstance(model, HermiteSieveRegressor),
    }
    return [message for message, holds in causes.items() if holds]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("model", MODELS, ids=repr)
@settings(
    max_examples=int(os.environ.get("SINGLEINDEX_EXAMPLES", "40")),
    deadline=None,
    derandomize=True,
    database=None,
)
@given(
    st.sampled_from([3, 4, 5, 8, 17, 40, 130]),
    st.sampled_from([1, 2, 5, 33, 70]),
    st.sampled_from([np.asarray, np.float32, sparse.csr_array]),
    st.integers(0, 10**6),
)
def test_degenerate_data_give_finite_results_or_a_clear_refusal(model, n, d, form, seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([COLUMNS[k](rng, n) for k in rng.integers(len(COLUMNS), size=d)]).astype(
        float
    )
    y = [X[:, -1], COLUMNS[seed % len(COLUMNS)](rng, n), np.tanh(X).sum(axis=1)][rng.integers(3)]
    y = y > np.median(y) if is_classifier(model) else y
    weights = rng.lognormal(size=n) * (rng.random(n) < 0.9) if seed % 2 else None
    model, X = clone(model), form(X)
    try:
        model.fit(X, y, weights)
    except ValueError as error:
        assert any(re.search(m, str(error)) for m in justified_refusals(model, X, y, weights))
        return
    if isinstance(model, ForwardScreen):
        assert np.isfinite(model.scores_).all()
        return
    model = from_json(model.to_json())
    assert np.isfinite(model.predict(X)).all()
    assert "nan" not in str(model.summary())
    if model.result_.model.inference:
        assert np.isfinite(model.predict_interval(X)).all()
