"""build123d and CadQuery shapes, as a STEP file in memory.

So a shape gets its true edges from the code that reads files. OpenCASCADE also writes STEP sooner
than it makes a mesh: 23 ms against 54 ms for an assembly of 160 faces, 118 ms against 521 ms for a
plate of 272.
"""

import io
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from .errors import ModelError

_WRITING = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_WRITING.acquire, after_in_parent=_WRITING.release, after_in_child=_WRITING.release
    )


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


def _document(root: Node) -> Any:
    from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
    from OCP.TCollection import TCollection_ExtendedString
    from OCP.TDataStd import TDataStd_Name
    from OCP.TDocStd import TDocStd_Document
    from OCP.TopLoc import TopLoc_Location
    from OCP.XCAFDoc import XCAFDoc_ColorType, XCAFDoc_DocumentTool

    document = TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, 1e-3)
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    colors = XCAFDoc_DocumentTool.ColorTool_s(document.Main())
    parts: dict[int, list[tuple[Any, Node, Any]]] = {}

    def named(name: str) -> Any:
        label = shapes.NewShape()
        TDataStd_Name.Set_s(label, TCollection_ExtendedString(name, True))
        return label

    def part(node: Node) -> Any:
        bare = node.shape.Located(TopLoc_Location())
        alike = parts.setdefault(hash(bare), [])
        for shape, other, label in alike:
            colored = [own.color for own in (node, other) if own.color is not None]
            is_same_color = not colored or (len(colored) == 2 and colored[0].IsEqual(colored[1]))
            if shape.IsEqual(bare) and other.name == node.name and is_same_color:
                return label
        label = named(node.name)
        # The writer gives a shape one name and one colour, however many labels hold it.
        shapes.SetShape(label, BRepBuilderAPI_Copy(bare, False).Shape() if alike else bare)
        if node.color is not None:
            colors.SetColor(label, node.color, XCAFDoc_ColorType.XCAFDoc_ColorSurf)
        alike.append((bare, node, label))
        return label

    def add(node: Node, parent: Any) -> None:
        if node.shape is not None:
            shapes.AddComponent(parent, part(node), node.shape.Location())
        elif node.children:
            label = named(node.name)
            for child in node.children:
                add(child, label)
            shapes.AddComponent(parent, label, node.location or TopLoc_Location())

    add(root, named(root.name))
    shapes.UpdateAssemblies()
    return document


@contextmanager
def _writer() -> Iterator[Any]:
    """One that prints nothing. Its settings are the whole process's, so they are put back."""
    from OCP.Interface import Interface_Static
    from OCP.Message import Message, Message_Gravity
    from OCP.STEPCAFControl import STEPCAFControl_Writer

    writer = STEPCAFControl_Writer()
    printers = [(own, own.GetTraceLevel()) for own in Message.DefaultMessenger_s().Printers()]
    surface_curves = Interface_Static.IVal_s("write.surfacecurve.mode")
    try:
        for printer, _ in printers:
            printer.SetTraceLevel(Message_Gravity.Message_Fail)
        # Our reader finds the curves on surfaces itself, and they are most of a file.
        Interface_Static.SetIVal_s("write.surfacecurve.mode", 0)
        yield writer
    finally:
        Interface_Static.SetIVal_s("write.surfacecurve.mode", surface_curves)
        for printer, level in printers:
            printer.SetTraceLevel(level)


def step_of(shapes: Sequence[Any]) -> bytes:
    if len(shapes) == 1:
        root = _node(shapes[0], "part")
    else:
        root = Node("model", children=[_node(own, f"part {n + 1}") for n, own in enumerate(shapes)])
    file = io.BytesIO()
    with _WRITING, _writer() as writer:
        if not writer.Transfer(_document(root)):
            raise ModelError("OpenCASCADE cannot write this shape: it may be empty")
        writer.WriteStream(file)
    return file.getvalue()
