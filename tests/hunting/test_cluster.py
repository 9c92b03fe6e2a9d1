import json
import os
import signal
import socket
from concurrent.futures import CancelledError

import pytest
from click.testing import CliRunner

import optteach as ot
from optteach.cli import main
from optteach.dimensions import executors, recursive
from optteach.dimensions.executors import open_executor

distributed = pytest.importorskip("distributed")


def local_cluster(**options):
    """On loopback, with no dashboard. The scheduler's own HTTP port is a free one."""
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return distributed.LocalCluster(
        host="127.0.0.1", threads_per_worker=1, dashboard_address=None, scheduler_kwargs=scheduler, **options
    )


def test_a_cluster_that_loses_a_worker_gives_the_same_answer(monkeypatch):
    alone = ot.hunt("rtd > vcd", 5, workers=1)
    with local_cluster(n_workers=2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def stop_a_worker(so_far, _share):
            if so_far.none_up_to == 9 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        with open_executor(scheduler=cluster.scheduler_address) as executor:
            shared = ot.hunt("rtd > vcd", 5, executor=executor, progress=stop_a_worker, time_limit=300)
            monkeypatch.setattr(recursive, "SMALL", 0)
            warmuth = ot.load("warmuth")
            assert ot.dimension(warmuth, "rtd", executor=executor) == ot.dimension(warmuth, "rtd", workers=1)
            local = warmuth.replace(preference=lambda current, candidate: sum(map(str.__ne__, current, candidate)))
            assert ot.dimension(local, "gap", executor=executor).value == ot.dimension(local, "gap").value
        assert not victims and shared.to_dict() == alone.to_dict()

        with open_executor(scheduler=cluster.scheduler_address) as executor:
            by_sat = ot.hunt("rtd > vcd", 5, engine="sat", executor=executor)
        assert by_sat.to_dict() == ot.hunt("rtd > vcd", 5, engine="sat").to_dict()

        arguments = ["hunt", "rtd > vcd", "--examples", "4", "--json", "--scheduler", cluster.scheduler_address]
        assert json.loads(CliRunner().invoke(main, arguments).stdout) == ot.hunt("rtd > vcd", 4).to_dict()


def test_a_cluster_without_workers_keeps_the_time_limit():
    with local_cluster(n_workers=0) as cluster, open_executor(scheduler=cluster.scheduler_address) as executor:
        result = ot.hunt("rtd > vcd", 5, executor=executor, time_limit=0.2)
    assert (result.status, result.stopped, result.none_up_to) == ("bounded", "time limit", 0)


def test_tasks_that_a_cluster_drops_end_in_one_line():
    with (
        local_cluster(n_workers=0) as cluster,
        pytest.raises(ot.InputError, match="was lost"),
        open_executor(scheduler=cluster.scheduler_address),
    ):
        raise CancelledError


def test_an_address_without_a_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = CliRunner().invoke(main, ["hunt", "td > 1", "--examples", "2", "--scheduler", address])
    assert result.exit_code == 2 and "no Dask scheduler answers" in result.stderr
