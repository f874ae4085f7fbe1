//! Stanford PLY: ASCII and both binary orders, with faces, triangle strips and edges.

mod ascii;
mod binary;
mod header;

use glam::DVec3;

use crate::error::Parsed;
use crate::piece::{Piece, color_bytes, vertex_index};
use crate::text::{self, Cursor};
use crate::{RawScene, damage, polygon};
use header::{COLOR, Element, Encoding, Header, Kind, NORMAL, POSITION, Property, Scalar, UNUSED};

pub(crate) fn parse(bytes: &[u8]) -> Parsed<RawScene> {
    let text = text::decode(bytes);
    let mut cursor = Cursor::new(&text);
    let header = Header::read(&mut cursor).map_err(|fault| fault.in_text(&text))?;
    let textures = crate::textures::in_ply(&text[..cursor.at]);
    let (pieces, format) = match header.encoding {
        Encoding::Ascii => {
            damage::check_counted_text(&text)?;
            let pieces = ascii::read(cursor, &header).map_err(|fault| fault.in_text(&text));
            (pieces, "PLY (ASCII)")
        }
        Encoding::Little => (
            binary::read::<false>(&text, cursor.at, &header),
            "PLY (binary)",
        ),
        Encoding::Big => (
            binary::read::<true>(&text, cursor.at, &header),
            "PLY (binary)",
        ),
    };
    let mut whole = Piece::join(pieces?);
    whole.keep_loose_wires();
    Ok(RawScene {
        textures,
        ..whole.into_scene(format)
    })
}

/// The body of a file, in either encoding.
trait Values {
    fn number(&mut self, of: Scalar) -> Parsed<f64>;
    fn integer(&mut self, of: Scalar) -> Parsed<i64>;
}

/// Reads rows of any element into a piece.
struct Rows {
    vertices: usize,
    corners: Vec<u32>,
    piece: Piece,
}

impl Rows {
    fn new(header: &Header) -> Self {
        Self {
            vertices: header.vertices,
            corners: Vec::new(),
            piece: Piece::default(),
        }
    }

    #[inline]
    fn read(&mut self, element: &Element, values: &mut impl Values) -> Parsed<()> {
        let mut slots = [0.0; UNUSED + 1];
        let first = self.piece.mesh.triangles.len();
        for &property in &element.properties {
            match property {
                Property::Value { of, slot } => slots[slot] = values.number(of)?,
                Property::List {
                    count,
                    of,
                    is_corners,
                } => {
                    let count = values.integer(count)?;
                    match (is_corners, element.kind) {
                        (false, _) => (0..count).try_for_each(|_| values.number(of).map(drop))?,
                        (true, Kind::Strips) => self.read_strips(count, of, values)?,
                        (true, _) => self.read_face(count, of, values)?,
                    }
                }
            }
        }
        let mesh = &mut self.piece.mesh;
        match element.kind {
            Kind::Vertex => {
                mesh.positions.push(DVec3::from_slice(&slots[POSITION..]));
                if element.has_three(NORMAL) {
                    mesh.normals
                        .push(DVec3::from_slice(&slots[NORMAL..]).as_vec3());
                }
                if element.has_three(COLOR) {
                    mesh.colors.push(color(element, |slot| slots[slot]));
                }
            }
            Kind::Face if element.has_three(COLOR) => {
                self.piece
                    .color_faces(first, color(element, |slot| slots[slot]));
            }
            Kind::Edge if element.slots[POSITION + 1].is_some() => {
                let end = |slot: usize| vertex_index(slots[slot] as i64, self.vertices);
                mesh.wires.push([end(POSITION)?, end(POSITION + 1)?]);
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn read_face(&mut self, count: i64, of: Scalar, values: &mut impl Values) -> Parsed<()> {
        self.corners.clear();
        for _ in 0..count {
            self.corners
                .push(vertex_index(values.integer(of)?, self.vertices)?);
        }
        self.piece.add_polygon(&self.corners)
    }

    /// An index of -1 begins a new strip. Triangles that repeat a corner only turn a strip round.
    fn read_strips(&mut self, count: i64, of: Scalar, values: &mut impl Values) -> Parsed<()> {
        self.corners.clear();
        for read in 1..=count {
            let index = values.integer(of)?;
            if index != -1 {
                self.corners.push(vertex_index(index, self.vertices)?);
            }
            if index == -1 || read == count {
                let strip = polygon::strip(&self.corners);
                let faces = strip.filter(|[a, b, c]| a != b && b != c && c != a);
                self.piece.mesh.triangles.extend(faces);
                self.corners.clear();
            }
        }
        Ok(())
    }
}

#[inline]
fn color(element: &Element, value: impl Fn(usize) -> f64) -> [u8; 4] {
    let channel = |slot: usize| element.slots[slot].map_or(1.0, |of| value(slot) / of.full());
    color_bytes(&[COLOR, COLOR + 1, COLOR + 2, COLOR + 3].map(channel), 1.0)
}
