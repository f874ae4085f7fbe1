"""Line drawings of 3D models.

>>> drawing = drypoint.draw((vertices, faces), style="plain", view="iso", size=(600, 600))
>>> drawing.strokes[0].points  # An N x 2 array.
>>> drawing.save("part.svg")

`help(drypoint.draw)` lists the options.
"""

import importlib
from typing import TYPE_CHECKING

from . import _native
from .errors import (
    DeviceError,
    DrawingWarning,
    Error,
    FileError,
    ModelError,
    OptionError,
    StyleError,
)

__version__: str = _native.VERSION
__all__ = [
    "Camera",
    "DeviceError",
    "Drawing",
    "DrawingWarning",
    "Error",
    "FileError",
    "Mesh",
    "Model",
    "ModelError",
    "OptionError",
    "Options",
    "Region",
    "Settings",
    "Stroke",
    "Strokes",
    "StyleError",
    "Surface",
    "draw",
    "draw_views",
    "find_models",
    "use_cache",
]

if TYPE_CHECKING:
    from .drawing import Camera, Drawing, Region
    from .keywords import Options
    from .mesh import Mesh
    from .model import Model, draw, draw_views, find_models
    from .settings import Settings, use_cache
    from .strokes import Stroke, Strokes
    from .surface import Surface
else:
    # Loaded on first use, so that the `drypoint` command does not wait for numpy.
    def __getattr__(name: str) -> object:
        if name in __all__:
            for home in ("model", "drawing", "mesh", "settings", "strokes", "keywords"):
                found = vars(importlib.import_module(f".{home}", __name__))
                if name in found:
                    return globals().setdefault(name, found[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
