"""The Ray recipe, on a cluster that each run starts on this machine."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import webdataset
from conftest import BOX, PATIENCE, ROOT, torus, write_obj

import drypoint


def start(options: dict[str, object], *words: str) -> "subprocess.Popen[str]":
    recipe = [sys.executable, str(ROOT / "docs/python/shards.py"), "models", "out"]
    # Without this file in its home, Ray asks the clouds' metadata servers where it is running.
    Path("ray_bootstrap_config.yaml").write_text("{}")
    # The cluster keeps to the loopback address, and a local one is started whatever else runs.
    local = {"RAY_ADDRESS": "local", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    local["HOME"] = str(Path.cwd())
    # On a busy machine, Ray would give up on its own processes as they start.
    for name in ("raylet_start_wait_time_s", "worker_register_timeout_seconds"):
        local[f"RAY_{name}"] = str(PATIENCE)
    local["RAY_agent_register_timeout_ms"] = str(1000 * PATIENCE)
    return subprocess.Popen(
        [*recipe, "--options", json.dumps(options), "--per-shard=2", *words],
        env={**os.environ, **local, "RAY_USAGE_STATS_ENABLED": "0"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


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


def worker_at(run: "subprocess.Popen[str]", shard: int, model: int, attempt: int) -> psutil.Process:
    """This run's one worker, once a model has been begun that many times."""
    deadline, diary = time.monotonic() + PATIENCE, Path(f"out/.{shard:06}.parquet.attempts")
    while not diary.exists() or diary.read_text().split().count(str(model)) < attempt:
        assert run.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    children = psutil.Process(run.pid).children(recursive=True)
    (worker,) = (own for own in children if own.name().startswith("ray::Worker"))
    return worker


def test_a_killed_worker_loses_nothing_and_a_model_that_three_die_on_is_skipped() -> None:
    # The style never ends on a model that has a border, so the worker is there to be killed.
    stall = 'layer("a"):select(is.border):select(function() while true do end end):chain():draw()'
    Path("stall.luau").write_text(f'{stall}\nlayer("b"):select(is.visible):chain():draw()')
    for name in "abcd":
        write_obj(f"models/{name}.obj", (BOX[0], BOX[1][2:]) if name in "bd" else BOX)
    options = {"style": str(Path("stall.luau").absolute()), "style_time_limit": PATIENCE}
    run = start(options, "--format=parquet", "--workers=1", "--outputs=svg")
    try:
        worker = worker_at(run, shard=0, model=1, attempt=1)
        worker.suspend()
        write_obj("models/b.obj", BOX)
        worker.kill()
        for attempt in (1, 2, 3):
            worker_at(run, shard=1, model=3, attempt=attempt).kill()
    except BaseException:
        run.terminate()
        raise
    assert "skipped d.obj: 3 workers died" in finish(run)
    table = pq.read_table(sorted(Path("out").glob("*.parquet")))
    assert table["model.txt"].to_pylist() == ["a.obj", "b.obj", "c.obj"]
    assert table["svg"][1].as_py() == drypoint.draw("models/b.obj", **options).encode("svg")
    assert not list(Path("out").glob(".*.parquet." + "?" * 32))
