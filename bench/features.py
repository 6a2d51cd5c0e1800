"""Times every public feature and container, on a small input, a large one, and ten times that."""

import contextlib
import io
import tempfile
import time
import warnings
from argparse import Namespace
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import anndata
import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import xarray as xr
from bed_reader import to_bed
from scipy import sparse
from threadpoolctl import threadpool_limits

import singleindex as si
from singleindex._cli.main import main

from .harness import heading, row, run

SHAPES = (300, 40), (1000, 2000), (10_000, 2000), (1000, 20_000)
Regressor = si.SingleIndexRegressor


class Data:
    """Normal, skewed and 0/1 columns in turn. Five explain 30% through a curved link."""

    def __init__(self, seed: int, n: int, d: int, folder: str) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.n, self.folder = n, Path(folder)
        self.X = X = rng.standard_normal((n, d))
        X[:, 1::3], X[:, 2::3] = np.exp(X[:, 1::3] / 2), X[:, 2::3] > 0.5
        self.z, self.y = self.response(X)
        self.names = [f"v{j}" for j in range(d)]
        self.firm, self.year = np.arange(n) // 10, np.arange(n) % 10

    def response(self, X: Any) -> tuple[Any, Any]:
        z = X[:, 3:8] @ (1 / X[:, 3:8].std(axis=0))
        z = (z - z.mean()) / z.std()
        return z, 0.6 * z + 0.15 * z**2 + self.rng.standard_normal(len(z))

    @cached_property
    def model(self) -> Any:
        return Regressor(include=[3, 4]).fit(self.X, self.y)

    @cached_property
    def frame(self) -> Any:
        return pd.DataFrame(self.X, columns=self.names)

    @cached_property
    def calls(self) -> Any:
        return self.rng.integers(3, size=self.X.shape, dtype=np.int8)

    @cached_property
    def follow_up(self) -> Any:
        lasts, ends = self.rng.exponential(np.exp(-0.6 * self.z)), self.rng.exponential(2, self.n)
        return pd.DataFrame({"event": lasts < ends, "time": np.minimum(lasts, ends)})

    def fit(self, model: Any, y: Any = None, **more: Any) -> Callable[[], Any]:
        return partial(model.fit, self.X, self.y if y is None else y, **more)

    def counts(self) -> Any:
        return self.rng.poisson(np.exp(0.5 * self.z))

    def amounts(self) -> Any:
        return self.rng.gamma(2, np.exp(0.5 * self.z))

    def mapped(self) -> Any:
        np.save(self.folder / "x.npy", self.X)
        return np.load(self.folder / "x.npy", mmap_mode="r")

    def plink(self) -> Any:
        to_bed(self.folder / "x.bed", self.calls)
        return si.open_plink(self.folder / "x.bed")

    def command_line(self) -> Callable[[], Any]:
        self.frame.assign(y=self.y).to_parquet(self.folder / "x.parquet")
        return partial(main, ["fit", str(self.folder / "x.parquet"), "y"])


