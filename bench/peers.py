"""One adapter for each method that selects variables: (X, y) to the selected columns."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special, stats
from sklearn.linear_model import LassoCV

from singleindex import ForwardScreen, SingleIndexRegressor


def ours(X: Any, y: Any) -> Any:
    return SingleIndexRegressor().fit(X, y).support_


def tensor_screen(X: Any, y: Any) -> Any:
    return ForwardScreen("tensor").fit(X, y).support_


def abess_fit(X: Any, y: Any) -> Any:
    import abess

    return abess.LinearRegression().fit(X, y)


def abess_on_y(X: Any, y: Any) -> Any:
    return np.flatnonzero(abess_fit(X, y).coef_)


def abess_on_ranks(X: Any, y: Any) -> Any:
    return abess_on_y(X, special.ndtri((stats.rankdata(y) - 0.5) / len(y)))


def skglm_path(X: Any, y: Any, alphas: Any, tol: float) -> Any:
    """SCAD coefficients, levels by columns, for centred y and standardised X in Fortran order."""
    from skglm.datafits import Quadratic
    from skglm.penalties import SCAD
    from skglm.solvers import AndersonCD
    from skglm.utils.jit_compilation import compiled_clone

    solver = AndersonCD(tol=tol, fit_intercept=False)
    datafit, penalty = compiled_clone(Quadratic()), compiled_clone(SCAD(alphas[0], 3.7))
    return solver.path(X, y, datafit, penalty, alphas)[1].T


ADELIE = """
import sys, time, adelie, numpy as np
X, y, alphas = np.load(sys.argv[1]).values()
times = []
for _ in range(3):
    start = time.perf_counter()
    fit = adelie.grpnet(
        X, adelie.glm.gaussian(y), lmda_path=alphas, early_exit=False, progress_bar=False
    )
    times.append(time.perf_counter() - start)
np.savez(sys.argv[1], np.median(times), fit.betas.toarray())
"""


def adelie_path(X: Any, y: Any, alphas: Any) -> tuple[float, Any]:
    """The seconds and the coefficients. It needs NumPy 1: SINGLEINDEX_ADELIE names its Python."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := f"{folder}/data.npz", X, y, alphas)
        subprocess.run([os.environ["SINGLEINDEX_ADELIE"], "-I", "-c", ADELIE, file], check=True)
        seconds, coefs = np.load(file).values()
    return float(seconds), coefs


def skglm_scad(X: Any, y: Any) -> Any:
    """At the level of least EBIC, since skglm leaves that choice to its user."""
    X, y = np.asfortranarray(stats.zscore(X)), y - y.mean()
    n, d = X.shape
    coefs = skglm_path(X, y, np.abs(X.T @ y).max() / n * np.geomspace(1, 0.1, 30), 1e-4)
    rss = ((y[:, None] - X @ coefs.T) ** 2).sum(axis=0)
    ebic = n * np.log(rss) + (coefs != 0).sum(axis=1) * (np.log(n) + 2 * np.log(d))
    return np.flatnonzero(coefs[np.argmin(ebic)])


def lasso_cv(X: Any, y: Any) -> Any:
    return np.flatnonzero(LassoCV().fit(stats.zscore(X), y).coef_)


#: Each with the number of data sets that its cost allows.
SELECTORS: dict[str, tuple[Callable[[Any, Any], Any], int]] = {
    "SingleIndexRegressor": (ours, 100),
    "Tensor screen": (tensor_screen, 100),
    "abess": (abess_on_y, 100),
    "abess on ranks": (abess_on_ranks, 100),
    "skglm SCAD": (skglm_scad, 10),
    "LassoCV": (lasso_cv, 10),
}
