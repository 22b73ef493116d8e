import sys

import numpy as np
import pytest
from distributed import LocalCluster

from mlfound_utils.sweeps import sweep


def test_a_dask_cluster_gives_the_results_of_the_local_cores_and_of_a_loop():
    def experiment(size, rng):
        return np.linalg.eigvalsh(np.cov(rng.normal(size=(size, 300))))

    sizes = [40, 200, 40]
    children = map(np.random.default_rng, np.random.SeedSequence(7).spawn(3))
    local = np.hstack(sweep(experiment, sizes, seed=7))
    np.testing.assert_allclose(local, np.hstack(list(map(experiment, sizes, children))))
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = sweep(experiment, sizes, seed=7, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    np.testing.assert_array_equal(np.hstack(remote), local)


def test_a_scheduler_with_no_worker_is_an_error_and_no_endless_wait():
    cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with cluster, pytest.raises(ValueError, match="has no worker"):
        sweep(max, [1], seed=0, scheduler=cluster.scheduler_address)


def test_a_malformed_address_and_a_missing_dask_are_named(monkeypatch):
    with pytest.raises(ValueError, match="scheduler 'nonsense://'"):
        sweep(max, [1], seed=0, scheduler="nonsense://")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match="dask extra"):
        sweep(max, [1], seed=0, scheduler="nonsense://")
