"""Blocks on a real Dask cluster of several processes, on loopback."""

import logging
import os
import signal
import socket
from contextlib import contextmanager

import numpy as np
import pytest
from distributed import Client, LocalCluster

import geo_regress as gr
from tests.support import close, run, run_json, scattered

CANDIDATES = [f"x{number}" for number in range(16)]
JOBS = {
    "search": ("y ~ a + b + " + " + ".join(CANDIDATES), lambda found: found.models["adj_r2"]),
    "gwr": ("y ~ a + b", lambda fit: fit.features.select_dtypes(float)),
    "mgwr": ("y ~ a + b", lambda fit: fit.features.select_dtypes(float)),
}


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=3, threads_per_worker=1, **settings) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def layer():
    made = scattered(400)
    made[CANDIDATES] = np.random.default_rng(2).normal(size=(len(made), len(CANDIDATES)))
    return made.assign(y=made["y"] + made["a"] * np.sin(made.geometry.x / 2000))


def tasks_run(client):
    return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


@contextmanager
def killing_a_worker_mid_run(client):
    """The victim is one that holds results or tasks, once the first block is in."""
    killed = []

    def kill(step):
        if step.share is not None and step.share < 1 and not killed:
            busy = {worker for worker, keys in client.processing().items() if keys}
            busy |= {worker for worker, keys in client.has_what().items() if keys}
            killed.extend(client.run(os.getpid, workers=[min(busy)]).values())
            os.kill(killed[0], signal.SIGKILL)

    with gr.listening(kill):
        yield killed


@pytest.mark.parametrize("name", JOBS)
def test_the_answers_are_the_same_though_a_worker_is_killed(name, layer, client):
    (formula, answer), before = JOBS[name], tasks_run(client)
    client.wait_for_workers(3)
    with killing_a_worker_mid_run(client) as killed:
        there = getattr(gr, name)(layer, formula, scheduler=client)
    assert killed
    assert tasks_run(client) > before + 1
    close(answer(there), answer(getattr(gr, name)(layer, formula)), 1e-12)
    assert "scheduler" not in there.options


def test_an_address_from_the_shell(layer, client, tmp_path):
    layer.to_file(path := tmp_path / "a.gpkg")
    arguments, before = ["search", path, "y ~ a + b + x0 + x1"], tasks_run(client)
    assert run_json(*arguments, "--scheduler", client.scheduler.address) == run_json(*arguments)
    assert tasks_run(client) > before


@pytest.mark.parametrize("name", JOBS)
def test_an_unreachable_scheduler_is_one_clear_error(name, layer, tmp_path, monkeypatch):
    monkeypatch.setattr("geo_regress.parallel.CONNECT_SECONDS", 0.3)
    layer.to_file(path := tmp_path / "a.gpkg")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        done = run(name, path, "y ~ a + b", "--scheduler", f"127.0.0.1:{silent.getsockname()[1]}")
    assert (done.exit_code, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: No Dask scheduler answers at 127.0.0.1:")
