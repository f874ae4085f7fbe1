"""One finished view: its strokes, its files, and the images that go with it."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import numpy.typing as npt

from . import _native
from .errors import Error
from .strokes import Floats, Strokes, view

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:
        """Python 3.11's own has one lock for all drawings, which a fork may leave held for ever."""

        def __init__(self, make: Any) -> None:
            self.make, self.__doc__ = make, make.__doc__

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.make.__name__, self.make(instance))


# Of the `.npy` files that the library writes.
NPY_HEADER_BYTES = 128
# vpype measures in CSS pixels.
VPYPE_PIXEL_MM = 25.4 / 96
# A longer SVG would swell a notebook's file and slow its page, so it shows as a PNG.
MOST_SHOWN_SVG_BYTES = 1 << 20


@dataclass(frozen=True, eq=False)
class Camera:
    """A view's camera, in the model's coordinates and the pixels of `Drawing.image`."""

    eye: npt.NDArray[np.float64]
    target: npt.NDArray[np.float64]
    up: npt.NDArray[np.float64]
    fov: float | None
    """The vertical angle of a perspective view, in degrees."""
    ortho: float | None
    """The height of a parallel view."""
    intrinsics: npt.NDArray[np.float64]
    """3 x 3, as OpenCV defines it. A parallel view does not divide by depth."""
    world_to_camera: npt.NDArray[np.float64]
    """4 x 4, to x right, y down and z forward."""
    json: bytes
    """The file that `--camera-out` writes."""

    def project(self, points: npt.ArrayLike) -> npt.NDArray[np.float64]:
        """The pixel positions of N x 3 points."""
        seen = np.asarray(points) @ self.world_to_camera[:3, :3].T + self.world_to_camera[:3, 3]
        flat = seen[..., :2] / (seen[..., 2:] if self.ortho is None else 1.0)
        return np.asarray(flat @ self.intrinsics[:2, :2].T + self.intrinsics[:2, 2])


@dataclass(frozen=True, eq=False)
class Region:
    """An area of flat colour: whatever an odd number of its rings enclose."""

    part: str | None
    color: tuple[float, ...]
    rings: list[Floats]


