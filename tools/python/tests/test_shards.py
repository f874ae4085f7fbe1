"""The Ray recipe, on a cluster that the tests start on this machine."""

import contextlib
import json
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
import webdataset
from conftest import BOX, PATIENCE, ROOT, torus, write_obj

import drypoint


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module", autouse=True)
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[psutil.Process]:
    home, port = tmp_path_factory.mktemp("home"), free_port()
    # Without this file in its home, Ray asks the clouds' metadata servers where it is running.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    # Ray waits only briefly for agents that choose their own ports, which fails on a busy machine.
    agents = (
        "dashboard-agent-grpc",
        "dashboard-agent-listen",
        "metrics-export",
        "runtime-env-agent",
    )
    words = ["--head", "--block", "--num-cpus=2", "--include-dashboard=false", f"--port={port}"]
    words += ["--object-store-memory=100000000", *(f"--{own}-port={free_port()}" for own in agents)]
    with pytest.MonkeyPatch.context() as patch, (home / "log").open("w") as log:
        patch.setenv("HOME", str(home))
        patch.setenv("PYTHONUNBUFFERED", "1")
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # This keeps the cluster to the loopback address, on Linux too.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_raylet_start_wait_time_s", str(PATIENCE))
        patch.setenv("RAY_worker_register_timeout_seconds", str(PATIENCE))
        head = psutil.Popen(["ray", "start", *words], stdout=log, stderr=log)
        try:
            while "Ray runtime started" not in (said := (home / "log").read_text()):
                assert head.poll() is None, said
                time.sleep(0.1)
            patch.setenv("RAY_ADDRESS", f"127.0.0.1:{port}")
            yield head
        finally:
            for process in [head, *head.children(recursive=True)] if head.poll() is None else []:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()


def start(options: dict[str, object], *words: str) -> "subprocess.Popen[str]":
    recipe = [sys.executable, str(ROOT / "docs/python/shards.py"), "models", "out"]
    command = [*recipe, "--options", json.dumps(options), "--per-shard=2", *words]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(run: "subprocess.Popen[str]", status: int = 0) -> str:
    try:
        said = run.communicate(timeout=PATIENCE)[0]
    finally:
        run.terminate()
    assert run.returncode == status, said
    return said


def test_tar_shards_skip_a_bad_model_and_a_second_run_does_only_what_is_missing() -> None:
    for name in ("a.v2.obj", "c.obj", "deep/d.obj"):
        write_obj(f"models/{name}", torus())
    Path("models/b.obj").write_text("v 0 0 0\nf 1 2 3\n")
    options = {"random_views": 2, "size": [96, 96]}
    words = ("--outputs", "png", "depth")
    assert "3 of 4 models are in 2 shards" in finish(start(options, *words))
    assert list(json.loads(Path("out/errors.json").read_text())) == ["b.obj"]

    shards = sorted(Path("out").glob("*.tar"))
    samples = list(webdataset.WebDataset(list(map(str, shards)), shardshuffle=False).decode())
    assert [own["model.txt"] for own in samples[::2]] == ["a.v2.obj", "c.obj", "deep/d.obj"]
    for sample, drawing in zip(
        samples[-2:], drypoint.draw_views("models/deep/d.obj", **options), strict=True
    ):
        assert sample["png"] == drawing.encode("png")
        assert (sample["depth.npy"] == drawing.depth).all()

    written, content = shards[0].stat().st_mtime_ns, shards[1].read_bytes()
    shards[1].unlink()
    assert "other arguments" in finish(start(options), status=1)
    finish(start(options, *words))
    assert (shards[0].stat().st_mtime_ns, shards[1].read_bytes()) == (written, content)


def worker_at(
    run: "subprocess.Popen[str]", cluster: psutil.Process, shard: int, model: int, attempt: int
) -> psutil.Process:
    """The cluster's one busy worker, once a model has been begun that many times."""
    deadline, diary = time.monotonic() + PATIENCE, Path(f"out/.{shard:06}.parquet.attempts")
    while not diary.exists() or diary.read_text().split().count(str(model)) < attempt:
        assert run.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    children = cluster.children(recursive=True)
    (worker,) = (own for own in children if own.name().startswith("ray::Worker.dra"))
    return worker


def test_a_killed_worker_loses_nothing_and_a_model_that_three_die_on_is_skipped(
    cluster: psutil.Process,
) -> None:
    # The style never ends on a model that has a border, so the worker is there to be killed.
    stall = 'layer("a"):select(is.border):select(function() while true do end end):chain():draw()'
    Path("stall.luau").write_text(f'{stall}\nlayer("b"):select(is.visible):chain():draw()')
    for name in "abcd":
        write_obj(f"models/{name}.obj", (BOX[0], BOX[1][2:]) if name in "bd" else BOX)
    options = {"style": str(Path("stall.luau").absolute()), "style_time_limit": PATIENCE}
    run = start(options, "--format=parquet", "--workers=1", "--outputs=svg")
    try:
        worker = worker_at(run, cluster, shard=0, model=1, attempt=1)
        worker.suspend()
        write_obj("models/b.obj", BOX)
        worker.kill()
        for attempt in (1, 2, 3):
            worker_at(run, cluster, shard=1, model=3, attempt=attempt).kill()
    except BaseException:
        run.terminate()
        raise
    assert "skipped d.obj: 3 workers died" in finish(run)
    table = pq.read_table(sorted(Path("out").glob("*.parquet")))
    assert table["model.txt"].to_pylist() == ["a.obj", "b.obj", "c.obj"]
    assert table["svg"][1].as_py() == drypoint.draw("models/b.obj", **options).encode("svg")
    assert not list(Path("out").glob(".*.parquet." + "?" * 32))
