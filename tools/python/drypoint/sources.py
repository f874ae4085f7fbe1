"""Whatever stands for a model, as something that the library reads and that can be pickled.

Other packages' objects are known by their classes' names, so none of them is imported to ask.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import _native, cad
from .errors import ModelError
from .mesh import Array, Arrays, Mesh, checked, checked_vertices, placement


@dataclass
class File:
    name: str
    may_be_sample: bool

    def native(self) -> _native.Model:
        return _native.Model.of_file(self.name, self.may_be_sample)

    def absolute(self) -> "File":
        is_sample = self.may_be_sample and self.name.startswith("sample:")
        return self if is_sample else File(str(Path(self.name).absolute()), False)


@dataclass
class Shape:
    content: bytes
    labels: list[cad.Label]

    def native(self) -> _native.Model:
        return _native.Model.of_shape(self.content, self.labels)


@dataclass
class Meshes:
    meshes: list[Arrays]
    z_up: bool = False
    unit_mm: float | None = None

    def native(self) -> _native.Model:
        return _native.Model.of_meshes(self.meshes, self.z_up, self.unit_mm)

    @cached_property
    def rest(self) -> _native.Rest:
        return _native.Rest(self.meshes, self.z_up, self.unit_mm)

    def __reduce__(self) -> tuple[Any, ...]:
        return Meshes, (self.meshes, self.z_up, self.unit_mm)


@dataclass
class Deformed:
    at_rest: Meshes
    positions: list[Array]

    def native(self) -> _native.Model:
        return self.at_rest.rest.deformed(self.positions)


Source = File | Shape | Meshes | Deformed


def deformed(source: Source, vertices: Any) -> Deformed:
    at_rest = source.at_rest if isinstance(source, Deformed) else source
    if not isinstance(at_rest, Meshes):
        raise ModelError("only a model of meshes in memory takes new vertices")
    lists = [vertices] if _is_rows(vertices) and np.ndim(vertices) < 3 else vertices
    return Deformed(at_rest, [checked_vertices(own) for own in lists])


def _classes(value: object) -> set[str]:
    return {f"{own.__module__.partition('.')[0]}.{own.__name__}" for own in type(value).__mro__}


def _of_trimesh(mesh: Any, name: str) -> Mesh:
    own, visual = Mesh(mesh.vertices, mesh.faces, name=name), mesh.visual
    if visual.kind == "vertex":
        own.vertex_colors = visual.vertex_colors
        if (visual.vertex_colors == visual.vertex_colors[:1]).all():
            own.color = visual.vertex_colors[:1]
    elif visual.kind == "face":
        own.color = visual.face_colors
    elif visual.kind == "texture":
        own.color = getattr(visual.material, "main_color", None)
    return own


def _of_trimesh_path(path: Any, name: str) -> Mesh:
    runs = [entity.discrete(path.vertices) for entity in path.entities]
    points = np.concatenate([np.empty((0, 3)), *runs])
    starts = np.delete(np.arange(len(points)), np.cumsum([len(run) for run in runs], dtype=int) - 1)
    return Mesh(points, (), lines=np.stack([starts, starts + 1], axis=1), name=name)


def _of_trimesh_scene(scene: Any, copy: bool) -> list[Arrays]:
    graph, made = scene.graph, {}
    parents = graph.transforms.parents
    for node in graph.nodes_geometry:
        matrix, key = graph[node]
        classes = _classes(scene.geometry[key])
        if not classes & {"trimesh.Trimesh", "trimesh.Path3D"}:
            continue
        if key not in made:
            read = _of_trimesh if "trimesh.Trimesh" in classes else _of_trimesh_path
            made[key] = checked(read(scene.geometry[key], str(key)), copy)
        path = [node]
        while parents.get(path[-1], graph.base_frame) != graph.base_frame:
            path.append(parents[path[-1]])
        made[key].placements.append(placement([str(own) for own in reversed(path)], matrix))
    return list(made.values())


def _trimesh_axes(model: Any) -> tuple[bool, float | None]:
    """Whether z is up, as the command line would take it from the same file, and the unit."""
    units = {"mm": 1.0, "millimeters": 1.0, "meters": 1e3, "m": 1e3, "in": 25.4, "inches": 25.4}
    file_type = getattr(getattr(model, "source", None), "file_type", None)
    return file_type in ("stl", "3mf"), units.get(model.units)


def _of_pyvista(data: Any, name: str) -> Mesh:
    if "pyvista.PolyData" not in _classes(data):
        data = data.extract_surface(algorithm="dataset_surface")
    if not (data.n_points and data.is_all_triangles):
        data = data.triangulate(pass_lines=True, pass_verts=False)
    lines = data.lines.reshape(-1, 3)[:, 1:]
    return Mesh(data.points, data.faces.reshape(-1, 4)[:, 1:], lines=lines, name=name)


def _of_blocks(blocks: Any, groups: list[str], copy: bool) -> Iterator[Arrays]:
    for name, block in zip(blocks.keys(), blocks, strict=True):
        if "pyvista.MultiBlock" in _classes(block):
            yield from _of_blocks(block, [*groups, name], copy)
        elif block is not None and block.n_cells:
            arrays = checked(_of_pyvista(block, name), copy)
            arrays.placements = [placement([*groups, name], np.eye(4))]
            yield arrays


def _is_rows(value: Any) -> bool:
    """Whether it is an array, or lists of numbers, rather than a model."""
    if isinstance(value, list | tuple):
        first = value[0] if value else ()
        is_row = isinstance(first, list | tuple | np.ndarray)
        return np.isscalar(first) or (is_row and all(np.isscalar(item) for item in first[:1]))
    return hasattr(value, "__array__") and not hasattr(value, "n_cells")


def _of_meshes(model: Any, copy: bool) -> Meshes:
    classes = _classes(model)
    if isinstance(model, Mesh):
        return Meshes([checked(model, copy)])
    if "trimesh.Trimesh" in classes:
        mesh = _of_trimesh(model, str(model.metadata.get("name") or ""))
        return Meshes([checked(mesh, copy)], *_trimesh_axes(model))
    if "trimesh.Scene" in classes:
        return Meshes(_of_trimesh_scene(model, copy), *_trimesh_axes(model))
    if "pyvista.MultiBlock" in classes:
        return Meshes(list(_of_blocks(model, [], copy)), z_up=True)
    if "pyvista.DataSet" in classes:
        return Meshes([checked(_of_pyvista(model, ""), copy)], z_up=True)
    if classes & {"manifold3d.Manifold", "manifold3d.Mesh", "manifold3d.Mesh64"}:
        own = model.to_mesh64() if "manifold3d.Manifold" in classes else model
        return Meshes([checked(Mesh(own.vert_properties[:, :3], own.tri_verts), copy)], z_up=True)
    if isinstance(model, Sequence) and not isinstance(model, str | bytes):
        if len(model) == 2 and any(_is_rows(half) for half in model):
            return Meshes([checked(Mesh(model[0], model[1]), copy)])
        if not any(_is_rows(item) for item in model):
            several = [_of_meshes(item, copy) for item in model]
            if not several:
                raise ModelError("the list of meshes is empty")
            meshes = [mesh for own in several for mesh in own.meshes]
            return Meshes(meshes, several[0].z_up, several[0].unit_mm)
    raise TypeError(
        f"this {type(model).__name__} is not a model. Give a path, (vertices, faces), a "
        "drypoint.Mesh, a trimesh, PyVista or manifold3d mesh, a build123d or CadQuery shape, "
        "or a list of meshes or of shapes"
    )


def source_of(model: Any, copy: bool) -> Source:
    if isinstance(model, str | os.PathLike):
        return File(os.fsdecode(model), isinstance(model, str))
    items = model if type(model) in (list, tuple) else [model]
    packages = ("build123d.", "cadquery.", "OCP.")
    if items and all(any(own.startswith(packages) for own in _classes(item)) for item in items):
        return Shape(*cad.written(items))
    return _of_meshes(model, copy)
