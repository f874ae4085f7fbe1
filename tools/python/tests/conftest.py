"""Each test has a folder and a cache of its own, and models that it makes itself."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import drypoint

ROOT = Path(__file__).parents[3]
PLAIN = {"style": "plain", "view": "iso", "size": (240, 200)}
INK = {"view": "iso", "size": (240, 200)}
# Far beyond any test's time: it turns a hang into a failure.
PATIENCE = 600

CORNERS = np.array([[x, y, z] for x in (0, 3.0) for y in (0, 2.0) for z in (0, 1.0)])
QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)
TRIANGLES = QUADS[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
BOX = (CORNERS, TRIANGLES)


def torus(rows: int = 96, columns: int = 48) -> tuple[np.ndarray, np.ndarray]:
    """About the y axis, with radii 2 and 0.5."""
    u, v = np.meshgrid(np.arange(rows) / rows, np.arange(columns) / columns, indexing="ij")
    u, v = 2 * np.pi * u, 2 * np.pi * v
    reach = 2 + 0.5 * np.cos(v)
    vertices = np.stack([reach * np.cos(u), 0.5 * np.sin(v), reach * np.sin(u)], -1)
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = (np.roll(index, shift, (0, 1)) for shift in [(0, 0), (0, 1), (1, 1), (1, 0)])
    return vertices.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def write_obj(path: str | Path, mesh: tuple[np.ndarray, np.ndarray]) -> Path:
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in mesh[0].tolist()]
    lines += ["f " + " ".join(map(str, face)) for face in (mesh[1] + 1).tolist()]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join(lines) + "\n")
    return Path(path)


def length(drawing: drypoint.Drawing, kind: str | None = None) -> float:
    """Of a parallel view's strokes, in the model's units."""
    strokes = [stroke for stroke in drawing.strokes if kind in (None, stroke.kind)]
    pixels = sum(np.linalg.norm(np.diff(own.points, axis=0), axis=1).sum() for own in strokes)
    return float(pixels / drawing.camera.intrinsics[0, 0])


def python(script: str, **variables: str) -> str:
    """Runs a script in an interpreter of its own, and returns what it prints."""
    Path("script.py").write_text(textwrap.dedent(script))
    done = subprocess.run(
        [sys.executable, "script.py"],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def sandbox(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRYPOINT_CACHE", str(tmp_path.parent / "cache"))


@pytest.fixture
def render() -> Callable[[str], None]:
    """Runs `drypoint render` in the program that cargo builds."""
    command = [os.environ["DRYPOINT_PROGRAM"], "render"]

    def run(words: str) -> None:
        subprocess.run([*command, *words.split()], check=True, timeout=PATIENCE)

    return run