class Drawing:
    """What `drypoint.draw` returns. Its arrays are made when they are first read.

    A pickle holds the strokes and the camera, from which every file and `image` follow. It leaves
    the model behind, so it has `depth`, `normals` and `ids` only if they were read before.
    """

    def __init__(
        self,
        native: _native.Drawing,
        camera: bytes,
        files: list[Path],
        origin: tuple[_native.Views, int] | None,
    ) -> None:
        self._native, self._camera, self._files, self._origin = native, camera, files, origin
        facts = native.facts()
        self.size: tuple[int, int] = facts["size"]
        """The width and height in the strokes' pixels. On a page, `image` has finer ones."""
        self.page_mm: tuple[float, float] = facts["page_mm"]
        self.pixel_mm: float = facts["pixel_mm"]
        """Millimetres on paper to one of the strokes' pixels."""
        self.layers: list[str] = facts["layers"]
        self.parts: list[str] = facts["parts"]
        self._shape: tuple[int, int] = facts["image_size"][::-1]

    @cached_property
    def name(self) -> str:
        """The view's name, such as "front" or "003"."""
        return str(json.loads(self._camera)["name"])

    @cached_property
    def strokes(self) -> Strokes:
        return Strokes(self._native, self.layers, self.parts)

    @cached_property
    def regions(self) -> list[Region]:
        """The flat fills under the strokes."""
        names = dict(enumerate(self.parts))
        return [
            Region(names.get(part), tuple(color), [view(ring, np.float32, 2) for ring in rings])
            for part, color, rings in self._native.regions()
        ]

    @cached_property
    def image(self) -> npt.NDArray[np.uint8]:
        """Height x width x 4: the PNG's pixels, as sRGB and straight alpha."""
        return view(self._native.pixels(), np.uint8, self._shape[1], 4)

    @cached_property
    def depth(self) -> Floats:
        """Height x width: the distance along the line of sight, or 0 where there is no surface."""
        return self._surface("depth", "<f4")

    @cached_property
    def normals(self) -> Floats:
        """Height x width x 3: x to the right, y up, z towards the eye, or all 0."""
        return self._surface("normals", "<f4", 3)

    @cached_property
    def ids(self) -> npt.NDArray[np.uint32]:
        """Height x width: one more than an index into `parts`, or 0 where there is no surface."""
        return self._surface("ids", "<u4")

    def _surface(self, kind: str, dtype: str, *channels: int) -> npt.NDArray[Any]:
        if self._origin is None:
            raise Error(f"a pickled drawing leaves its model behind: read .{kind} before pickling")
        views, index = self._origin
        values = np.asarray(views.image(index, kind))[NPY_HEADER_BYTES:]
        return values.view(dtype).reshape(*self._shape, *channels)

    @cached_property
    def camera(self) -> Camera:
        """On a sheet, that of the first view."""
        record = json.loads(self._camera)
        names = ("eye", "target", "up", "intrinsics", "world_to_camera")
        arrays = {name: np.array(record[name], np.float64) for name in names}
        return Camera(fov=record.get("fov"), ortho=record.get("ortho"), json=self._camera, **arrays)

    def encode(self, format: Literal["png", "svg", "pdf", "dxf", "json"]) -> bytes:
        """The bytes of a file."""
        return self._native.encode(f"drawing.{format}")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .png, .svg, .pdf, .dxf or .json file, and makes its folder if need be.

        An earlier file stays whole until the new one is, and no input is ever replaced.
        """
        self._native.save(path, self._files)

    def to_shapely(self) -> Any:
        """The strokes' centre lines as a `shapely.MultiLineString`, in pixels with y down."""
        import shapely

        strokes = self.strokes
        owners = np.arange(len(strokes)).repeat(np.diff(strokes.offsets))
        if not len(strokes):
            return shapely.MultiLineString()
        return shapely.multilinestrings(shapely.linestrings(strokes.points, indices=owners))

    def to_vpype(self) -> Any:
        """A `vpype.Document` at the page's true size, with a layer for each of ours."""
        import vpype

        strokes, scale = self.strokes, self.pixel_mm / VPYPE_PIXEL_MM
        document = vpype.Document(page_size=tuple(mm / VPYPE_PIXEL_MM for mm in self.page_mm))
        points = strokes.points.astype(np.float64).view(np.complex128)[:, 0] * scale
        lines = np.split(points, strokes.offsets[1:-1])
        for number, layer in enumerate(np.unique(strokes.layer_indices), 1):
            own = np.flatnonzero(strokes.layer_indices == layer)
            span = slice(strokes.offsets[own[0]], strokes.offsets[own[-1] + 1])
            color = np.rint(strokes.colors[span.start] * 255).astype(int).tolist()
            metadata = {
                vpype.METADATA_FIELD_NAME: self.layers[layer],
                vpype.METADATA_FIELD_COLOR: vpype.Color(*color),
                vpype.METADATA_FIELD_PEN_WIDTH: float(np.median(strokes.widths[span])) * scale,
            }
            collection = vpype.LineCollection([lines[index] for index in own], metadata)
            document.add(collection, number, with_metadata=True)
        return document

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        if not self._native.facts()["needs_pixels"]:
            svg = self.encode("svg")
            if len(svg) <= MOST_SHOWN_SVG_BYTES:
                return {"image/svg+xml": svg.decode()}
        return {"image/png": self.encode("png")}

    def __repr__(self) -> str:
        width, height = self.size
        return f"<drypoint.Drawing {self.name!r}: {width}x{height}, {len(self.strokes)} strokes>"

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {
            name: vars(self)[name] for name in ("depth", "normals", "ids") if name in vars(self)
        }
        return _restore, (self._native.store(), self._camera, self._files), kept


def _restore(stored: bytes, camera: bytes, files: list[Path]) -> Drawing:
    return Drawing(_native.Drawing(stored), camera, files, None)
