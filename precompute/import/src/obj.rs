//! Wavefront OBJ. Groups and materials only label faces, so the whole file is one mesh.

use std::collections::{HashMap, HashSet};

use drypoint_cache::{Material, Node};
use rayon::prelude::*;

use crate::error::{Fault, Parsed, Place, quoted};
use crate::files::Folder;
use crate::piece::{NO_NORMAL, NO_NORMALS, Piece, color_of_either_range};
use crate::text::{self, Cursor};
use crate::{RawScene, hierarchy, limits, mtl, polygon};

pub(crate) fn parse(bytes: &[u8], folder: &mut Folder) -> Parsed<RawScene> {
    let text = text::decode(bytes);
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

    let (mut pieces, mut labels, mut triangles) = (Vec::new(), Vec::new(), 0);
    for (piece, in_chunk) in read {
        labels.extend(in_chunk.into_iter().map(|(at, l)| (triangles + at, l)));
        triangles += piece.mesh.triangles.len();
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
}

/// Each with the count of triangles before it.
type Labels<'a> = Vec<(usize, Label<'a>)>;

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
            [b'f' | b'F'] => {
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
                labels.extend(label.map(|label| (piece.mesh.triangles.len(), label)));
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

fn read_label<'a>(keyword: &[u8], cursor: &mut Cursor<'a>) -> Parsed<Option<Label<'a>>> {
    Ok(Some(match keyword.to_ascii_lowercase().as_slice() {
        b"usemtl" => Label::Material(cursor.line()),
        b"mtllib" => Label::Library(cursor.line()),
        b"o" => Label::Object(cursor.line()),
        b"g" => Label::Group(cursor.line()),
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
        _ => return Ok(None),
    }))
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
    let (mut libraries, mut objects, mut free_forms) = (Vec::new(), Vec::new(), 0);
    for &(at, ref label) in labels {
        match *label {
            Label::Material(name) => materials.push((at, name)),
            Label::Smoothing(group) => groups.push((at, group)),
            Label::Library(names) => libraries.push(names),
            Label::Object(name) => objects.push(name),
            Label::Group(_) => {}
            Label::FreeForm => free_forms += 1,
        }
    }
    if let [name] = objects[..] {
        scene.instances[0].name = String::from_utf8_lossy(name).into_owned();
    }
    scene.groups = group_names(labels);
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

/// Each once, in the file's order.
fn group_names(labels: &Labels) -> Vec<Node> {
    let names = labels.iter().filter_map(|(_, label)| match *label {
        Label::Object(name) | Label::Group(name) => Some(name),
        _ => None,
    });
    let mut seen = HashSet::new();
    let names = names.filter(|&name| !name.is_empty() && seen.insert(name));
    let node = |name| Node {
        name: hierarchy::short(&String::from_utf8_lossy(name)).to_owned(),
        parent: None,
    };
    names.map(node).collect()
}

/// From the triangles at which a value changes, to the ends of its runs that are not empty.
fn runs<T: Copy>(changes: &[(usize, T)], total: usize) -> impl Iterator<Item = (usize, T)> {
    let ends = changes[1..].iter().map(|change| change.0).chain([total]);
    let spans = changes.iter().zip(ends);
    spans.filter_map(|(&(start, value), end)| (start < end).then_some((end, value)))
}
