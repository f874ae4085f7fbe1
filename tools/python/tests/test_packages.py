"""The models of other packages."""

import pickle
from typing import Any

import build123d as bd
import cadquery as cq
import manifold3d
import numpy as np
import pytest
import pyvista
import trimesh
from conftest import PLAIN, length

import drypoint

TOP = {"style": "plain", "view": "top", "size": (600, 600)}


def colors(model: Any) -> dict[str, tuple[int, ...]]:
    regions = drypoint.draw(model, fill=True, **TOP).regions
    return {own.part: tuple(round(255 * share) for share in own.color[:3]) for own in regions}


def test_every_packages_box_stands_on_its_own_up_axis() -> None:
    trimesh.creation.box((3, 2, 1)).export("box.stl")
    grid = pyvista.ImageData(dimensions=(4, 3, 2))
    with bd.BuildPart() as builder:
        bd.Box(3, 2, 1)
    for box in (
        trimesh.creation.box((3, 1, 2)),
        trimesh.load("box.stl"),
        pyvista.Cube(x_length=3, y_length=2),
        grid,
        grid.cast_to_unstructured_grid(),
        manifold3d.Manifold.cube((3, 2, 1)),
        manifold3d.Manifold.cube((3, 2, 1)).to_mesh(),
        bd.Box(3, 2, 1),
        bd.Box(3, 2, 1).wrapped,
        builder,
        cq.Workplane().box(3, 2, 1),
        cq.Workplane().box(3, 2, 1).val(),
    ):
        assert length(drypoint.draw(box, **TOP)) == pytest.approx(10, rel=1e-3), type(box)


def test_a_trimesh_scene_keeps_names_colours_and_places() -> None:
    red, scene = trimesh.creation.box(), trimesh.Scene()
    red.visual.face_colors = (255, 0, 0, 255)
    move = trimesh.transformations.translation_matrix
    scene.add_geometry(red, node_name="left", geom_name="cube")
    scene.graph.update("arm", matrix=move((2, 0, 0)))
    scene.graph.update("right", "arm", matrix=move((2, 0, 0)), geometry="cube")
    scene.add_geometry(trimesh.load_path([[0, 0, 2], [4, 0, 2]]), node_name="rail")
    scene.export("scene.glb")
    for own in (scene, trimesh.load("scene.glb")):
        model = drypoint.Model(own)
        assert sorted(model.parts) == ["left", "rail", "right"]
        assert np.allclose(model.bounds, scene.bounds)
        assert colors(model) == {"left": (255, 0, 0), "right": (255, 0, 0)}


def test_pyvista_blocks_keep_their_names_and_lines() -> None:
    inner = pyvista.MultiBlock({"rail": pyvista.Line((3, 0, 0), (3, 2, 0), resolution=4)})
    blocks = pyvista.MultiBlock({"cube": pyvista.Cube(), "more": inner, "nothing": None})
    drawing = drypoint.draw(blocks, lines="contour,crease,wire", **TOP)
    assert drawing.parts == ["cube", "rail"]
    assert length(drawing, "wire") == pytest.approx(2, rel=1e-3)


def test_shapes_have_their_true_edges() -> None:
    # No crease angle would tell this roof's ridge, of 4 degrees, from the steps of the cylinder.
    roof = bd.extrude(bd.Plane.XZ * bd.Polygon((-9, 0), (9, 0), (9, 2), (0, 2.3), (-9, 2)), 10)
    assert length(drypoint.draw(roof, **TOP)) == pytest.approx(2 * 18 + 3 * 10, rel=1e-3)
    assert length(drypoint.draw(bd.Cylinder(5, 2), **TOP)) == pytest.approx(10 * np.pi, rel=1e-3)
    rounded = cq.Workplane().box(10, 8, 6).edges("|Y").fillet(2)
    drawing = drypoint.draw(rounded, tangent_edges=True, **TOP)
    assert length(drawing) == pytest.approx(36 + 2 * 8, rel=1e-3)


def test_build123d_assemblies_keep_labels_colours_and_places(capfd: Any) -> None:
    cube = bd.Box(1, 1, 1)
    parts = [cube.moved(bd.Pos(2 * n, 0, 0)) for n in range(3)]
    for part, label, color in zip(parts, ("Öse", "it's", "c"), ("red", "blue", None), strict=True):
        part.label, part.color = label, color
    inner = bd.Compound(label="inner", children=parts[1:])
    inner.location, inner.color = bd.Pos(0, 5, 0), bd.Color(1.0, 0.6, 0.2)
    whole = bd.Compound(label="whole", children=[parts[0], inner])
    whole.location = bd.Pos(0, 0, 10)
    model = pickle.loads(pickle.dumps(drypoint.Model(whole)))
    assert colors(model) == {"Öse": (255, 0, 0), "it's": (0, 0, 255), "c": (255, 153, 51)}
    assert np.allclose(model.bounds, [[-0.5, -0.5, 9.5], [4.5, 5.5, 10.5]])
    assert capfd.readouterr() == ("", "")


def test_cadquery_assemblies_keep_names_colours_and_places() -> None:
    cube = cq.Workplane().box(1, 1, 1)
    inner = cq.Assembly(cube, name="base", loc=cq.Location(0, 5, 0), color=cq.Color(1, 0, 0))
    inner.add(cube, name="same", loc=cq.Location(2, 0, 0))
    inner.add(cube, name="other", loc=cq.Location(4, 0, 0), color=cq.Color(0, 0, 1))
    model = drypoint.Model(cq.Assembly(name="whole").add(inner))
    assert colors(model) == {"base": (255, 0, 0), "same": (255, 0, 0), "other": (0, 0, 255)}
    assert np.allclose(model.bounds, [[-0.5, 4.5, -0.5], [4.5, 5.5, 0.5]])


def test_lists_of_shapes_sketches_and_curves() -> None:
    model = drypoint.Model([bd.Box(1, 1, 1), cq.Workplane().center(5, 0).box(1, 1, 1)])
    assert model.parts == ["part 1", "part 2"]
    assert length(drypoint.draw(bd.Rectangle(3, 2), **TOP)) == pytest.approx(10, rel=1e-3)
    line = drypoint.draw(bd.Polyline((0, 0), (3, 0), (3, 2)), lines="wire", **TOP)
    assert length(line) == pytest.approx(5, rel=1e-3)


def test_empty_models_raise() -> None:
    nothing = bd.Box(1, 1, 1) - bd.Box(2, 2, 2)
    for empty in (
        trimesh.Trimesh(),
        trimesh.Scene(),
        pyvista.PolyData(),
        manifold3d.Manifold(),
        bd.Part(),
        nothing,
        cq.Workplane(),
        cq.Assembly(),
    ):
        with pytest.raises(drypoint.ModelError):
            drypoint.draw(empty, **PLAIN)
