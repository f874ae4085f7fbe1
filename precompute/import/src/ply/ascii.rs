//! The body of an ASCII PLY.

use super::header::{Header, Kind, Scalar};
use super::{Rows, Values};
use crate::error::{Parsed, Place};
use crate::piece::{Piece, vertex_index};
use crate::text::{self, Cursor};

/// One row to a line, as nearly every file has it.
impl Values for Cursor<'_> {
    #[inline(always)]
    fn number(&mut self, _: Scalar) -> Parsed<f64> {
        Cursor::number(self)
    }

    #[inline(always)]
    fn integer(&mut self, _: Scalar) -> Parsed<i64> {
        Cursor::integer(self)
    }
}

/// Values with line breaks anywhere between them, which the format allows.
struct Flowing<'a>(Cursor<'a>);

impl Values for Flowing<'_> {
    fn number(&mut self, _: Scalar) -> Parsed<f64> {
        self.0.next_record();
        self.0.number()
    }

    fn integer(&mut self, _: Scalar) -> Parsed<i64> {
        self.0.next_record();
        self.0.integer()
    }
}

pub fn read(body: Cursor, header: &Header) -> Parsed<Vec<Piece>> {
    let (chunks, lines) = body.records();
    let declared: usize = header.elements.iter().map(|element| element.rows).sum();
    if lines != declared {
        return read_flowing(body, header).ok_or_else(|| {
            let reason = if lines < declared { "is cut short, or " } else { "" };
            body.fault(format!(
                "the header declares {declared} rows, but {lines} lines follow it: the file {reason}has a wrong count"
            ))
        });
    }
    text::parse_each(&chunks, |&(mut cursor, first)| {
        let mut rows = Rows::new(header);
        let mut to_skip = first;
        for element in &header.elements {
            let plain = element.is_plain().then_some(element.kind);
            for _ in to_skip..element.rows {
                if !cursor.next_record() {
                    return Ok(rows.piece);
                }
                let start = cursor.at;
                let read = match plain {
                    Some(Kind::Vertex) => {
                        cursor.point().map(|at| rows.piece.mesh.positions.push(at))
                    }
                    Some(Kind::Face) if cursor.rest().starts_with(b"3 ") => {
                        let triangle = read_triangle(&mut cursor, header.vertices);
                        triangle.map(|triangle| rows.piece.mesh.triangles.push(triangle))
                    }
                    _ => cursor.aside(|cursor| rows.read(element, cursor)),
                };
                read.map_err(|fault| fault.or_place(Place::Byte(start)))?;
                cursor.skip_line();
            }
            to_skip = to_skip.saturating_sub(element.rows);
        }
        Ok(rows.piece)
    })
}

/// From a row that begins with its count of 3.
#[inline(always)]
fn read_triangle(cursor: &mut Cursor, vertices: usize) -> Parsed<[u32; 3]> {
    cursor.at += 1;
    let a = vertex_index(cursor.integer()?, vertices)?;
    let b = vertex_index(cursor.integer()?, vertices)?;
    Ok([a, b, vertex_index(cursor.integer()?, vertices)?])
}

/// `None` unless the values fit the header exactly.
fn read_flowing(body: Cursor, header: &Header) -> Option<Vec<Piece>> {
    let (mut values, mut rows) = (Flowing(body), Rows::new(header));
    for element in &header.elements {
        for _ in 0..element.rows {
            rows.read(element, &mut values).ok()?;
        }
    }
    (!values.0.next_record()).then(|| vec![rows.piece])
}
