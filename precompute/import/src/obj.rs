//! Wavefront OBJ. The whole file is one mesh, whose faces objects, groups and materials label.

use std::collections::HashMap;

use drypoint_cache::Material;
use rayon::prelude::*;

use crate::error::{Fault, Parsed, Place, quoted};
use crate::files::Folder;
use crate::piece::{NO_NORMAL, NO_NORMALS, Piece, color_of_either_range};
use crate::text::{self, Cursor};
use crate::{RawMesh, RawScene, damage, hierarchy, limits, mtl, polygon};

/// Statements that make no surface: the format's own, well-known additions, and those of a material
/// library that was pasted in.
const IGNORED: &str = "vp vc vw t mg lod bevel c_interp d_interp shadow_obj trace_obj maplib usemap \
    cstype deg bmat step curv2 parm trim hole scrv sp end con ctech stech \
    newmtl ka kd ks ke tf ns ni d tr illum";

pub(crate) fn parse(bytes: &[u8], folder: &mut Folder) -> Parsed<RawScene> {
    let text = text::decode(bytes);
    damage::check_text(&text, damage::FEWEST_IN_TEXT)?;
    parse_text(&text, folder).map_err(|fault| fault.in_text(&text))
}

fn parse_text(text: &[u8], folder: &mut Folder) -> Parsed<RawScene> {
    // Negative indices count back from the current line, so a chunk must know what came before it.
    let chunks = Cursor::new(text).chunks(|_| true);
    let counts: Vec<_> = chunks.par_iter().map(|&chunk| Counts::of(chunk)).collect();
    let mut total = Counts::default();
    let mut starts = Vec::new();
    for (chunk, count) in chunks.into_iter().zip(counts) {
        starts.push((chunk, total));
        total.positions += count.positions;
        total.normals += count.normals;
    }
    limits::VERTICES.check(total.positions.max(total.normals) as u64)?;
    let read = text::parse_each(&starts, |&(chunk, before)| read_chunk(chunk, before, total))?;

    let (mut pieces, mut labels, mut before) = (Vec::new(), Vec::new(), Elements::default());
    for (piece, in_chunk) in read {
        labels.extend(
            in_chunk
                .into_iter()
                .map(|(at, label)| (before.and(at), label)),
        );
        before = before.and(Elements::of(&piece.mesh));
        pieces.push(piece);
    }
    let mut whole = Piece::join(pieces);
    if whole.mesh.normal_indices.is_empty() {
        whole.mesh.normals = Vec::new();
    }
    let mut scene = whole.into_scene("OBJ");
    apply_labels(&labels, &mut scene, folder)?;
    Ok(scene)
}

#[derive(Clone, Copy, Default)]
struct Counts {
    positions: usize,
    normals: usize,
}

impl Counts {
    fn of(mut chunk: Cursor) -> Self {
        let mut counts = Self::default();
        while chunk.next_record() {
            match chunk.word() {
                [b'v' | b'V'] => counts.positions += 1,
                [b'v' | b'V', b'n' | b'N'] => counts.normals += 1,
                _ => {}
            }
            chunk.skip_line();
        }
        counts
    }
}

