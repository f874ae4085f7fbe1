"""Every kind of curve, surface and placement that OpenCASCADE may hand over."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import build123d as bd
import numpy as np
import pytest
import shapely
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_NurbsConvert,
)
from OCP.Geom import (
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Hyperbola,
    Geom_OffsetCurve,
    Geom_OffsetSurface,
    Geom_Parabola,
)
from OCP.Geom2d import Geom2d_Line
from OCP.gp import gp_Ax2, gp_Ax3, gp_Dir, gp_Dir2d, gp_Pnt2d

import drypoint
from drypoint import cad, sources

pytestmark = pytest.mark.filterwarnings("error::drypoint.DrawingWarning")

VIEW: dict[str, Any] = {"style": "plain", "view": "iso", "size": (160, 160)}
WAVE = [(2, 0), (3, 1), (2, 2), (2.5, 4)]


def left_handed() -> gp_Ax3:
    frame = gp_Ax3()
    frame.YReverse()
    return frame


def face_of(surface: Any) -> bd.Face:
    return bd.Face(BRepBuilderAPI_MakeFace(surface, 0.3, 2.5, 0, 3, 1e-6).Face())


def edge_of(*curve: Any) -> bd.Edge:
    return bd.Edge(BRepBuilderAPI_MakeEdge(*curve, -1, 2).Edge())


def meshed() -> Any:
    shape = bd.Cylinder(2, 3)
    shape.tessellate(0.1)
    return shape


SURFACES: dict[str, Callable[[], Any]] = {
    "cone": lambda: bd.Cone(3, 0, 5),
    "sphere": lambda: bd.Sphere(2),
    "torus": lambda: bd.Torus(3, 1),
    "dome with a hole": lambda: bd.Sphere(3, 0, 90) - bd.Pos(1, 0) * bd.Cylinder(0.7, 9),
    "fillets": lambda: bd.fillet(bd.Box(5, 4, 3).edges(), 0.8),
    "mirrored": lambda: bd.mirror(bd.Cone(3, 1, 5) + bd.Pos(3, 0) * bd.Torus(2, 0.6)),
    "prism of an ellipse": lambda: bd.extrude(bd.Rot(20, 0, 0) * bd.Ellipse(3, 1), 2),
    "prism of a periodic spline": lambda: bd.extrude(
        bd.make_face(bd.Spline((0, 0), (3, 0), (4, 3), (1, 1), (0, 3), periodic=True)), 2
    ),
    "revolved spline": lambda: bd.Face.revolve(bd.Spline(WAVE).edge(), 250, bd.Axis.Y),
    "periodic patch": lambda: bd.Solid(
        BRepBuilderAPI_NurbsConvert(bd.Torus(3, 1).solid().wrapped).Shape()
    ),
    "Bezier patch": lambda: bd.Face.make_bezier_surface(
        [[(x, y, x * y % 3) for x in range(3)] for y in range(4)]
    ),
    "loft": lambda: bd.loft([bd.Circle(2), bd.Pos(0, 0, 4) * bd.Rectangle(2, 3)]),
    "left-handed cone": lambda: face_of(Geom_ConicalSurface(left_handed(), 0.4, 2)),
    "offset": lambda: face_of(Geom_OffsetSurface(Geom_CylindricalSurface(left_handed(), 2), 0.5)),
    "placed twice": lambda: bd.Compound(
        [bd.Rot(30, 0, 0) * bd.Compound([bd.Pos(n, 3, 0) * bd.Box(1, 2, 3) for n in (0, 2)])]
    ),
    "meshed": meshed,
}

CURVES: dict[str, Callable[[], Any]] = {
    "parabola": lambda: edge_of(Geom_Parabola(gp_Ax2(), 0.3)),
    "hyperbola": lambda: edge_of(Geom_Hyperbola(gp_Ax2(), 2, 1)),
    "offset": lambda: edge_of(
        Geom_OffsetCurve(Geom_Hyperbola(gp_Ax2(), 2, 1), 0.3, gp_Dir(0, 0, 1))
    ),
    "rational Bezier": lambda: bd.Bezier(*WAVE, weights=[1, 3, 0.5, 1]).edge(),
    "only on a surface": lambda: edge_of(
        Geom2d_Line(gp_Pnt2d(0, 1), gp_Dir2d(3, 1)), Geom_ConicalSurface(left_handed(), 0.4, 2)
    ),
}


def depths_and_length(model: Any) -> tuple[Any, float]:
    drawing = drypoint.draw(model, **VIEW)
    return drawing.depth, drawing.to_shapely().length


@pytest.mark.parametrize("name", SURFACES)
def test_a_shape_is_drawn_as_its_step_file_is(name: str, tmp_path: Path) -> None:
    shape = SURFACES[name]()
    bd.export_step(shape, tmp_path / "shape.step")
    (ours, length), (theirs, wanted) = map(depths_and_length, (shape, tmp_path / "shape.step"))
    assert np.mean(theirs > 0) > 0.05
    assert np.mean(~np.isclose(ours, theirs, rtol=2e-3)) < 0.003
    assert length == pytest.approx(wanted, rel=0.01)


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_where_open_cascade_has_it(name: str) -> None:
    edge = bd.Pos(1, 2, 3) * bd.Rot(10, 20, 30) * CURVES[name]()
    drawing = drypoint.draw(edge, **VIEW)
    points = np.array([tuple(edge @ share) for share in np.linspace(0, 1, 60)])
    wanted = shapely.LineString(drawing.camera.project(points))
    assert drawing.to_shapely().hausdorff_distance(wanted) < 0.4


def test_a_face_that_is_only_triangles_is_drawn(tmp_path: Path) -> None:
    bd.export_stl(bd.Box(1, 2, 3), tmp_path / "box.stl")
    model = drypoint.Model(bd.Pos(5, 0, 0) * bd.import_stl(tmp_path / "box.stl"))
    assert model.triangles == 12
    assert np.allclose(model.bounds, [[4.5, -1, -1.5], [5.5, 1, 1.5]])


def test_damaged_bytes_raise_or_draw_and_never_crash() -> None:
    content, labels = cad.written([SURFACES["prism of a periodic spline"]()])
    settings, random = drypoint.settings.prepare({}), np.random.default_rng(1)
    for end in range(0, len(content), 37):
        with pytest.raises(drypoint.ModelError, match="damaged"):
            sources.Shape(content[:end], labels).native().read(settings)
    for _ in range(200):
        changed = bytearray(content)
        changed[random.integers(len(content))] = random.integers(256)
        # A panic would be a plain drypoint.Error.
        with contextlib.suppress(drypoint.ModelError):
            sources.Shape(bytes(changed), labels).native().read(settings)
