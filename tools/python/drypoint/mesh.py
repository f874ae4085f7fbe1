"""Meshes as arrays, and the checks that they pass on their way in."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

from .errors import ModelError

Array = npt.NDArray[Any]
# The assemblies that a part is in and then its own name, and its 4 x 4 matrix.
Placement = tuple[list[str], list[list[float]]]


@dataclass(eq=False)
class Mesh:
    """One part of a model. A list of them is a model of several parts."""

    vertices: npt.ArrayLike
    """N x 3 numbers."""
    faces: npt.ArrayLike
    """M x 3 indices into `vertices`, counted from 0. Wider rows are convex polygons."""
    _: KW_ONLY
    name: str = ""
    """What `only`, `hide` and the like match, and what strokes give as their part."""
    color: npt.ArrayLike | None = None
    """What `fill` uses: RGB or RGBA for the whole part, or a row for each face. Colours are
    integers up to 255, or floats up to 1."""
    vertex_colors: npt.ArrayLike | None = None
    """RGB or RGBA for each vertex, for `painted`."""
    normals: npt.ArrayLike | None = None
    """One for each vertex. They tell creases from smooth edges, as a file's do."""
    lines: npt.ArrayLike | None = None
    """K x 2 indices: segments that are drawn as they are."""
    transform: npt.ArrayLike | None = None
    """A 4 x 4 matrix that places it, or a stack of them for as many instances."""


@dataclass(eq=False)
class Arrays:
    """A checked mesh, as the library's `Mesh` has it."""

    name: str
    positions: Array
    triangles: Array
    continues_polygon: Array
    wires: Array
    normals: Array
    colors: Array
    face_colors: Array
    placements: list[Placement] = field(default_factory=list)


def _array(value: Any, what: str, kinds: str, columns: Sequence[int]) -> Array:
    try:
        array = np.asarray(() if value is None else value)
    except ValueError as error:
        raise ModelError(f"{what} must be rows of one length") from error
    if array.size == 0:
        return np.empty((0, columns[0]), np.uint8)
    if array.dtype.kind not in kinds:
        wanted = "real numbers" if "f" in kinds else "integers"
        raise ModelError(f"{what} must be {wanted}, not {array.dtype}")
    if array.ndim != 2 or array.shape[1] not in columns:
        raise ModelError(f"{what} must have the shape (N, {columns[0]}), not {array.shape}")
    if np.ma.is_masked(value):
        raise ModelError(f"{what} must have no masked values")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        row = int(np.isfinite(array).all(axis=1).argmin())
        raise ModelError(f"{what} must be finite, but row {row} is {array[row].tolist()}")
    return array


def _indices(value: Any, what: str, count: int, columns: Sequence[int]) -> Array:
    array = _array(value, what, "iu", columns)
    if array.size and (array.min() < 0 or array.max() >= count):
        row = int(((array < 0) | (array >= count)).any(axis=1).argmax())
        raise ModelError(
            f"row {row} of {what} is {array[row].tolist()}, which is out of range: "
            f"there are {count} vertices, counted from 0"
        )
    return array


def _colors(value: Any, what: str) -> Array:
    array = _array(value, what, "iuf", (3, 4))
    full = 1 if array.dtype.kind == "f" else 255
    if array.size and (array.min() < 0 or array.max() > full):
        raise ModelError(f"{what} must be integers from 0 to 255, or floats from 0 to 1")
    colors = np.full((len(array), 4), 255, np.uint8)
    colors[:, : array.shape[1]] = array if full == 255 else np.rint(array * 255.0)
    return colors


def placement(path: list[str], matrix: Any) -> Placement:
    return path, _array(matrix, "transform", "iuf", (4,)).astype(np.float64).tolist()


def _placements(mesh: Mesh) -> list[Placement]:
    if mesh.transform is None:
        return []
    matrices = np.asarray(mesh.transform)
    if matrices.shape[-2:] != (4, 4) or matrices.ndim > 3 or not matrices.size:
        raise ModelError(f"transform must be 4 x 4, or a stack of such, not {matrices.shape}")
    return [placement([], matrix) for matrix in matrices.reshape(-1, 4, 4)]


def checked_vertices(vertices: Any) -> Array:
    """A copy, as the library takes it."""
    return np.array(_array(vertices, "vertices", "iuf", (3,)), np.float64, order="C")


def checked(mesh: Mesh, copy: bool) -> Arrays:
    """With `copy`, later changes to the caller's arrays do not reach the result."""

    def plain(array: Array, dtype: type[np.generic]) -> Array:
        return np.array(array, dtype, order="C") if copy else np.require(array, dtype, ("C", "A"))

    try:
        vertices = _array(mesh.vertices, "vertices", "iuf", (3,))
        faces = _indices(mesh.faces, "faces", len(vertices), range(3, 65))
        color: Any = mesh.color
        colors = _colors([color] if np.ndim(color) == 1 else color, "color")
        if len(colors) not in (0, 1, len(faces)):
            raise ModelError(f"there are {len(faces)} faces, but {len(colors)} rows of color")
        continues = np.empty(0, np.uint8)
        if (pieces := faces.shape[1] - 2) > 1:
            continues = np.tile(np.arange(pieces) > 0, len(faces)).astype(np.uint8)
            colors = colors if len(colors) < 2 else colors.repeat(pieces, axis=0)
            faces = faces[:, [(0, k + 1, k + 2) for k in range(pieces)]].reshape(-1, 3)
        return Arrays(
            name=mesh.name,
            positions=plain(vertices, np.float64),
            triangles=plain(faces, np.uint32),
            continues_polygon=continues,
            wires=plain(_indices(mesh.lines, "lines", len(vertices), (2,)), np.uint32),
            normals=plain(_array(mesh.normals, "normals", "iuf", (3,)), np.float32),
            colors=_colors(mesh.vertex_colors, "vertex_colors"),
            face_colors=colors,
            placements=_placements(mesh),
        )
    except ModelError as error:
        if mesh.name:
            raise ModelError(f"{mesh.name}: {error}") from None
        raise
