"""Times the Python package beside the Rust library and beside build123d.

    python benches/speed/python.py calls [MODEL...]
    python benches/speed/python.py cad FOLDER
    python benches/speed/python.py rate FOLDER

Times are CPU seconds of all threads, and the least of several rounds.
"""

import json
import multiprocessing
import os
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import drypoint

ROUNDS = 2
# A call is compared to a few percent, so it gets more rounds, with the two sides taking turns.
CALL_ROUNDS = 5
VIEWS = 48
FEW_VIEWS = 12
# build123d takes minutes on some parts, and a median does not need to know how many.
MOST_RATIO = 10


def once(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def least(work: Callable[[], object]) -> float:
    return min(once(work) for _ in range(ROUNDS))


def at_most(limit: float, work: Callable[[], object]) -> float:
    """As `least`, but a round is ended after `limit` seconds, which are then the answer."""

    def limited() -> None:
        signal.setitimer(signal.ITIMER_PROF, limit)
        work()

    def measure() -> None:
        seconds.value = least(limited)

    context = multiprocessing.get_context("fork")
    seconds = context.Value("d", limit)
    child = context.Process(target=measure)
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGPROF)
    return seconds.value


def built(bench: str) -> str:
    command = ["cargo", "build", "--release", "--bench", bench, "--message-format", "json"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    messages = (json.loads(line) for line in lines)
    return next(own["executable"] for own in messages if own.get("target", {}).get("name") == bench)


def calls(*models: str) -> None:
    """A call for each view of a kept model, against the Rust library saving the same views.

    The Rust side (calls.rs) has its options and cameras ready, so its time is the least that a
    caller could have. Its start and its loading are taken off by timing two numbers of views.
    """
    executable = os.environ.get("DRYPOINT_CALLS") or built("calls")

    def program(model: str, style: str, end: str, views: int) -> float:
        for file in Path(folder).iterdir():
            file.unlink()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([executable, model, style, str(views), folder, end], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def turn(model: drypoint.Model, style: str, end: str) -> None:
        for view in range(VIEWS):
            drawing = model.draw(style=style, size=(600, 600), view=[(360 * view / VIEWS, 20)])
            drawing.save(f"{folder}/new-{time.monotonic_ns()}.{end}")

    for name in models or ("sample:bracket", "sample:countershaft", "sample:snail"):
        for style, end in (("plain", "svg"), ("technical", "svg"), ("ink", "png")):
            with tempfile.TemporaryDirectory() as folder:
                work = partial(turn, drypoint.Model(name), style, end)
                batch = partial(program, name, style, end)
                rounds = [
                    (once(work), batch(FEW_VIEWS), batch(FEW_VIEWS + VIEWS))
                    for _ in range(CALL_ROUNDS)
                ]
                batch(VIEWS)
                same = drypoint.draw(name, style=style, size=(600, 600), view=[(0, 20)]).encode(end)
                assert same == Path(folder, f"0.{end}").read_bytes()
            ours, few, many = (min(own) / VIEWS for own in zip(*rounds, strict=True))
            rust = many - few
            print(f"{name} {style}: {ours * 1e3:.2f} ms, Rust {rust * 1e3:.2f}: {ours / rust:.2f}")


def cad(folder: str) -> None:
    """From a shape in memory to an SVG of its visible lines, with no cache."""
    import build123d as bd

    def ours(shape: Any) -> None:
        drypoint.draw(shape, style="plain", view="iso", tangent_edges=True).encode("svg")

    def project(shape: Any, centre: Any, reach: float) -> None:
        shape.project_to_viewport(centre + bd.Vector(1, -1, 1) * reach, look_at=centre)

    drypoint.use_cache(False)
    ratios = []
    for path in sorted(Path(folder).glob("*.step")):
        shape = bd.import_step(path)
        box = shape.bounding_box(optimal=False)
        own = least(partial(ours, shape))
        # Theirs does not include writing an SVG.
        theirs = at_most(MOST_RATIO * own, partial(project, shape, box.center(), 10 * box.diagonal))
        ratios.append(theirs / own)
        print(f"{path.stem}: {own:.3f} s, build123d {theirs:.3f} s: {ratios[-1]:.1f}", flush=True)
    print(f"median: {statistics.median(ratios):.1f} times as fast")


def rate(folder: str) -> None:
    """What a worker of docs/python/shards.py spends on a model: 12 PNGs, with no cache."""
    drypoint.use_cache(False)
    for style in ("plain", "ink"):
        drypoint.draw("sample:bracket", style=style)
        models, size, start = drypoint.find_models(folder), 0, time.process_time()
        for model in models:
            views = drypoint.draw_views(model, style=style, random_views=12, size=(512, 512))
            size += sum(len(drawing.encode("png")) for drawing in views)
        seconds = (time.process_time() - start) / len(models)
        print(f"{style}: {seconds:.2f} s and {size / len(models) / 1e3:.0f} kB a model", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", drypoint.DrawingWarning)
    {"calls": calls, "cad": cad, "rate": rate}[sys.argv[1]](*sys.argv[2:])
