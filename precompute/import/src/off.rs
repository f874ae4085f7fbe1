//! Geomview's OFF, with its prefixes for colours, normals and texture coordinates, as text or binary.

use glam::DVec3;

use crate::error::{Fault, Parsed, Place};
use crate::piece::{Piece, color_bytes, color_of_either_range, vertex_index};
use crate::text::{self, Cursor};
use crate::{RawScene, damage, limits};

/// What follows a vertex's position, in this order.
#[derive(Clone, Copy, Default)]
struct Layout {
    /// A fourth coordinate, by which the others are divided.
    weight: bool,
    normal: bool,
    color: bool,
    texture: bool,
}

pub(crate) fn parse(bytes: &[u8]) -> Parsed<RawScene> {
    let text = text::decode(bytes);
    let mut cursor = Cursor::new(&text);
    let layout = read_keyword(&mut cursor).map_err(|fault| fault.in_text(&text))?;
    let mut after = cursor;
    if after.word().eq_ignore_ascii_case(b"binary") {
        after.skip_line();
        let start = after.at
            + if after.rest().starts_with(b"\r\n") {
                2
            } else {
                1
            };
        return Ok(parse_binary(&text, start, layout)?.into_scene("OFF (binary)"));
    }
    damage::check_counted_text(&text)?;
    let piece = parse_text(cursor, layout).map_err(|fault| fault.in_text(&text))?;
    Ok(piece.into_scene("OFF"))
}

/// The keyword may be left out, and the counts may follow it with no space.
fn read_keyword(cursor: &mut Cursor) -> Parsed<Layout> {
    if cursor.next_record() && cursor.peek().is_ascii_digit() && cursor.peek() != b'4' {
        return Ok(Layout::default());
    }
    let word = { *cursor }.word().to_ascii_uppercase();
    match memchr::memmem::find(&word, b"OFF").map(|at| &word[..at]) {
        Some(prefix) if prefix.iter().all(|letter| b"STCN4".contains(letter)) => {
            cursor.at += prefix.len() + 3;
            Ok(Layout {
                weight: prefix.contains(&b'4'),
                normal: prefix.contains(&b'N'),
                color: prefix.contains(&b'C'),
                texture: prefix.contains(&b'S'),
            })
        }
        None if cursor.peek() == b'4' => Ok(Layout::default()),
        _ => Err(cursor.expected("the keyword `OFF`")),
    }
}

fn parse_text(mut cursor: Cursor, layout: Layout) -> Parsed<Piece> {
    cursor.next_record();
    let header = cursor;
    let (vertices, faces) = (cursor.count()?, cursor.count()?);
    cursor.skip_line();
    let (chunks, records) = cursor.records();
    if records != vertices.saturating_add(faces) {
        let is_short = records < vertices.saturating_add(faces);
        let reason = if is_short { "is cut short, or " } else { "" };
        // Some writers list the edges too, after the faces.
        let edges = { header }.point().map_or(0, |counts| counts.z as usize);
        if is_short || records - vertices - faces != edges {
            return Err(header.fault(format!(
                "{vertices} vertices and {faces} faces are declared, but {records} lines follow: the file {reason}has a wrong count"
            )));
        }
    }
    limits::VERTICES.check(vertices as u64)?;
    let pieces = text::parse_each(&chunks, |&(mut cursor, first)| {
        let (mut piece, mut corners) = (Piece::default(), Vec::new());
        for record in first..vertices + faces {
            if !cursor.next_record() {
                break;
            }
            let start = Place::Byte(cursor.at);
            let read = match record < vertices {
                true => read_vertex(&mut cursor, layout, &mut piece),
                false => read_face(&mut cursor, vertices, &mut corners, &mut piece),
            };
            read.map_err(|fault| fault.or_place(start))?;
            cursor.skip_line();
        }
        Ok(piece)
    })?;
    Ok(Piece::join(pieces))
}

#[inline]
fn read_vertex(cursor: &mut Cursor, layout: Layout, piece: &mut Piece) -> Parsed<()> {
    let mut position = cursor.point()?;
    if layout.weight {
        position /= cursor.number()?;
    }
    piece.mesh.positions.push(position);
    if layout.normal {
        piece.mesh.normals.push(cursor.point()?.as_vec3());
    }
    if layout.color
        && let Some(color) = read_color(cursor, 2 * usize::from(layout.texture))?
    {
        piece.color_vertex(color);
    }
    Ok(())
}

