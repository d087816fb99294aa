import os
import signal

import pytest
from distributed import Client, LocalCluster

from common.errors import InputError
from facesleuth import Detector, cluster
from facesleuth.scan import scan


def test_a_cluster_gives_the_same_rows_though_a_worker_is_killed(data, onnx_model, monkeypatch):
    monkeypatch.setattr(cluster, "_CHUNK", 3)
    detector, expected, rows = Detector(onnx_model), [], []
    scan([data], detector, on_result=expected.append)
    local = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with local, Client(local) as client:
        victim = min(client.run(os.getpid).values())

        def keep(row):
            rows.append(row)
            if len(rows) == 10:
                os.kill(victim, signal.SIGKILL)

        scan([data], detector, scheduler=local.scheduler_address, on_result=keep)
    assert rows == expected


def test_a_bad_address_is_named(data, detector):
    with pytest.raises(InputError, match="No Dask scheduler"):
        scan([data], detector, scheduler="nonsense://")
