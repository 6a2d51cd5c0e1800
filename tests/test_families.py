import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from singleindex._native import core

ROWS = 200


def fitted_family(loss):
    """With its scale estimated, where it has one."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, 1))
    y = x[:, 0] + rng.standard_t(2, ROWS)
    y = {"log_loss": 1.0 * (y > 0), "poisson": abs(y).round(), "gamma": abs(y)}.get(loss, y)
    family = core.make_family(loss, y, np.ones(ROWS))
    problem = core.Problem(family, np.empty((ROWS, 0)), core.independent_rows())
    return core.refine(problem, x, [1.0], core.RefineOptions()).family, y, 2 * x[:, 0]


@pytest.mark.parametrize(
    "loss", ["squared_error", "huber", "log_loss", "poisson", "gamma", "quantile"]
)
def test_derivatives_match_central_differences(loss):
    family, _, eta = fitted_family(loss)

    def difference(function):
        return (function(eta + 1e-6) - function(eta - 1e-6)) / 2e-6

    at = family.derivatives(eta)
    assert_allclose(at.score, -difference(family.deviance) / 2, rtol=1e-6, atol=1e-6)
    assert_allclose(
        at.curvature, -difference(lambda e: family.derivatives(e).score), rtol=1e-6, atol=1e-6
    )
    assert (at.working >= at.curvature).all()
    assert_allclose(family.mean(eta, 1), difference(family.mean), rtol=1e-6, atol=1e-6)
    assert_allclose(
        family.mean(eta, 2), difference(lambda e: family.mean(e, 1)), rtol=1e-6, atol=1e-6
    )


def test_deviances_match_scipy():
    family, y, eta = fitted_family("log_loss")
    assert_allclose(family.deviance(eta), -2 * special.log_expit((2 * y - 1) * eta))
    family, y, eta = fitted_family("huber")
    threshold = abs(family.derivatives(eta).score).max()
    assert 1 < threshold < 2.5
    assert_allclose(family.deviance(eta), 2 * special.huber(threshold, y - eta))