#: Each prepares its input, and returns the call that is timed.
FEATURES: dict[str, Callable[[Data], Callable[[], Any]]] = {
    "SingleIndexRegressor": lambda d: d.fit(Regressor()),
    "Huber loss": lambda d: d.fit(Regressor(loss="huber")),
    "Poisson loss": lambda d: d.fit(Regressor(loss="poisson"), d.counts()),
    "Gamma loss": lambda d: d.fit(Regressor(loss="gamma"), d.amounts()),
    "Quantile loss": lambda d: d.fit(Regressor(loss="quantile")),
    "Classical errors": lambda d: d.fit(Regressor(cov_type="classical")),
    "Weights": lambda d: d.fit(Regressor(), sample_weight=1 + d.year),
    "Clusters": lambda d: d.fit(Regressor(), groups=d.firm),
    "Two-way clusters": lambda d: d.fit(Regressor(), groups=np.c_[d.firm, np.arange(d.n) % 47]),
    "Time series": lambda d: d.fit(Regressor(cov_type="hac")),
    "Driscoll-Kraay": lambda d: d.fit(Regressor(cov_type="hac"), groups=d.firm),
    "Kinship, on up to 2000 rows": lambda d: partial(
        Regressor().fit, d.X[:2000], d.y[:2000], kinship="columns"
    ),
    "Three controls": lambda d: d.fit(Regressor(controls=[0, 1, 2])),
    "Fixed effects": lambda d: d.fit(
        Regressor(), covariates=pd.DataFrame({"firm": pd.Categorical(d.firm)})
    ),
    "SingleIndexClassifier": lambda d: d.fit(si.SingleIndexClassifier(), d.y > 0),
    "SingleIndexSurvival": lambda d: d.fit(si.SingleIndexSurvival(), d.follow_up),
    "MultiIndexRegressor": lambda d: d.fit(si.MultiIndexRegressor()),
    "MultiIndexClassifier, 3 classes": lambda d: d.fit(
        si.MultiIndexClassifier(), np.digitize(d.y, [-0.4, 0.6])
    ),
    "HermiteSieveRegressor": lambda d: d.fit(si.HermiteSieveRegressor()),
    "ForwardScreen": lambda d: d.fit(si.ForwardScreen()),
    "SingleIndexRegressorCV": lambda d: d.fit(si.SingleIndexRegressorCV()),
    "The same, Poisson": lambda d: d.fit(si.SingleIndexRegressorCV(loss="poisson"), d.counts()),
    "The same, gamma": lambda d: d.fit(si.SingleIndexRegressorCV(loss="gamma"), d.amounts()),
    "The same, quantile": lambda d: d.fit(si.SingleIndexRegressorCV(loss="quantile")),
    "SingleIndexClassifier(cv=5)": lambda d: d.fit(si.SingleIndexClassifier(cv=5), d.y > 0),
    "SingleIndexSurvival(cv=5)": lambda d: d.fit(si.SingleIndexSurvival(cv=5), d.follow_up),
    "MultiIndexRegressor(cv=5)": lambda d: d.fit(si.MultiIndexRegressor(cv=5)),
    "penalized_path, to 0.2": lambda d: partial(si.penalized_path, d.X, d.y, alpha_min_ratio=0.2),
    "split_pvalues": lambda d: partial(si.split_pvalues, Regressor(), d.X, d.y),
    "stability_selection": lambda d: partial(si.stability_selection, Regressor(), d.X, d.y),
    "fit_many, 10 responses": lambda d: partial(
        si.fit_many, Regressor(), d.X, np.transpose([d.response(d.X)[1] for _ in range(10)])
    ),
    "Intervals for the mean": lambda d: partial(d.model.predict_interval, d.X),
    "Intervals for new values": lambda d: partial(
        d.model.predict_interval, d.X, kind="observation"
    ),
    "A uniform band": lambda d: partial(d.model.link_interval, [-1, 0, 1], band="uniform"),
    "The summary": lambda d: partial(lambda model: str(model.summary()), d.model),
    "Saving and loading": lambda d: partial(lambda model: si.from_json(model.to_json()), d.model),
    "singleindex fit, Parquet": Data.command_line,
}

CONTAINERS: dict[str, Callable[[Data], Any]] = {
    "NumPy": lambda d: d.X,
    "NumPy, by columns": lambda d: np.asfortranarray(d.X),
    "float32": lambda d: d.X.astype(np.float32),
    "Masked, 5% gaps": lambda d: np.ma.array(d.X, mask=d.rng.random(d.X.shape) < 0.05),
    "Mapped file": Data.mapped,
    "pandas": lambda d: d.frame,
    "pandas, with text": lambda d: d.frame.assign(year=d.year.astype(str)),
    "Polars": lambda d: pl.DataFrame(d.X, d.names, orient="row"),
    "PyArrow": lambda d: pa.table(list(d.X.T.copy()), d.names),
    "xarray": lambda d: xr.DataArray(d.X, {"column": d.names}, ("row", "column")),
    "AnnData": lambda d: anndata.AnnData(d.X),
    "Dask, ten blocks": lambda d: da.from_array(d.X, (-1, d.X.shape[1] // 10), name=False),
    "Sparse, 5%": lambda d: sparse.csr_matrix(d.X * (d.rng.random(d.X.shape) < 0.05)),
    "Genotypes, int8": lambda d: d.calls,
    "PLINK file": Data.plink,
}


def _milliseconds(call: Callable[[], Any]) -> str:
    """The best of up to three runs, as many as fit in half a second."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.5:
        start = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            call()
        times.append(time.perf_counter() - start)
    return f"{1000 * min(times):,.{int(min(times) < 0.01)}f}"


def _fit_and_predict(make: Callable[[Data], Any], data: Data) -> str:
    X, model = make(data), Regressor()
    values = X.tocsc()[:, :8].toarray() if sparse.issparse(X) else data.X
    y = data.response(data.calls if X is data.calls or make is Data.plink else values)[1]
    return f"{_milliseconds(partial(model.fit, X, y))} / {_milliseconds(partial(model.predict, X))}"


def _table(title: str, cells: dict[str, Callable[[Data], str]], arguments: Namespace) -> None:
    heading(title, *(f"{n:,} × {d:,}" for n, d in SHAPES))
    with tempfile.TemporaryDirectory() as folder:
        inputs = [Data(arguments.seed, *shape, tempfile.mkdtemp(dir=folder)) for shape in SHAPES]
        for name, cell in cells.items():
            row(name, *map(cell, inputs))


def features(arguments: Namespace) -> None:
    cells = {
        name: lambda data, make=make: _milliseconds(make(data)) for name, make in FEATURES.items()
    }
    _table("Milliseconds", cells, arguments)


def containers(arguments: Namespace) -> None:
    cells = {name: partial(_fit_and_predict, make) for name, make in CONTAINERS.items()}
    _table("Milliseconds, fit / predict", cells, arguments)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        run(__doc__, {"features": features, "containers": containers})
