"""How fits gain from threads, up to all of this machine's cores."""

from argparse import Namespace
from functools import partial

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from singleindex import ForwardScreen, SingleIndexRegressor, SingleIndexRegressorCV, fit_many
from singleindex.datasets import make_single_index

from .harness import alternate, heading, row, run


def scaling(arguments: Namespace) -> None:
    counts = [2**k for k in range(cpu_count().bit_length())]
    heading("Fit", "One thread", *(f"Gain with {count}" for count in counts[1:]))
    X, y, _ = make_single_index(1000, 200_000, 8, random_state=arguments.seed)
    noise = np.random.default_rng(arguments.seed).standard_normal(len(y))
    narrower = make_single_index(1000, 20_000, 8, random_state=arguments.seed)[:2]
    weak = make_single_index(500, 20_000, 50, link="linear", random_state=arguments.seed)[:2]
    tensor = partial(ForwardScreen, "tensor", patience=8, max_features=8)
    for name, make, data in (
        ("SingleIndexRegressor, 1000 × 20,000", SingleIndexRegressor, narrower),
        ("SingleIndexRegressor, 1000 × 200,000", SingleIndexRegressor, (X, y)),
        ("The same on pure noise", SingleIndexRegressor, (X, noise)),
        ("Eight tensor steps, 1000 × 20,000", tensor, narrower),
        ("SingleIndexRegressorCV, 500 × 20,000", SingleIndexRegressorCV, weak),
    ):
        times, fits = alternate([partial(make(n_jobs=count).fit, *data) for count in counts], 3)
        assert len({tuple(fit.support_) for fit in fits}) == 1
        row(name, f"{times[0]:.2f} s", *(f"{times[0] / time:.1f}" for time in times[1:]))
    X, Y = (
        X[:400, :10_000].copy(),
        np.random.default_rng(arguments.seed).standard_normal((400, 100)),
    )
    Y[:, :50] += X[:, :50]
    calls = [partial(fit_many, SingleIndexRegressor(), X, Y, n_jobs=count) for count in counts]
    times = alternate(calls, 3)[0]
    row(
        "fit_many, 100 responses at 400 × 10,000",
        f"{times[0]:.2f} s",
        *(f"{times[0] / time:.1f}" for time in times[1:]),
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        run(__doc__, {"scaling": scaling})
