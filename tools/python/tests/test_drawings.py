import copy
import io
import json
import pickle
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import BOX, CORNERS, INK, PLAIN, length, torus, write_obj
from PIL import Image

import drypoint

FORMATS = ("png", "svg", "pdf", "dxf", "json")
SAME = [
    ("--style plain --view iso --size 240x200", PLAIN),
    ("--size 240x200 --eye 300,-400,300", {"size": (240, 200), "eye": np.array([300, -400, 300])}),
    (
        "--style brush --set size=20 --seed 3 --size 240x200 --view -30:20",
        {"style": "brush", "set": {"size": 20}, "seed": 3, "size": "240x200", "view": [(-30, 20)]},
    ),
    (
        "--style charcoal --size 240x200 --only gear,bed",
        {"style": "charcoal", "size": (240, 200), "only": ["gear", "bed"]},
    ),
    (
        "--style technical --page a6 --dpi 60 --view front,top --sheet first-angle --fill",
        {"style": "technical", "page": "a6", "dpi": 60, "view": "front,top", "fill": True}
        | {"sheet": "first-angle"},
    ),
    (
        "--style plain --plot --page 80x60 --dpi 50 --pen 0.5,0.25 --section y --crease-angle 50",
        {"style": "plain", "plot": True, "page": (80, 60), "dpi": 50, "pen": [0.5, 0.25]}
        | {"section": "y", "crease_angle": np.float32(50)},
    ),
]


@pytest.fixture(scope="module")
def kept(tmp_path_factory: pytest.TempPathFactory) -> drypoint.Model:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRYPOINT_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
        return drypoint.Model("sample:countershaft")


@pytest.mark.parametrize(("words", "options"), SAME)
def test_files_are_the_programs_from_a_kept_model_and_from_a_pickle(
    render: Callable[[str], None], kept: drypoint.Model, words: str, options: dict[str, Any]
) -> None:
    render(f"sample:countershaft {words} " + " ".join(f"-o program.{end}" for end in FORMATS))
    drawing = kept.draw(**options)
    restored = pickle.loads(pickle.dumps(drawing))
    for end in FORMATS:
        drawing.save(f"new/python.{end}")
        expected = Path(f"program.{end}").read_bytes()
        assert Path(f"new/python.{end}").read_bytes() == expected, end
        assert restored.encode(end) == expected, end
    assert np.array_equal(drawing.image, Image.open("program.png").convert("RGBA"))


def test_arrays_and_images_are_the_programs(render: Callable[[str], None]) -> None:
    write_obj("ring.obj", torus())
    outputs = "--depth {view}d.npy --normals {view}n.npy --ids {view}i.npy -o {view}.png"
    render(f"ring.obj --random-views 2 --size 240x200 {outputs} --camera-out {{view}}.json")
    ring = drypoint.Mesh(*torus(), name="ring")
    drawings = list(drypoint.draw_views(ring, random_views=2, size=(240, 200)))
    assert len(drawings) == 2
    for drawing in drawings:
        assert drawing.encode("png") == Path(f"{drawing.name}.png").read_bytes()
        assert drawing.camera.json == Path(f"{drawing.name}.json").read_bytes()
        for own, letter in ((drawing.depth, "d"), (drawing.normals, "n"), (drawing.ids, "i")):
            expected = np.load(f"{drawing.name}{letter}.npy")
            assert own.dtype == expected.dtype and np.array_equal(own, expected)


def test_a_shown_buffer_is_the_programs_and_has_no_vector_file(
    render: Callable[[str], None],
) -> None:
    for show in ("shaded", "depth"):
        render(f"sample:bracket --view iso --size 240x200 --show {show} -o shown.png")
        drawing = copy.deepcopy(drypoint.draw("sample:bracket", show=show, **INK))
        assert drawing.encode("png") == Path("shown.png").read_bytes()
    with pytest.raises(drypoint.OptionError, match="write it as PNG"):
        drawing.encode("svg")


