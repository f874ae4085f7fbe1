import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import BOX, CORNERS, INK, PLAIN, QUADS, TRIANGLES, length, torus, write_obj

import drypoint
from drypoint import Mesh


def svg(model: Any, **options: Any) -> bytes:
    return drypoint.draw(model, **PLAIN | options).encode("svg")


def changed(array: np.ndarray, value: float) -> np.ndarray:
    array = array.copy()
    array[5, 1] = value
    return array


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ((CORNERS[:, :2], TRIANGLES), r"shape \(N, 3\), not \(8, 2\)"),
        ((CORNERS.ravel(), TRIANGLES), "shape"),
        ((CORNERS, TRIANGLES.ravel()), "shape"),
        ((CORNERS, TRIANGLES.astype(float)), "faces must be integers"),
        ((CORNERS.astype(complex), TRIANGLES), "real numbers"),
        ((CORNERS.astype(str), TRIANGLES), "real numbers"),
        ((CORNERS, [[0, 1, 2], [0, 1, 2, 3]]), "rows of one length"),
        ((changed(CORNERS, np.nan), TRIANGLES), "finite, but row 5"),
        ((changed(CORNERS, np.inf), TRIANGLES), "finite, but row 5"),
        ((CORNERS, changed(TRIANGLES, 8)), "row 5 of faces .* out of range"),
        ((CORNERS, changed(TRIANGLES, -1)), "out of range"),
        ((CORNERS, changed(TRIANGLES, 2**32)), "out of range"),
        ((CORNERS, []), "no triangles"),
        (([], []), "no triangles"),
        ([], "empty"),
        (Mesh(*BOX, name="lid", normals=CORNERS[:3]), "lid: it has 8 positions, but 3 normals"),
        (Mesh(*BOX, color=(2.0, 0.0, 0.0)), "floats from 0 to 1"),
        (Mesh(*BOX, transform=np.ones((4, 4))), "0 0 0 1"),
        (Mesh(*BOX, transform=np.eye(3)), "4 x 4"),
        ("missing.stl", "missing.stl"),
    ],
)
def test_bad_models_raise(model: Any, message: str) -> None:
    for call in (drypoint.Model, svg):
        with pytest.raises(drypoint.ModelError, match=message):
            call(model)


@pytest.mark.parametrize("model", [None, 3, CORNERS, {"a": BOX}, (CORNERS,), b"box.stl"])
def test_other_things_are_no_model(model: Any) -> None:
    with pytest.raises(TypeError, match="not a model"):
        svg(model)


def test_any_layout_of_the_arrays_draws_the_same() -> None:
    wide = np.repeat(CORNERS, 2, axis=1)
    for vertices in (CORNERS.tolist(), np.asfortranarray(CORNERS), wide[:, ::2]):
        assert svg((vertices, TRIANGLES.tolist())) == svg(BOX)
    for real, whole in (("f2", "u1"), (">f8", ">i4"), ("i4", "u8")):
        assert svg([CORNERS.astype(real), TRIANGLES.astype(whole)]) == svg(BOX)


def test_polygons_draw_as_a_files_do() -> None:
    warped = changed(CORNERS, 1.4)
    assert svg(Mesh(warped, QUADS, name="box")) == svg(write_obj("box.obj", (warped, QUADS)))


def test_meshes_have_names_colours_instances_and_lines() -> None:
    places = np.stack([np.eye(4)] * 2)
    places[1, :3, 3] = (0, 5, 0)
    wire = Mesh([[5, 0, 0], [5, 4, 0]], [], lines=[[0, 1]], name="wire")
    model = drypoint.Model([Mesh(*BOX, name="box", color=(255, 128, 0), transform=places), wire])
    assert len(model.parts) == 3 and model.bounds.tolist() == [[0, 0, 0], [5, 7, 1]]
    drawing = model.draw(style="plain", view="front", fill=True, lines="contour,crease,wire")
    assert length(drawing, "wire") == pytest.approx(4, rel=1e-3)
    assert [own.color for own in drawing.regions] == [pytest.approx((1, 128 / 255, 0, 1))] * 2


def test_a_model_outlives_its_arrays_and_its_file() -> None:
    vertices = CORNERS.copy()
    models = [drypoint.Model((vertices, TRIANGLES)), drypoint.Model(write_obj("box.obj", BOX))]
    expected = [svg(model) for model in models]
    restored = [pickle.loads(pickle.dumps(model)) for model in models]
    vertices[0] = -7
    Path("box.obj").unlink()
    assert [svg(model) for model in models + restored] == expected * 2
    assert svg(models[0], crease_angle=60) == svg(BOX, crease_angle=60)


def test_a_kept_model_is_not_taken_for_another_moments() -> None:
    with pytest.raises(drypoint.ModelError, match="no animation"):
        drypoint.Model(BOX).draw(time=1, **PLAIN)


def test_a_drawing_does_not_depend_on_the_ones_before() -> None:
    vertices, faces = torus()
    parts = [Mesh(vertices, faces, name="a"), Mesh(vertices[:, [1, 0, 2]] * 0.9, faces, name="b")]
    steps = [{}, {"explode": 1}, {"hide": "a"}, {"section": "z"}, {"no_seams": True}]
    steps += [{"ghost": "b"}, {"size": (500, 400)}, {"crease_angle": 5}, {"view": "top"}, {}]
    drypoint.use_cache(False)
    try:
        model = drypoint.Model(parts)
        for step in steps:
            fresh = drypoint.draw(parts, **INK | step)
            assert model.draw(**INK | step).encode("json") == fresh.encode("json"), step
    finally:
        drypoint.use_cache(True)


def test_a_torus_has_its_true_curvature_wherever_it_stands() -> None:
    matrix = np.diag([-3.0, 3, 3, 1])
    matrix[:3, 3] = 100
    (surface,) = drypoint.Model(Mesh(*torus(192, 96), transform=matrix)).surfaces()
    points = (surface.vertices - 100) / 3
    reach = np.hypot(points[:, 0], points[:, 2])
    assert np.allclose(surface.curvature[:, 0] * 3, 2, atol=0.06)
    assert np.allclose(surface.curvature[:, 1] * 3, (reach - 2) / 0.5 / reach, atol=0.06)
    around = np.cross([0, 1, 0], points) / reach[:, None]
    assert np.abs((surface.directions * around).sum(axis=1)).max() < 0.05
    assert ((surface.saliency >= 0) & (surface.saliency <= 1)).all()
    assert np.linalg.det(points[surface.faces]).sum() > 0


def test_a_box_has_no_curvature() -> None:
    (surface,) = drypoint.Model(BOX).surfaces()
    assert np.isnan(surface.curvature).all() and surface.curvature.shape == (24, 2)


def test_new_vertices_draw_as_a_new_model_does() -> None:
    vertices, faces = torus()
    model, taller = drypoint.Model((vertices, faces)), vertices * [1, 1.5, 1]
    deformed = model.deformed(taller)
    expected = drypoint.Model((taller, faces))
    assert np.allclose(deformed.bounds, expected.bounds, atol=1e-5)
    assert length(deformed.draw(**PLAIN)) == pytest.approx(length(expected.draw(**PLAIN)), rel=1e-3)
    assert svg(pickle.loads(pickle.dumps(deformed))) == svg(deformed) != svg(model)
    assert svg(deformed.deformed([vertices])) == svg(model)
    with pytest.raises(drypoint.ModelError, match="but 5 new ones"):
        model.deformed(vertices[:5])
    with pytest.raises(drypoint.ModelError, match="meshes in memory"):
        drypoint.Model("sample:bracket").deformed(vertices)
