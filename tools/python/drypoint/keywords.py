"""The types of the keywords. `tools/test-python --keywords` writes this file."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

import numpy.typing as npt

Numbers = Sequence[float] | npt.NDArray[Any]


class Options(TypedDict, total=False):
    """The drawing options. None stands for an option's default."""

    size: str | Numbers | None
    """The picture's size in pixels [default: 1920x1080]"""
    style: str | PathLike[str] | None
    """`ink`, `plain`, another name from `drypoint styles`, or a .luau file [default: ink]"""
    set: str | Sequence[str] | Mapping[str, Any] | None
    """Give one of the style's parameters a value"""
    style_time_limit: float | str | None
    """Stop a style that runs for longer than this on one view [0.001 to 86400; default: 10]"""
    lines: str | Sequence[str | Numbers] | None
    """The line families to draw, such as contour,crease,border [default: the style's own]"""
    tangent_edges: bool | None
    """Draw the edges where fillets begin, too"""
    hidden: Literal["none", "dashed", "faint"] | None
    """How to draw the lines that the model hides [none, dashed, faint; default: none]"""
    flat: bool | None
    """Treat the mesh as faceted, so that contours follow its edges"""
    light: str | Numbers | None
    """The way towards the light: x to the right, y up, z towards the eye [default:
    -0.5,0.6,0.6]"""
    background: str | None
    """The paper's colour, such as #fdf6e3 [default: the style's own]"""
    transparent: bool | None
    """Draw no paper"""
    device: str | None
    """The Vulkan device, by part of its name in `drypoint devices` [default: the most capable]"""
    crease_angle: float | str | None
    """Faces that meet at more than this angle make a crease, whatever the file's normals say
    [default: 30, or the file's normals] [0 to 180]"""
    eye: str | Numbers | None
    """Where the camera stands, in the file's coordinates [default: a fitted three-quarter
    view]"""
    target: str | Numbers | None
    """The point that it looks at [default: the model's middle]"""
    up: str | Numbers | None
    """The direction that is up, or an axis such as z or -y [default: z for STL, 3MF and STEP,
    else y]"""
    fov: float | str | None
    """The vertical angle of a perspective view [default: 30 with `eye`, else 20] [0.001 to
    179]"""
    ortho: float | str | None
    """A parallel view of this height, in the file's units [1e-15 to 1e+15]"""
    view: str | Sequence[str | Numbers] | None
    """Named views, parallel unless `fov` is given: front, back, left, right, top, bottom, iso,
    or AZIMUTH:ELEVATION in degrees"""
    camera: str | None
    """A camera that the model's file holds"""
    clip: str | Numbers | None
    """Draw only what lies between these distances before the eye [default: those of `camera`]"""
    turntable: float | str | None
    """N views round the up axis, starting at the camera given [1 to 1e+06]"""
    random_views: float | str | None
    """N views from random directions, which follow from `seed` [1 to 1e+06]"""
    cameras: str | PathLike[str] | None
    """A JSON list of cameras, each with eye, and optionally name, target, up, size, clip, and
    fov or ortho"""
    seed: float | str | None
    """The seed of random views and of a style's randomness [default: 0]"""
    animation: str | None
    """The animation to draw, by its name in `drypoint info` [default: the first]"""
    time: float | str | None
    """Draw this moment of the animation [default: the model at rest] [0 to 86400]"""
    fps: float | str | None
    """Draw the whole animation, or play a turntable, at so many frames a second [0.01 to 240]"""
    detail: float | str | None
    """How much is drawn, from the bare outline to everything [0 to 1; default: 0.5]"""
    width: float | str | None
    """The width of every stroke, as a multiple of the style's own [0.2 to 8; default: 1]"""
    outline: float | str | None
    """How much heavier the outline is than the heaviest line inside it [0.5 to 3; default:
    1.25]"""
    smoothing: float | str | None
    """The scale of the forms that get lines, as a multiple of the usual [0.25 to 8; default:
    1]"""
    spacing: float | str | None
    """The room that a line needs from a parallel one, as a multiple of the usual [0.25 to 6;
    default: 1]"""
    least_length: float | str | None
    """The shortest stroke that is kept, as a multiple of the usual [0 to 4; default: 1]"""
    taper: float | str | None
    """The length of a stroke's tapered ends, as a multiple of the usual [0 to 4; default: 1]"""
    emphasis: float | str | None
    """The most by which a step in depth multiplies a line's importance [1 to 4; default: 2]"""
    thinning: float | str | None
    """How much thinner lines are where they are dense [0 to 4; default: 1]"""
    painted: float | str | None
    """How much vertex colour steers importance: dark draws more, or less if negative [-1 to 1;
    default: 0]"""
    no_eliminate: bool | None
    """Keep every line: no threshold, and no suppression by neighbours"""
    weight: str | Sequence[str] | Mapping[str, Any] | None
    """Multiply the importance of a line family, such as valley=1.5"""
    part_weight: str | Sequence[str] | Mapping[str, Any] | None
    """Multiply the importance of the parts whose names match, such as 'bolt*=0.5'"""
    focus: str | Numbers | None
    """Keep full detail round this point of the model, and draw the rest more sparingly"""
    focus_radius: float | str | None
    """The radius of `focus`, as a share of the picture's height [0.01 to 2; default: 0.2]"""
    show: Literal["drawing", "shaded", "color", "saliency", "curvature", "depth", "density", "importance"] | None
    """Put a surface under the ink, or show an intermediate buffer; PNG and window only
    [drawing, shaded, color, saliency, curvature, depth, density, importance; default:
    drawing]"""
    pipeline: Literal["auto", "raster", "mixed", "compute", "host"] | None
    """Hardware depth and a geometry shader, hardware depth alone, neither, or depth on the
    CPU; they draw the same [auto, raster, mixed, compute, host; default: auto]"""
    only: str | Sequence[str] | None
    """Draw these parts alone"""
    hide: str | Sequence[str] | None
    """Leave these parts out"""
    highlight: str | Sequence[str] | None
    """Draw these parts in the accent colour, over a tint of it"""
    ghost: str | Sequence[str] | None
    """Draw these parts faintly, hiding nothing, unless they are highlighted"""
    accent: str | None
    """The colour of highlighted parts [default: #d9480f]"""
    fill: Literal["material", "part"] | bool | None
    """Fill parts with flat colour under the lines [material, part]"""
    explode: float | str | None
    """Take the parts apart: `auto` moves each the way that it comes free, and a number moves
    each away from the middle by that many times its distance from it [0 to 100]"""
    explode_along: str | Numbers | None
    """Explode in this direction only"""
    explode_only: str | Sequence[str] | None
    """With `explode` auto, move these parts and leave the others in place"""
    keep_whole: str | Sequence[str] | None
    """Move and count each of these sub-assemblies as one part, such as a motor that is bought
    whole"""
    explode_gap: float | str | None
    """With `explode` auto, make the gaps this many times as wide [0.1 to 20; default: 1]"""
    move_part: str | Sequence[str] | Mapping[str, Any] | None
    """Move a part by hand, in the file's units. Give it again for more parts"""
    no_trails: bool | None
    """Leave out the dashed lines that show where moved parts belong"""
    balloons: bool | None
    """Point at each kind of part with its number; at the highlighted ones, if there are any"""
    parts_list: bool | None
    """List the numbers, names and counts of those same parts"""
    section: str | Sequence[str] | None
    """Cut the model open and hatch the cut: x (through the middle), y=12.5, z=30%, or 1,1,0=5.
    The side nearer the camera goes; +x or -x names the side instead. Give it again to cut
    along several planes"""
    cutaway: bool | None
    """Take away only the corner that is beyond all the planes: with two, a quarter of the
    model"""
    uncut: str | Sequence[str] | None
    """Leave these parts whole where a section passes through them, as shafts and bolts are"""
    hatch: float | str | None
    """How cut faces are filled: with lines this far apart on the paper, with N lines across
    the whole model, `solid`, or `none` [1 to 2000; default: 2mm]"""
    no_seams: bool | None
    """Leave out the line where two parts meet flush"""
    opaque: bool | None
    """Let glass and other transparent materials hide what is behind them"""
    title: float | str | None
    """A heading above the drawing"""
    caption: float | str | None
    """Text below the drawing, wrapped to its width"""
    footer: float | str | None
    """A small line at the very foot"""
    view_labels: bool | None
    """Write each view's name below it"""
    note: str | Sequence[str] | Mapping[str, Any] | None
    """Text with a leader that points at a part. Give it again for more notes"""
    title_block: str | Sequence[str] | Mapping[str, Any] | None
    """A field of the title block, such as Material=Steel; {scale} stands for the scale. Give
    it again for more fields"""
    centre_lines: bool | None
    """Mark the centres and axes of holes and round parts, in views that look along or across
    them"""
    dimensions: bool | None
    """Give the overall sizes and the diameters of holes in millimetres, in views along an axis"""
    text_size: float | str | None
    """The size of the font [1 to 50; default: 3.5mm]"""
    page: str | Numbers | None
    """Draw on a sheet of paper: a0 to a6, letter, legal, tabloid, or a size such as 120x80mm"""
    landscape: bool | None
    """Lay the sheet with its long side across"""
    margin: float | str | None
    """The clear border of the sheet [default: 10mm]"""
    dpi: float | str | None
    """Pixels to an inch: of a page's PNG [default: 300], or of `size` when printed [default:
    96] [1 to 9600]"""
    scale: str | Numbers | None
    """Draw true to size, in parallel: 1:2, 5:1, or `auto` for the largest usual scale that
    fits. With no `page`, the page is cut to fit"""
    units: Literal["um", "mm", "cm", "m", "in", "ft"] | None
    """What one of the file's units is [default: what the file says, else mm] [um, mm, cm, m,
    in, ft]"""
    scale_bar: bool | None
    """Add a scale bar; the view is then parallel"""
    sheet: Literal["first-angle", "third-angle"] | None
    """Put the views of `view` on one sheet, aligned in first- or third-angle projection
    [first-angle, third-angle]"""
    section_view: str | Sequence[str] | Mapping[str, Any] | None
    """Add a section to the sheet, with its cutting line in another view: A=x, or any plane
    that `section` takes. Give it again for more"""
    detail_view: str | Sequence[str] | Mapping[str, Any] | None
    """Add a magnified circle of one of the sheet's views, round a point or a part:
    B=front,0,0,40,12 or B=iso,nut. Give it again for more"""
    per_view: str | Sequence[str] | Mapping[str, Any] | None
    """Set an option for one of the sheet's views, such as iso.style=ink, A.uncut=shaft or
    B.scale=5:1. Give it again for more"""
    pen: str | float | Sequence[str | float] | None
    """Pen widths, heaviest first, such as 0.5mm,0.25mm [default: the style's own; 0.3mm for
    `plot`] [0.02 to 50]"""
    plot: bool | None
    """For a plotter or laser: centre lines, a layer per pen, nothing retraced, short travel
    [default page: a4]"""
