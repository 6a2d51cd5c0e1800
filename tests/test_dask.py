import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_allclose, assert_array_equal

from singleindex import (
    ForwardScreen,
    HermiteFeatures,
    HermiteSieveRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    penalized_path,
)
from singleindex._columns.dask_blocks import DaskBlocks
from singleindex.datasets import make_single_index


@pytest.fixture(scope="module")
def data():
    return make_single_index(300, 600, 4, link="square")[:2]


@pytest.mark.parametrize("chunks", [(300, 600), (300, 77), (64, 250), (300, (1, 0, 599))])
@pytest.mark.parametrize(
    "model",
    [
        SingleIndexRegressor(controls=[100]),
        HermiteSieveRegressor(),
        ForwardScreen(),
        ForwardScreen("tensor"),
    ],
    ids=repr,
)
def test_chunks_do_not_matter(data, model, chunks):
    X, y = data
    weights = np.arange(300) % 7
    array = da.from_array(X, chunks)
    if isinstance(model, ForwardScreen):
        expected = model.fit(X, y, weights).scores_, model.transform(X)
        assert_allclose(model.fit(array, y, weights).scores_, expected[0], rtol=1e-12)
        assert_array_equal(model.transform(array).compute(), expected[1])
    else:
        expected = model.fit(X, y, weights).to_json(), model.predict(X)
        assert model.fit(array, da.from_array(y), weights).to_json() == expected[0]
        assert_array_equal(model.predict(array), expected[1])


@pytest.mark.parametrize("groups", [None, np.arange(300) // 2])
def test_skewed_noise_runs_every_proposer_alike(data, monkeypatch, groups):
    X, y = data[0], np.random.default_rng(0).lognormal(size=300)
    scan, asked = DaskBlocks.scan, []

    def noting(blocks, queries):
        asked.extend(queries)
        return scan(blocks, queries)

    monkeypatch.setattr(DaskBlocks, "scan", noting)
    expected = SingleIndexRegressor().fit(X, y, groups=groups).to_json()
    array = da.from_array(X, (300, 250))
    assert SingleIndexRegressor().fit(array, y, groups=groups).to_json() == expected
    assert {"BinQuery", "SketchQuery"} <= {type(query).__name__ for query in asked}
    # The wide beams ask for the steps of many sets at once.
    assert max(query.vectors.shape[1] for query in asked if hasattr(query, "vectors")) >= 64


@pytest.mark.parametrize(
    "fit",
    [
        SingleIndexRegressorCV().fit,
        SingleIndexClassifier(cv=3).fit,
        HermiteFeatures().fit,
        penalized_path,
    ],
)
def test_others_refuse_without_loading(fit):
    def fail(block):
        raise AssertionError("the array was loaded")

    array = da.zeros((50, 20)).map_blocks(fail, dtype=float, meta=np.empty((0, 0)))
    with pytest.raises(TypeError, match="does not take a Dask array"):
        fit(array, np.arange(50) % 2)


@pytest.mark.parametrize("kind", [SingleIndexRegressor, HermiteSieveRegressor])
def test_a_cluster_that_loses_a_worker_mid_fit(data, monkeypatch, kind):
    X, y = data
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        array = da.from_array(X, (300, 100)).map_blocks(np.copy).persist()
        wait(array)
        scan, workers = DaskBlocks.scan, []

        def scan_then_stop_a_worker(blocks, queries):
            rankings = scan(blocks, queries)
            workers.append(len(client.nthreads()))
            if len(workers) == 2:
                # Closing a worker, unlike retiring it, loses what it holds.
                cluster.sync(next(iter(cluster.workers.values())).close)
            return rankings

        monkeypatch.setattr(DaskBlocks, "scan", scan_then_stop_a_worker)
        assert kind().fit(array, y).to_json() == kind().fit(X, y).to_json()
    assert (workers[0], workers[-1]) == (2, 1)
