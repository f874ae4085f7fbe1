"""Draws a folder of models into WebDataset or Parquet shards, on a Ray cluster or on one machine.

    python shards.py models/ data/ --options '{"random_views": 12, "size": [512, 512]}'

Every node must see both folders at the same paths. A shard appears whole or not at all, and the
same command takes up an interrupted run. The models that were skipped are listed in errors.json.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import uuid
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import ray

import drypoint

# A model that was being drawn this many times when a worker died is taken for the cause.
MOST_DEATHS = 3
FILES = ("png", "svg", "pdf", "dxf", "json")
ARRAYS = ("depth", "normals", "ids")

Sample = dict[str, Any]


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Gives a draft to write, and then renames it."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with whole(path) as draft:
        draft.write_text(json.dumps(value, indent=1))


def write_tar(path: Path, models: Iterable[list[Sample]], columns: list[str]) -> None:
    with tarfile.open(path, "w") as archive:
        for sample in (sample for samples in models for sample in samples):
            for column in columns:
                member = tarfile.TarInfo(f"{sample['key']}.{column}")
                member.size = len(sample[column])
                archive.addfile(member, io.BytesIO(sample[column]))


def write_parquet(path: Path, models: Iterable[list[Sample]], columns: list[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    fields = [(name, pa.string() if name.endswith(".txt") else pa.binary()) for name in columns]
    schema = pa.schema([("key", pa.string()), *fields])
    with pq.ParquetWriter(path, schema) as writer:
        for samples in models:
            writer.write_table(pa.Table.from_pylist(samples, schema))


def content(drawing: drypoint.Drawing, output: Any) -> bytes:
    if output in FILES:
        return drawing.encode(output)
    file = io.BytesIO()
    np.save(file, getattr(drawing, output))
    return file.getvalue()


def own_gpu() -> str | None:
    """The UUID of the GPU that Ray gave this worker. Vulkan ignores CUDA_VISIBLE_DEVICES."""
    for gpu in ray.get_gpu_ids():
        query = ["nvidia-smi", f"--id={gpu}", "--query-gpu=uuid", "--format=csv,noheader"]
        return subprocess.check_output(query, text=True).strip()
    return None


class Worker:
    """One process, with one Vulkan device for all its drawings."""

    def __init__(self, job: dict[str, Any], out: Path, cpus: int) -> None:
        os.environ.update(RAYON_NUM_THREADS=str(cpus), LP_NUM_THREADS=str(cpus))
        self.job, self.out = job, out
        self.options: Any = {"device": own_gpu(), **job["options"]}
        self.columns = {f"{own}.npy" if own in ARRAYS else own: own for own in job["outputs"]}
        # Each model is drawn once.
        drypoint.use_cache(False)

    def check_device(self) -> None:
        """Raises if the fault is the machine's, for which no model should be skipped."""
        options = {name: self.options.get(name) for name in ("device", "style", "lines")}
        with warnings.catch_warnings(action="ignore"):
            drypoint.draw("sample:bracket", size=(64, 64), **options)

    def samples(self, number: int, name: str) -> list[Sample]:
        drawings = drypoint.draw_views(Path(self.job["folder"], name), **self.options)
        return [
            {
                # WebDataset cuts a name at its first dot, so a file's name cannot be the key.
                "key": f"{number:08}-{view:04}",
                "model.txt": name.encode(errors="backslashreplace"),
                "camera.json": drawing.camera.json,
                **{column: content(drawing, own) for column, own in self.columns.items()},
            }
            for view, drawing in enumerate(drawings)
        ]

    def draw(self, shard: str, models: list[tuple[int, str]]) -> str:
        path, diary = self.out / shard, self.out / f".{shard}.attempts"
        if path.exists():
            return shard
        for draft in self.out.glob(f".{shard}.{'?' * 32}"):
            draft.unlink(missing_ok=True)
        # A line for each model that was begun, and another with a minus for each that was ended.
        lines = Counter(diary.read_text().split() if diary.exists() else [])
        errors: dict[str, str] = {}

        def drawn() -> Iterator[list[Sample]]:
            for number, name in models:
                if lines[f"{number}"] - lines[f"-{number}"] >= MOST_DEATHS:
                    errors[name] = f"{MOST_DEATHS} workers died while drawing it"
                    continue
                print(number, file=notes, flush=True)
                try:
                    yield self.samples(number, name)
                except drypoint.Error as error:
                    if isinstance(error, drypoint.DeviceError):
                        self.check_device()
                    errors[name] = str(error)
                finally:
                    print(f"-{number}", file=notes, flush=True)

        write = write_tar if path.suffix == ".tar" else write_parquet
        with diary.open("a") as notes, whole(path) as draft:
            write(draft, drawn(), ["model.txt", "camera.json", *self.columns])
            write_json(self.out / f".{shard}.errors", errors)
        diary.unlink(missing_ok=True)
        return shard


