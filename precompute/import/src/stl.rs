//! STL, binary and ASCII. Its normals say nothing that the corners do not, and are not kept.

use drypoint_cache::UpAxis;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::error::{Fault, Parsed, quoted};
use crate::piece::Piece;
use crate::text::{self, Cursor};
use crate::{RawMesh, RawScene, limits};

const HEADER: usize = 84;
const FACET: usize = 50;

pub(crate) fn parse(bytes: &[u8]) -> Parsed<RawScene> {
    let scene = if is_text(bytes) {
        let text = text::decode(bytes);
        let piece = parse_text(&text).map_err(|fault| fault.in_text(&text))?;
        piece.into_scene("STL (ASCII)")
    } else {
        RawScene {
            format: "STL (binary)".to_owned(),
            ..RawScene::of_mesh("", parse_binary(bytes)?)
        }
    };
    Ok(RawScene {
        up: UpAxis::Z,
        ..scene
    })
}

fn declared_facets(bytes: &[u8]) -> Option<usize> {
    let count = bytes.get(HEADER - 4..)?.first_chunk()?;
    Some(u32::from_le_bytes(*count) as usize)
}

/// Many binary files begin with "solid" too, but soon have bytes that no text has.
fn is_text(bytes: &[u8]) -> bool {
    let fits = declared_facets(bytes).is_some_and(|count| HEADER + FACET * count == bytes.len());
    let start = text::decode(&bytes[..bytes.len().min(HEADER + 4 * FACET)]);
    // A text file's name for its solid may be padded with zeros.
    let has_keyword = memchr::memmem::find(&start.to_ascii_lowercase(), b"outer loop").is_some();
    !fits && (has_keyword || !start.iter().any(|&byte| byte < b'\t'))
}

fn parse_binary(bytes: &[u8]) -> Parsed<RawMesh> {
    let declared = declared_facets(bytes)
        .ok_or_else(|| Fault::at(bytes.len(), "the file is cut short, within its header"))?;
    let (facets, remainder) = bytes[HEADER..].as_chunks::<FACET>();
    // Writers that stream cannot go back to fill in the count.
    let is_unfilled = declared == 0 && remainder.is_empty();
    let count = if is_unfilled { facets.len() } else { declared };
    if count > facets.len() || (count < facets.len() && remainder.is_empty()) {
        let held = facets.len();
        let reason = if count > held {
            "is cut short, or "
        } else {
            ""
        };
        let cause = format!(
            "the header declares {count} triangles, but there are {held}: the file {reason}has a wrong count"
        );
        return Err(Fault::at(HEADER - 4, cause));
    }
    limits::TRIANGLES.check(count as u64)?;
    let corner = |index: usize| -> DVec3 {
        let at = 12 + 12 * (index % 3);
        let words = facets[index / 3][at..at + 12].as_chunks::<4>().0;
        Vec3::from_array(std::array::from_fn(|axis| f32::from_le_bytes(words[axis]))).as_dvec3()
    };
    let triangle = |facet: u32| [3 * facet, 3 * facet + 1, 3 * facet + 2];
    Ok(RawMesh {
        positions: (0..3 * count).into_par_iter().map(corner).collect(),
        triangles: (0..count as u32).into_par_iter().map(triangle).collect(),
        ..RawMesh::default()
    })
}

fn parse_text(text: &[u8]) -> Parsed<Piece> {
    let chunks = Cursor::new(text).chunks(|mut line| line.word().eq_ignore_ascii_case(b"facet"));
    let read = text::parse_each(&chunks, |&chunk| read_chunk(chunk))?;
    if read.last().is_some_and(|&(_, is_closed)| !is_closed) {
        let cause = "the file ends without `endsolid`: it may be cut short";
        return Err(Fault::at(text.len(), cause));
    }
    let mut pieces: Vec<_> = read.into_iter().map(|(piece, _)| piece).collect();
    let mut before = 0;
    for Piece { mesh, .. } in &mut pieces {
        limits::VERTICES.check((before + mesh.positions.len()) as u64)?;
        let corners = mesh.triangles.as_flattened_mut();
        corners.iter_mut().for_each(|index| *index += before as u32);
        before += mesh.positions.len();
    }
    Ok(Piece::join(pieces))
}

/// Also says whether the chunk's last solid was ended.
fn read_chunk(mut cursor: Cursor) -> Parsed<(Piece, bool)> {
    let (mut piece, mut corners, mut is_closed) = (Piece::default(), Vec::new(), false);
    while cursor.next_record() {
        let word = cursor.word();
        let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
        let begins = |keyword: &[u8]| {
            let start = word.get(..keyword.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(keyword))
        };
        if is(b"vertex") {
            corners.push(piece.mesh.positions.len() as u32);
            piece.mesh.positions.push(cursor.point()?);
        } else if is(b"endloop") {
            if corners.len() < 3 {
                return Err(cursor.fault("a facet has fewer than three vertices"));
            }
            piece.add_polygon(&corners)?;
            corners.clear();
        } else if !corners.is_empty() && !cursor.rest().is_empty() {
            let cause = format!("expected `vertex` or `endloop`, but found {}", quoted(word));
            return Err(cursor.fault(cause));
        } else if is(b"facet") || is(b"outer") {
            is_closed = false;
            // Past the normal, to the end of the line or to a `vertex` on it.
            let is_skipped = |byte: &&u8| !matches!(byte, b'\n' | b'\r' | b'#' | b'v' | b'V');
            cursor.at += cursor.rest().iter().take_while(is_skipped).count();
        } else if begins(b"solid") || is(b"color") {
            is_closed = false;
            cursor.skip_line();
        } else if begins(b"endsolid")
            || (is(b"end") && cursor.word().eq_ignore_ascii_case(b"solid"))
        {
            is_closed = true;
            cursor.skip_line();
        } else if !is(b"endfacet") && !cursor.rest().is_empty() {
            return Err(cursor.fault(format!("{} is not a keyword of STL", quoted(word))));
        }
    }
    Ok((piece, is_closed && corners.is_empty()))
}
