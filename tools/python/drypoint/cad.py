"""build123d and CadQuery shapes, in OpenCASCADE's own binary format.

The library reads the exact faces and edges from that, and tessellates them as it does a STEP
file's. OpenCASCADE writes it about twenty times sooner than STEP or a mesh.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .errors import ModelError

# A name, a colour as sRGB bytes, and whether the children have labels of their own.
Label = tuple[str, tuple[int, ...] | None, bool]


@dataclass
class Node:
    """A part, with a `TopoDS_Shape`, or an assembly, with children and a `TopLoc_Location`."""

    name: str
    shape: Any = None
    color: Any = None
    location: Any = None
    children: list["Node"] = field(default_factory=list)


def _compound(shapes: Sequence[Any]) -> Any:
    from OCP.TopoDS import TopoDS_Builder, TopoDS_Compound

    whole, builder = TopoDS_Compound(), TopoDS_Builder()
    builder.MakeCompound(whole)
    for shape in shapes:
        builder.Add(whole, shape)
    return whole


def _wrapped(shape: Any) -> Any:
    from OCP.TopoDS import TopoDS_Shape

    try:
        own = shape if isinstance(shape, TopoDS_Shape) else shape.wrapped
    except (AttributeError, AssertionError, ValueError):
        # How build123d's versions say that a shape has nothing in it.
        own = None
    if own is None or (isinstance(own, TopoDS_Shape) and own.IsNull()):
        raise ModelError(f"this {type(shape).__name__} holds no shape")
    if not isinstance(own, TopoDS_Shape):
        raise TypeError(f"this {type(shape).__name__} is not a shape")
    return own


def _of_assembly(assembly: Any, color: Any) -> Node:
    color = assembly.color.wrapped if assembly.color else color
    children = [_of_assembly(child, color) for child in assembly.children]
    if shapes := [shape.wrapped for shape in assembly.shapes]:
        shape = shapes[0] if len(shapes) == 1 else _compound(shapes)
        if not children:
            return Node(assembly.name, shape.Moved(assembly.loc.wrapped), color)
        children.insert(0, Node(assembly.name, shape, color))
    return Node(assembly.name, location=assembly.loc.wrapped, children=children)


def _node(shape: Any, name: str) -> Node:
    """`name` is for a shape that has none."""
    if hasattr(shape, "traverse"):
        return _of_assembly(shape, None)
    if hasattr(shape, "vals"):
        # A CadQuery workplane or sketch. After selecting a plane, its stack holds only a point.
        shapes = [own.wrapped for own in shape.vals() if hasattr(own, "ShapeType")]
        if not shapes:
            raise ModelError(f"this {type(shape).__name__} holds no shape")
        return Node(name, _compound(shapes))
    for result in ("part", "sketch", "line"):
        # A build123d builder has one of these.
        if getattr(shape, result, None) is not None:
            return _node(getattr(shape, result), name)
    own, name = _wrapped(shape), getattr(shape, "label", "") or name
    if children := getattr(shape, "children", ()):
        nodes = [_node(child, f"{name} {n + 1}") for n, child in enumerate(children)]
        return Node(name, location=own.Location(), children=nodes)
    return Node(name, own, getattr(getattr(shape, "color", None), "wrapped", None))


def _bytes_of(color: Any) -> tuple[int, ...] | None:
    from OCP.Quantity import Quantity_TypeOfColor

    if color is None:
        return None
    channels = (*color.GetRGB().Values(Quantity_TypeOfColor.Quantity_TOC_sRGB), color.Alpha())
    return tuple(round(255 * channel) for channel in channels)


def _whole(node: Node, labels: list[Label]) -> Any:
    """The shape of a node and all below it. Their labels are added, parents first."""
    labels.append((node.name, _bytes_of(node.color), node.shape is None))
    if node.shape is not None:
        return node.shape
    whole = _compound([_whole(child, labels) for child in node.children])
    return whole if node.location is None else whole.Located(node.location)


def written(shapes: Sequence[Any]) -> tuple[bytes, list[Label]]:
    from OCP.BinTools import BinTools, BinTools_FormatVersion

    if len(shapes) == 1:
        root = _node(shapes[0], "part")
    else:
        root = Node("model", children=[_node(own, f"part {n + 1}") for n, own in enumerate(shapes)])
    file = io.BytesIO()
    labels: list[Label] = []
    version = BinTools_FormatVersion.BinTools_FormatVersion_VERSION_1
    BinTools.Write_s(_whole(root, labels), file, False, False, version)
    return file.getvalue(), labels