def plan(out: Path, job: dict[str, Any]) -> list[str]:
    """The models, as the first run listed them, so that each stays in its shard."""
    path = out / "plan.json"
    if not path.exists():
        found = drypoint.find_models(job["folder"])
        if not found:
            sys.exit(f"there is no model in {job['folder']}")
        out.mkdir(parents=True, exist_ok=True)
        write_json(path, {**job, "models": [str(own.relative_to(job["folder"])) for own in found]})
    stored = json.loads(path.read_text())
    models: list[str] = stored.pop("models")
    if stored != job:
        sys.exit(f"{out} was begun with other arguments, which {path} lists")
    return models


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--options", type=json.loads, default={}, help="keywords, as JSON")
    parser.add_argument("--outputs", nargs="+", choices=FILES + ARRAYS, default=["png"])
    parser.add_argument("--format", choices=("tar", "parquet"), default="tar")
    parser.add_argument("--per-shard", type=int, default=100, help="models in a shard")
    parser.add_argument("--cpus", type=int, default=1, help="cores for each worker")
    parser.add_argument("--gpus", type=float, default=0, help="1, or the share of one GPU")
    parser.add_argument("--workers", type=int, help="by default, as many as the cluster holds")
    given = parser.parse_args()
    if min(given.per_shard, given.cpus) < 1 or (given.workers is not None and given.workers < 1):
        parser.error("--per-shard, --cpus and --workers must be at least 1")
    try:
        drypoint.Settings(**given.options)
    except (drypoint.Error, TypeError) as error:
        parser.error(str(error))
    return given


def main() -> None:
    given = arguments()
    out, size = given.out.absolute(), given.per_shard
    job = {name: vars(given)[name] for name in ("options", "outputs", "format", "per_shard")}
    job["folder"] = str(given.models.absolute())
    models = list(enumerate(plan(out, job)))
    starts = range(0, len(models), size)
    shards = {f"{at // size:06}.{given.format}": models[at : at + size] for at in starts}
    waiting = [shard for shard in shards if not (out / shard).exists()]

    if waiting:
        # It joins the cluster in RAY_ADDRESS, or starts one on this machine.
        ray.init(include_dashboard=False)
        have, need = ray.cluster_resources(), {"CPU": given.cpus, "GPU": given.gpus}
        room = min(int(have.get(name, 0) / amount) for name, amount in need.items() if amount)
        if not (count := given.workers or room):
            sys.exit(f"the cluster has no room for a worker that needs {need}")
        # Ray starts a dead worker again, on another node if need be, and gives it its shard again.
        remote = ray.remote(
            num_cpus=given.cpus,
            num_gpus=given.gpus,
            max_restarts=-1,
            max_task_retries=MOST_DEATHS * (size + 1),
        )(Worker)
        pool = ray.util.ActorPool([remote.remote(job, out, given.cpus) for _ in waiting[:count]])
        for shard in pool.map_unordered(lambda own, it: own.draw.remote(it, shards[it]), waiting):
            print(f"wrote {shard}", flush=True)

    errors: dict[str, str] = {}
    for shard in shards:
        errors |= json.loads((out / f".{shard}.errors").read_text())
    write_json(out / "errors.json", errors)
    for name, cause in errors.items():
        print(f"skipped {name}: {cause}", file=sys.stderr)
    print(f"{len(models) - len(errors)} of {len(models)} models are in {len(shards)} shards")


if __name__ == "__main__":
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    main()
