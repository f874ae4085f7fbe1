"""Models, and the calls that draw them."""

import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import numpy.typing as npt

from . import _native
from .drawing import Drawing
from .errors import DrawingWarning, FileError, OptionError
from .keywords import Options
from .settings import prepare, reference
from .sources import File, Source, deformed, source_of
from .surface import Surface, surface_of


class Model:
    """A model that keeps what has been computed of it, so further views cost only their frames.

    `model` is anything that `drypoint.draw` takes. It is read now, and later changes to its arrays
    do not reach this. A file is read again only for another `crease_angle` or `time`, or for a
    close-up of a CAD model. Threads may share it. Its pickle holds the arrays or the shape, or else
    the file's path. `options` are defaults for its drawings.
    """

    def __init__(self, model: Any, /, **options: Unpack[Options]) -> None:
        source = source_of(model, copy=True)
        self._read(source.absolute() if isinstance(source, File) else source, options)

    def _read(self, source: Source, options: Mapping[str, Any]) -> None:
        settings, native = prepare(options), source.native()
        summary = native.read(settings)
        self._source, self._options = source, dict(options)
        self._natives = {settings.reading: native}
        self.parts: list[str] = summary["parts"]
        """The name of each instance."""
        self.bounds: npt.NDArray[np.float64] = np.array(summary["bounds"])
        """2 x 3: the least and the greatest corner."""
        self.triangles: int = summary["triangles"]

    def _read_for(self, settings: _native.Settings) -> _native.Model:
        """Options such as `crease_angle` need the model to be read again."""
        natives = self._natives
        if (native := natives.get(settings.reading)) is None:
            native = self._source.native()
            native.read(settings)
            # The first and the latest, so that trying many values does not fill the memory.
            self._natives = dict([next(iter(natives.items())), (settings.reading, native)])
        return native

    def deformed(self, vertices: Any) -> "Model":
        """This model with new vertices for the same faces, as for a frame of a simulation.

        `vertices` is an n x 3 array, or for a model of several meshes a list of them. The faces are
        mended once for all shapes, so this costs much less than a new `Model`, and adds nothing to
        the cache. Creases are those of this model's own shape. Curvature follows the new one.
        """
        model = Model.__new__(Model)
        model._read(deformed(self._source, vertices), self._options)
        return model

    def draw(self, **options: Unpack[Options]) -> Drawing:
        """As `drypoint.draw`."""
        return next(_drawings(self, options, is_single=True))

    def draw_views(self, **options: Unpack[Options]) -> Iterator[Drawing]:
        """As `drypoint.draw_views`."""
        return _drawings(self, options, is_single=False)

    def surfaces(self, smoothing: float = 0.0) -> list[Surface]:
        """Each part's vertices, with their curvature and saliency.

        `smoothing` is the width over which curvature is measured, in the model's units. The nearest
        of widths that double is taken, and none finer than the mesh can tell.
        """
        if not 0 <= smoothing < np.inf:
            raise OptionError("smoothing must be a finite number that is not negative")
        settings = prepare(self._options)
        return [surface_of(own) for own in self._read_for(settings).surfaces(settings, smoothing)]

    def __getstate__(self) -> tuple[Source, dict[str, Any]]:
        return self._source, self._options

    def __setstate__(self, state: tuple[Source, dict[str, Any]]) -> None:
        self._read(*state)

    def __repr__(self) -> str:
        return f"<drypoint.Model: {len(self.parts)} parts, {self.triangles} triangles>"


def _drawings(model: Any, options: Mapping[str, Any], is_single: bool) -> Iterator[Drawing]:
    """Wrong options and models raise here, and not only when the first view is asked for."""
    is_kept = isinstance(model, Model)
    settings = prepare({**model._options, **options} if is_kept else options)
    count = len(settings.views)
    if is_single and count > 1:
        raise OptionError(f"these options ask for {count} views: call draw_views, or give a sheet")
    native = model._read_for(settings) if is_kept else source_of(model, copy=False).native()
    loaded, views = native.load(settings)
    for warning in views.warnings:
        warnings.warn(warning, DrawingWarning, stacklevel=3)

    files = views.files

    def draw_view(index: int) -> Drawing:
        drawing, missing, camera = loaded.draw(settings, index)
        for warning in missing:
            warnings.warn(warning, DrawingWarning, stacklevel=3 if is_single else 2)
        return Drawing(drawing, camera, files, (views, index))

    return map(draw_view, range(count))


def draw(model: Any, /, **options: Unpack[Options]) -> Drawing:
    """Draws one view of a model, or one sheet of views.

    `model` is a path, "sample:NAME", `(vertices, faces)`, a `Mesh` or a `Model`, a trimesh mesh or
    scene, a PyVista or manifold3d mesh, a build123d or CadQuery shape, or a list of meshes or of
    shapes.

    The keywords are the options of `drypoint render`. A value is the text that the command line
    takes, or a number, a tuple, a list, or for NAME=VALUE a dict.
    """
    return next(_drawings(model, options, is_single=True))


def draw_views(model: Any, /, **options: Unpack[Options]) -> Iterator[Drawing]:
    """As `draw`, for options that ask for many views. Each is drawn when its turn comes."""
    return _drawings(model, options, is_single=False)


def find_models(folder: str | os.PathLike[str]) -> list[Path]:
    """The model files in a folder and below it, sorted, as `drypoint render FOLDER` finds them."""
    if not Path(folder).is_dir():
        raise FileError(f"{os.fspath(folder)}: it is not a folder")
    return _native.find_models(folder)


draw.__doc__ = (draw.__doc__ or "") + reference()
