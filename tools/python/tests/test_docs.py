import re
from pathlib import Path

import nbclient
import nbformat
from conftest import PATIENCE, ROOT


def test_the_guide_runs() -> None:
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    exec("\n".join(blocks), {})
    for name in ("part.svg", "pivot.png", "plate.pdf", "gear.png", "turn/002.svg"):
        assert Path(name).stat().st_size > 200


def test_the_notebook_runs_and_shows_its_drawings() -> None:
    notebook = nbformat.read(ROOT / "docs/python/tour.ipynb", 4)
    nbclient.execute(notebook, timeout=PATIENCE)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [kind for output in outputs for kind in output.get("data", {}) if "image" in kind]
    assert shown == ["image/svg+xml", "image/png", "image/svg+xml"]