#[inline]
fn read_face(
    cursor: &mut Cursor,
    vertices: usize,
    corners: &mut Vec<u32>,
    piece: &mut Piece,
) -> Parsed<()> {
    corners.clear();
    for _ in 0..cursor.count()? {
        corners.push(vertex_index(cursor.integer()?, vertices)?);
    }
    let first = piece.mesh.triangles.len();
    piece.add_polygon(corners)?;
    if cursor.more()
        && let Some(color) = read_color(cursor, 0)?
    {
        piece.color_faces(first, color);
    }
    Ok(())
}

/// The rest of the line but for its `last` numbers. A lone number indexes a colour map that is not in the file.
fn read_color(cursor: &mut Cursor, last: usize) -> Parsed<Option<[u8; 4]>> {
    let (mut numbers, mut count) = ([0.0; 6], 0);
    while count < 4 + last && cursor.more() {
        numbers[count] = cursor.number()?;
        count += 1;
    }
    Ok((count >= 3 + last).then(|| color_of_either_range(&numbers[..count - last])))
}

/// The format is big-endian, with a count of colours after each face. Some libraries write their
/// machine's order and no such count, so each reading is tried; only one can fit the file's length.
fn parse_binary(bytes: &[u8], start: usize, layout: Layout) -> Parsed<Piece> {
    let words = bytes.get(start..).unwrap_or_default().as_chunks::<4>().0;
    let read = |is_big, has_colors| {
        let mut reader = Words {
            words,
            at: 0,
            is_big,
        };
        let piece = reader.read_mesh(layout, has_colors);
        piece.map_err(|fault| (reader.at, fault))
    };
    let mut faults = Vec::new();
    for (is_big, has_colors) in [(false, false), (false, true), (true, false), (true, true)] {
        match read(is_big, has_colors) {
            Ok(piece) => return Ok(Piece::join(vec![piece])),
            Err(fault) => faults.push(fault),
        }
    }
    faults.sort_by_key(|fault| fault.0);
    let (furthest, fault) = faults.swap_remove(faults.len() - 1);
    Err(fault.or_place(Place::Byte(start + 4 * furthest)))
}

struct Words<'a> {
    words: &'a [[u8; 4]],
    at: usize,
    is_big: bool,
}

impl<'a> Words<'a> {
    fn take(&mut self, count: usize) -> Parsed<impl Iterator<Item = u32> + use<'a>> {
        let cut_short = || Fault::whole("the file is cut short, or has a wrong count");
        let words = self.words[self.at..].get(..count).ok_or_else(cut_short)?;
        self.at += count;
        let is_big = self.is_big;
        Ok(words.iter().map(move |&word| match is_big {
            true => u32::from_be_bytes(word),
            false => u32::from_le_bytes(word),
        }))
    }

    fn count(&mut self) -> Parsed<usize> {
        Ok(self.take(1)?.sum::<u32>() as usize)
    }

    fn floats<const N: usize>(&mut self) -> Parsed<[f64; N]> {
        let mut words = self.take(N)?.map(f32::from_bits);
        Ok(std::array::from_fn(|_| words.next().map_or(0.0, f64::from)))
    }

    fn read_mesh(&mut self, layout: Layout, has_colors: bool) -> Parsed<Piece> {
        let (vertices, faces, _edges) = (self.count()?, self.count()?, self.count()?);
        if 3 * vertices + faces > self.words.len() {
            return Err(Fault::whole(
                "the counts are larger than the file: it may be cut short",
            ));
        }
        let (mut piece, mut corners) = (Piece::default(), Vec::new());
        for _ in 0..vertices {
            let mut position = DVec3::from(self.floats()?);
            if layout.weight {
                position /= self.floats::<1>()?[0];
            }
            piece.mesh.positions.push(position);
            if layout.normal {
                let normal = DVec3::from(self.floats()?);
                piece.mesh.normals.push(normal.as_vec3());
            }
            if layout.color {
                piece.color_vertex(color_bytes(&self.floats::<4>()?, 1.0));
            }
            if layout.texture {
                self.floats::<2>()?;
            }
        }
        for _ in 0..faces {
            corners.clear();
            let count = self.count()?;
            for index in self.take(count)? {
                corners.push(vertex_index(index.into(), vertices)?);
            }
            piece.add_polygon(&corners)?;
            if has_colors {
                let channels = self.count()?;
                self.take(channels).map(drop)?;
            }
        }
        if self.at < self.words.len() {
            return Err(Fault::whole("data follows the last face: a count is wrong"));
        }
        Ok(piece)
    }
}