/// A statement that bears on the faces after it, or on the whole file.
enum Label<'a> {
    Material(&'a [u8]),
    Library(&'a [u8]),
    Smoothing(u32),
    Object(&'a [u8]),
    Group(&'a [u8]),
    FreeForm,
    Points,
    /// A keyword that OBJ lacks, with nothing after it that could be a face.
    Unknown(&'a [u8]),
}

#[derive(Clone, Copy, Default)]
struct Elements {
    triangles: usize,
    wires: usize,
}

impl Elements {
    fn of(mesh: &RawMesh) -> Self {
        Self {
            triangles: mesh.triangles.len(),
            wires: mesh.wires.len(),
        }
    }

    fn and(self, more: Self) -> Self {
        Self {
            triangles: self.triangles + more.triangles,
            wires: self.wires + more.wires,
        }
    }
}

/// Each with the count of elements before it.
type Labels<'a> = Vec<(Elements, Label<'a>)>;

fn read_chunk(mut cursor: Cursor, before: Counts, total: Counts) -> Parsed<(Piece, Labels)> {
    let (mut piece, mut labels) = (Piece::default(), Vec::new());
    let mut corners = Corners::default();
    while cursor.next_record() {
        let start = cursor.at;
        let seen = Counts {
            positions: before.positions + piece.mesh.positions.len(),
            normals: before.normals + piece.mesh.normals.len(),
        };
        match cursor.word() {
            [b'v' | b'V'] => read_vertex(&mut cursor, &mut piece)?,
            [b'v' | b'V', b'n' | b'N'] => {
                // A damaged normal is no normal; the surface is still whole.
                let normal = cursor.point().unwrap_or_default();
                piece.mesh.normals.push(normal.as_vec3());
            }
            [b'v' | b'V', b't' | b'T'] => {}
            [b'f' | b'F'] | b"fo" => {
                corners.read(&mut cursor, seen, total)?;
                if corners.positions.len() < 3 && cursor.rest().is_empty() {
                    return Err(cursor.expected("three corners"));
                }
                let added = corners.add_face(&mut piece);
                added.map_err(|fault| fault.or_place(Place::Byte(start)))?;
            }
            [b'l' | b'L'] => {
                corners.read(&mut cursor, seen, total)?;
                let segments = corners.positions.array_windows::<2>();
                piece.mesh.wires.extend(segments);
            }
            keyword => {
                let label = read_label(keyword, &mut cursor)?;
                labels.extend(label.map(|label| (Elements::of(&piece.mesh), label)));
            }
        }
        cursor.skip_line();
    }
    Ok((piece, labels))
}

#[inline]
fn read_vertex(cursor: &mut Cursor, piece: &mut Piece) -> Parsed<()> {
    piece.mesh.positions.push(cursor.point()?);
    // One more number is a weight, which only curves use; three are a colour.
    let (mut extra, mut count) = ([0.0; 3], 0);
    while count < 3 && cursor.more() {
        extra[count] = cursor.number()?;
        count += 1;
    }
    if count == 3 {
        piece.color_vertex(color_of_either_range(&extra));
    }
    Ok(())
}

fn read_label<'a>(keyword: &'a [u8], cursor: &mut Cursor<'a>) -> Parsed<Option<Label<'a>>> {
    Ok(Some(match keyword.to_ascii_lowercase().as_slice() {
        b"usemtl" => Label::Material(cursor.line()),
        b"mtllib" => Label::Library(cursor.line()),
        b"o" => Label::Object(cursor.line()),
        b"g" => Label::Group(cursor.line()),
        b"p" => Label::Points,
        b"call" => {
            return Err(cursor.fault(
                "`call` includes another file, which is not read: export the model as one file",
            ));
        }
        b"surf" | b"curv" => Label::FreeForm,
        b"s" => Label::Smoothing(match cursor.word() {
            on if on.eq_ignore_ascii_case(b"on") => 1,
            number => Cursor::new(number).digits().unwrap_or(0) as u32,
        }),
        // Skipping a vertex would shift the number of every later one.
        [b'v' | b'f', next, ..] if !next.is_ascii_alphabetic() => {
            let keyword = quoted(keyword);
            return Err(cursor.fault(format!("{keyword}: a space must follow the keyword")));
        }
        known if IGNORED.split(' ').any(|word| word.as_bytes() == known) => return Ok(None),
        _ if holds_only_numbers(*cursor) => {
            let keyword = quoted(keyword);
            return Err(cursor.fault(format!(
                "{keyword} is not a statement of OBJ, and may be a face or a vertex: write `f` or `v`, or `#` to skip the line"
            )));
        }
        _ => Label::Unknown(keyword),
    }))
}

/// Whether the rest of the line could be the corners of a face or the coordinates of a vertex.
fn holds_only_numbers(mut cursor: Cursor) -> bool {
    let words = std::iter::from_fn(|| Some(cursor.word()).filter(|word| !word.is_empty()));
    let is_number = |word: &[u8]| word.iter().all(|byte| b"0123456789+-./,eE".contains(byte));
    let numbers: Vec<_> = words.map(is_number).collect();
    numbers.len() >= 3 && !numbers.contains(&false)
}

/// The corners of one face or line.
#[derive(Default)]
struct Corners {
    positions: Vec<u32>,
    /// Stops at the last corner that has a normal.
    normals: Vec<u32>,
}

impl Corners {
    #[inline]
    fn read(&mut self, cursor: &mut Cursor, seen: Counts, total: Counts) -> Parsed<()> {
        self.positions.clear();
        self.normals.clear();
        while cursor.more() {
            let mut start = *cursor;
            let position = cursor.digits();
            let mut after_slash = || {
                (cursor.peek() == b'/').then(|| cursor.at += 1)?;
                cursor.digits()
            };
            let (_texture, normal) = (after_slash(), after_slash());
            let Some(position) = position.filter(|_| cursor.at_word_end()) else {
                return Err(start.expected("a corner such as 7, 7/2, 7//3 or 7/2/3"));
            };
            let Some(position) = resolve(position, seen.positions, total.positions) else {
                return Err(out_of_range(start.at, position, total.positions));
            };
            // Exporters do write indices of normals that they leave out; the surface is still whole.
            if let Some(normal) = normal.and_then(|n| resolve(n, seen.normals, total.normals)) {
                self.normals.resize(self.positions.len(), NO_NORMAL);
                self.normals.push(normal);
            }
            self.positions.push(position);
        }
        Ok(())
    }

    #[inline]
    fn add_face(&mut self, piece: &mut Piece) -> Parsed<()> {
        if !self.normals.is_empty() {
            self.normals.resize(self.positions.len(), NO_NORMAL);
            let mesh = &mut piece.mesh;
            mesh.normal_indices.resize(mesh.triangles.len(), NO_NORMALS);
            mesh.normal_indices.extend(polygon::fan(&self.normals));
        }
        piece.add_polygon(&self.positions)
    }
}

/// From an index that counts from 1, or back from the latest, to one that counts from 0.
#[inline]
fn resolve(index: i64, seen: usize, total: usize) -> Option<u32> {
    let index = index + if index < 0 { seen as i64 } else { -1 };
    ((index as u64) < total as u64).then_some(index as u32)
}

fn out_of_range(at: usize, index: i64, vertices: usize) -> Fault {
    let cause = format!(
        "vertex index {index} is out of range: there are {vertices} vertices, numbered from 1"
    );
    Fault::at(at, cause)
}

fn apply_labels(labels: &Labels, scene: &mut RawScene, folder: &mut Folder) -> Parsed<()> {
    let (mut materials, mut groups) = (vec![(0, &b""[..])], vec![(0, 0)]);
    let (mut libraries, mut free_forms, mut has_points) = (Vec::new(), 0, false);
    let mut unknown = Vec::new();
    for &(Elements { triangles: at, .. }, ref label) in labels {
        match *label {
            Label::Material(name) => materials.push((at, name)),
            Label::Smoothing(group) => groups.push((at, group)),
            Label::Library(names) => libraries.push(names),
            Label::Object(_) | Label::Group(_) => {}
            Label::FreeForm => free_forms += 1,
            Label::Points => has_points = true,
            Label::Unknown(keyword) => unknown.push(keyword),
        }
    }
    if has_points {
        scene.warnings.push("loose points are not drawn".to_owned());
    }
    if let Some(first) = unknown.first() {
        let (first, count) = (quoted(first), unknown.len());
        let warning =
            format!("lines that are not OBJ were skipped: {count}, the first with {first}");
        scene.warnings.push(warning);
    }
    name_parts(labels, scene);
    let mesh = &mut scene.meshes[0];
    let triangles = mesh.triangles.len();
    if free_forms > 0 {
        let cause = "free-form curves and surfaces are not read: export them as polygons";
        if triangles == 0 {
            return Err(Fault::whole(cause));
        }
        scene.warnings.push(cause.to_owned());
    }
    if groups.iter().any(|&(_, group)| group != 0) {
        for (end, group) in runs(&groups, triangles) {
            mesh.smoothing_groups.resize(end, group);
        }
    }
    if materials.len() > 1 {
        let looks =
            mtl::read_libraries(libraries, folder, &mut scene.warnings, &mut scene.textures);
        let mut slots = HashMap::new();
        for (end, name) in runs(&materials, triangles) {
            let slot = *slots.entry(name).or_insert_with(|| {
                let look = looks.get(name).copied().unwrap_or_default();
                mesh.is_textured.push(look.is_textured);
                scene.materials.push(Material {
                    name: String::from_utf8_lossy(name).into_owned(),
                    color: look.color,
                });
                scene.materials.len() - 1
            });
            limits::MATERIALS.check(slots.len() as u64)?;
            mesh.face_materials.resize(end, slot as u16);
        }
        mesh.materials = (0..slots.len() as u32).collect();
    }
    Ok(())
}

/// Groups lie within objects. An object or a group whose name comes again is carried on.
fn name_parts(labels: &Labels, scene: &mut RawScene) {
    let mut known = HashMap::new();
    let mut node = |name: &'_ [u8], parent: Option<usize>| {
        let group = hierarchy::group(name, parent);
        *known
            .entry((group.name.clone(), parent))
            .or_insert_with(|| {
                scene.groups.push(group);
                scene.groups.len() - 1
            })
    };
    let (mut object, mut changes) = (None, vec![(Elements::default(), None)]);
    for &(at, ref label) in labels {
        let current = match *label {
            Label::Object(name) => {
                object = (!name.is_empty()).then(|| node(name, None));
                object
            }
            // These are what the format calls faces in no group, and what Blender writes for them.
            Label::Group(b"" | b"default" | b"off" | b"(null)") => object,
            Label::Group(name) => Some(node(name, object)),
            _ => continue,
        };
        changes.push((at, current));
    }
    let mesh = &scene.meshes[0];
    let runs_of = |at: fn(Elements) -> usize| {
        let changes: Vec<_> = changes
            .iter()
            .map(|&(elements, group)| (at(elements), group))
            .collect();
        runs(&changes, at(Elements::of(mesh))).collect::<Vec<_>>()
    };
    let wires = runs_of(|elements| elements.wires).into_iter();
    let wires = wires.map(|(end, group)| (mesh.triangles.len() + end, group));
    let runs: Vec<_> = runs_of(|elements| elements.triangles)
        .into_iter()
        .chain(wires)
        .collect();
    if runs.iter().any(|(_, group)| group.is_some()) {
        let runs = runs
            .into_iter()
            .map(|(end, group)| (end, group.unwrap_or_else(|| node(b"default", None))));
        scene.meshes[0].set_groups(runs.collect::<Vec<_>>());
    }
}

/// From the triangles at which a value changes, to the ends of its runs that are not empty.
fn runs<T: Copy>(changes: &[(usize, T)], total: usize) -> impl Iterator<Item = (usize, T)> {
    let ends = changes[1..].iter().map(|change| change.0).chain([total]);
    let spans = changes.iter().zip(ends);
    spans.filter_map(|(&(start, value), end)| (start < end).then_some((end, value)))
}
