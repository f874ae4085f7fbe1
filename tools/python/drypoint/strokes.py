"""A drawing's strokes, as views into a few flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import numpy.typing as npt

from . import _native

Floats = npt.NDArray[np.float32]


def view(memory: _native.Memory, dtype: npt.DTypeLike, *row: int) -> npt.NDArray[Any]:
    """The library's vector as an array, with no copy."""
    return np.asarray(memory).view(dtype).reshape(-1, *row)


@dataclass(frozen=True, eq=False, slots=True)
class Stroke:
    """One line of a drawing. A closed one ends with a copy of its first point."""

    points: Floats
    """N x 2, in pixels from the top left corner, with y down."""
    widths: Floats
    """N, in pixels."""
    colors: Floats
    """N x 4: sRGB and alpha, from 0 to 1."""
    kind: str
    """Its family, such as "contour" or "crease"."""
    layer: str
    part: str | None
    importance: float
    """From 0 to 1."""
    id: int
    """Unique in its drawing. The same stroke has it in the next frame."""


class Strokes(Sequence[Stroke]):
    """The strokes from the bottom up. The arrays are read-only, since files do not follow them."""

    def __init__(
        self, native: _native.Drawing, layers: Sequence[str], parts: Sequence[str]
    ) -> None:
        columns = native.columns()

        def column(name: str, dtype: npt.DTypeLike, *row: int) -> npt.NDArray[Any]:
            array = view(columns[name], dtype, *row)
            array.flags.writeable = False
            return array

        self.points: Floats = column("points", np.float32, 2)
        """All the strokes' points, end to end."""
        self.widths: Floats = column("widths", np.float32)
        self.colors: Floats = column("colors", np.float32, 4)
        self.offsets: npt.NDArray[np.int64] = column("offsets", np.int64)
        """Stroke `i` has the points from `offsets[i]` up to `offsets[i + 1]`."""
        self.importances: Floats = column("importances", np.float32)
        self.ids: npt.NDArray[np.uint32] = column("ids", np.uint32)
        self.part_indices: npt.NDArray[np.int32] = column("parts", np.int32)
        """For each stroke, an index into `Drawing.parts`, or -1."""
        self.layer_indices: npt.NDArray[np.int32] = column("layers", np.int32)
        """For each stroke, an index into `Drawing.layers`."""
        self._kinds = column("kinds", np.uint8)
        self._layers, self._parts = layers, parts

    @property
    def kinds(self) -> npt.NDArray[np.str_]:
        """Each stroke's family."""
        return np.array(_native.LINE_KINDS).take(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)

    @overload
    def __getitem__(self, index: int) -> Stroke: ...
    @overload
    def __getitem__(self, index: slice) -> list[Stroke]: ...
    def __getitem__(self, index: int | slice) -> Stroke | list[Stroke]:
        if isinstance(index, slice):
            return [self[own] for own in range(len(self))[index]]
        index = range(len(self))[index]
        span, part = slice(*self.offsets[index : index + 2]), self.part_indices[index]
        return Stroke(
            self.points[span],
            self.widths[span],
            self.colors[span],
            _native.LINE_KINDS[self._kinds[index]],
            self._layers[self.layer_indices[index]],
            self._parts[part] if 0 <= part < len(self._parts) else None,
            float(self.importances[index]),
            int(self.ids[index]),
        )

    def __repr__(self) -> str:
        return f"<{len(self)} strokes of {len(self.points)} points>"
