"""Curvature and saliency at a model's vertices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from .strokes import Floats, view


@dataclass(frozen=True, eq=False)
class Surface:
    """One part as it was mended, in the model's coordinates.

    Its vertices are welded, split along creases and numbered anew. Where a patch is too coarse to
    tell its curvature, as on a box or a CAD face, the curvature and the saliency are NaN.
    """

    name: str
    vertices: npt.NDArray[np.float64]
    faces: npt.NDArray[np.uint32]
    normals: Floats
    curvature: Floats
    """N x 2: the greater and the lesser principal curvature. Both are 1/r on a ball."""
    directions: Floats
    """N x 3: the direction of the greater one."""
    saliency: Floats
    """From 0 to 1: how much each vertex stands out from its surroundings."""


def surface_of(native: dict[str, Any]) -> Surface:
    matrix = np.reshape(native["transform"], (4, 4)).T
    linear, scale = matrix[:3, :3], float(np.linalg.norm(matrix[:3, 0]))
    turn = (linear / scale).astype(np.float32)
    vertices = view(native["vertices"], np.float32, 3) @ linear.T + matrix[:3, 3]
    faces = view(native["faces"], np.uint32, 3)
    curvature, saliency = view(native["curvature"], np.float32, 5), view(native["saliency"], "f4")
    if not len(curvature):
        curvature = np.full((len(vertices), 5), np.nan, np.float32)
        saliency = curvature[:, 0].copy()
    coarse = faces[view(native["faceted"], bool)]
    curvature[coarse], saliency[coarse] = np.nan, np.nan
    return Surface(
        name=native["name"],
        vertices=vertices,
        faces=faces if np.linalg.det(turn) > 0 else faces[:, ::-1],
        normals=view(native["normals"], np.float32, 3) @ turn.T,
        curvature=curvature[:, :2] / np.float32(scale),
        directions=curvature[:, 2:] @ turn.T,
        saliency=saliency,
    )