def test_the_wheels_command_is_the_program(render: Callable[[str], None]) -> None:
    words = "sample:bracket --style plain --size 240x200 -o"
    render(f"{words} program.svg")
    subprocess.run(["drypoint", "render", *words.split(), "wheel.svg"], check=True)
    assert Path("wheel.svg").read_bytes() == Path("program.svg").read_bytes()
    for words, status in (("render nothing.stl -o a.svg", 1), ("render", 2), ("view --help", 0)):
        assert subprocess.run(["drypoint", *words.split()]).returncode == status


def test_strokes_are_those_of_the_json_file_and_share_one_array() -> None:
    drawing = drypoint.draw("sample:countershaft", hidden="dashed", **INK)
    expected = json.loads(drawing.encode("json"))["strokes"]
    for stroke, record in zip(drawing.strokes, expected, strict=True):
        assert (stroke.kind, stroke.layer) == (record["kind"], record["layer"])
        assert stroke.part == record.get("part")
        assert np.allclose(stroke.points, record["points"], atol=0.006)
        assert np.allclose(stroke.widths, record["widths"], atol=0.006)
    last = drawing.strokes[-1]
    assert np.shares_memory(last.points, drawing.strokes.points)
    assert drawing.strokes.kinds.tolist() == [record["kind"] for record in expected]
    with pytest.raises(ValueError, match="read-only"):
        last.points[0] = 0


def test_a_box_shows_nine_edges_where_its_camera_says() -> None:
    drawing = drypoint.draw(BOX, **PLAIN)
    assert length(drawing) == pytest.approx(3 * (3 + 2 + 1) * (2 / 3) ** 0.5, rel=1e-3)
    for drawing in (drypoint.draw(BOX, **PLAIN), drypoint.draw(BOX, fov=40, **PLAIN)):
        gaps = drawing.camera.project(CORNERS)[:, None] - drawing.strokes.points
        assert (np.linalg.norm(gaps, axis=2).min(axis=1) < 0.05).sum() == 7


def test_an_empty_drawing_warns_and_still_converts() -> None:
    with pytest.warns(drypoint.DrawingWarning, match="empty") as caught:
        drawing = drypoint.draw(BOX, style="plain", eye=(9, 9, 9), target=(20, 20, 21))
    assert caught[0].filename == __file__
    assert drawing.strokes.points.shape == (0, 2) and list(drawing.strokes) == []
    assert drawing.to_shapely().is_empty and drawing.to_vpype().is_empty()


def test_shapely_and_vpype_have_the_true_lengths() -> None:
    drawing = drypoint.draw(BOX, style="plain", view="front", scale=(10, 1), page="a6")
    assert drawing.to_shapely().length * drawing.pixel_mm == pytest.approx(100, rel=1e-4)
    document = drawing.to_vpype()
    assert document.length() * 25.4 / 96 == pytest.approx(100, rel=1e-4)
    assert np.multiply(document.page_size, 25.4 / 96) == pytest.approx((105, 148))


def test_a_notebook_gets_svg_unless_the_style_needs_pixels() -> None:
    assert "<svg" in drypoint.draw(BOX, **PLAIN)._repr_mimebundle_()["image/svg+xml"]
    shown = drypoint.draw(BOX, style="charcoal", **INK)._repr_mimebundle_()
    assert Image.open(io.BytesIO(shown["image/png"])).size == (240, 200)


def test_a_pickle_has_the_images_that_were_read() -> None:
    drawing = drypoint.draw(BOX, **PLAIN)
    depth = drawing.depth
    restored = pickle.loads(pickle.dumps(drawing))
    assert np.array_equal(restored.depth, depth) and depth.any()
    with pytest.raises(drypoint.Error, match=r"read \.ids before pickling"):
        _ = restored.ids


def test_no_input_is_replaced_even_from_another_folder(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("cameras.json").write_text('{"eye": [9, 8, 7]}')
    drawing = drypoint.draw(BOX, style="plain", cameras=Path("cameras.json"))
    Path("below").mkdir()
    monkeypatch.chdir("below")
    with pytest.raises(drypoint.OptionError, match="is an input"):
        drawing.save("../cameras.json")
    with pytest.raises(drypoint.OptionError, match="must end in"):
        drawing.save("a.jpg")
    with pytest.raises(OSError, match="folder cannot be made"):
        drawing.save("../cameras.json/a.svg")
