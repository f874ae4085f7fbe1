//! STL, binary and ASCII. Its normals say nothing that the corners do not, and are not kept.

use std::borrow::Cow;

use drypoint_cache::UpAxis;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::error::{Fault, Parsed, quoted};
use crate::piece::Piece;
use crate::text::{self, Cursor};
use crate::{RawMesh, RawScene, damage, hierarchy, limits};

const HEADER: usize = 84;
const FACET: usize = 50;
/// Facets that are nothing but zeros were never written if there are this many at the end of the
/// file, or this many in a row anywhere, which is a block of a disk.
const UNWRITTEN: (usize, usize) = (2, 4096 / FACET - 1);

pub(crate) fn parse(bytes: &[u8]) -> Parsed<RawScene> {
    let scene = if is_text(bytes) {
        let text = text::decode(bytes);
        damage::check_counted_text(&text)?;
        parse_text(&text).map_err(|fault| fault.in_text(&text))?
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

pub(crate) fn has_binary_length(bytes: &[u8]) -> bool {
    declared_facets(bytes).is_some_and(|count| HEADER + FACET * count == bytes.len())
}

/// Many binary files begin with "solid" too, but soon have bytes that no text has.
fn is_text(bytes: &[u8]) -> bool {
    let start = text::decode(&bytes[..bytes.len().min(HEADER + 4 * FACET)]);
    // A text file's name for its solid may be padded with zeros.
    let has_keyword = memchr::memmem::find(&start.to_ascii_lowercase(), b"outer loop").is_some();
    !has_binary_length(bytes) && (has_keyword || !start.iter().any(|&byte| byte < b'\t'))
}

/// The facets of each of the files that were joined end to end: mostly there is one.
fn binary_solids(bytes: &[u8]) -> Parsed<Vec<&[[u8; FACET]]>> {
    let declared = declared_facets(bytes)
        .ok_or_else(|| Fault::at(bytes.len(), "the file is cut short, within its header"))?;
    let (facets, remainder) = bytes[HEADER..].as_chunks::<FACET>();
    // Writers that stream cannot go back to fill in the count.
    if declared == 0 && remainder.is_empty() {
        return Ok(vec![facets]);
    }
    let (mut solids, mut rest) = (Vec::new(), bytes);
    while let Some(count) = declared_facets(rest)
        && let Some(own) = rest[HEADER..].as_chunks::<FACET>().0.get(..count)
        && (count > 0 || solids.is_empty())
    {
        solids.push(own);
        rest = &rest[HEADER + FACET * count..];
    }
    // Some writers sign their files, or end them as if they were text.
    let is_signature = rest.len() < FACET || (rest.len() < HEADER + FACET && rest.is_ascii());
    if !solids.is_empty() && (is_signature || damage::is_padding(rest)) {
        return Ok(solids);
    }
    if !solids.is_empty() && !remainder.is_empty() {
        return Err(damage::left_over(bytes.len() - rest.len(), rest.len()));
    }
    let held = facets.len();
    let reason = if declared > held {
        "is cut short, or "
    } else {
        ""
    };
    let cause = format!(
        "the header declares {declared} triangles, but there are {held}: the file {reason}has a wrong count"
    );
    Err(Fault::at(HEADER - 4, cause))
}

fn check_written(facets: &[[u8; FACET]]) -> Parsed<()> {
    let is_zero = |run: &[[u8; FACET]]| run.as_flattened().iter().all(|&byte| byte == 0);
    let last = facets.len().checked_sub(UNWRITTEN.0);
    // A run of a block's length covers one of these halves.
    let mut blocks = facets.chunks_exact(UNWRITTEN.1 / 2);
    let first_zero = (blocks
        .position(is_zero)
        .map(|block| block * (UNWRITTEN.1 / 2)))
    .or(last.filter(|&last| is_zero(&facets[last..])));
    first_zero.map_or(Ok(()), |facet| {
        Err(damage::unwritten(HEADER + FACET * facet))
    })
}

fn parse_binary(bytes: &[u8]) -> Parsed<RawMesh> {
    let facets = match binary_solids(bytes)?[..] {
        [only] => Cow::Borrowed(only),
        ref several => Cow::Owned(several.concat()),
    };
    check_written(&facets)?;
    let count = facets.len();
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

fn parse_text(text: &[u8]) -> Parsed<RawScene> {
    let chunks = Cursor::new(text).chunks(|mut line| line.word().eq_ignore_ascii_case(b"facet"));
    let read = text::parse_each(&chunks, |&chunk| read_chunk(chunk))?;
    if read.last().is_some_and(|chunk| !chunk.is_closed) {
        let cause = "the file ends without `endsolid`: it may be cut short";
        return Err(Fault::at(text.len(), cause));
    }
    let (mut pieces, mut solids, mut vertices, mut triangles) = (Vec::new(), Vec::new(), 0, 0);
    for mut chunk in read {
        let mesh = &mut chunk.piece.mesh;
        limits::VERTICES.check((vertices + mesh.positions.len()) as u64)?;
        let corners = mesh.triangles.as_flattened_mut();
        corners
            .iter_mut()
            .for_each(|index| *index += vertices as u32);
        solids.extend(
            chunk
                .solids
                .iter()
                .map(|&(at, name)| (triangles + at, name)),
        );
        vertices += mesh.positions.len();
        triangles += mesh.triangles.len();
        pieces.push(chunk.piece);
    }
    let mut scene = Piece::join(pieces).into_scene("STL (ASCII)");
    // The name of a lone solid is mostly its exporter's, so the file's own is the better one.
    if solids.len() > 1 {
        let ends = solids[1..].iter().map(|solid| solid.0).chain([triangles]);
        let runs = ends.zip(0..).filter(|&(end, solid)| end > solids[solid].0);
        scene.meshes[0].set_groups(runs.collect());
        let group = |(&(_, name), number): (&(usize, &[u8]), usize)| match name {
            b"" => hierarchy::group(format!("solid {number}").as_bytes(), None),
            name => hierarchy::group(name, None),
        };
        scene.groups = solids.iter().zip(1..).map(group).collect();
    }
    Ok(scene)
}

struct Chunk<'a> {
    piece: Piece,
    /// The names of those that begin here, each with the count of triangles before it.
    solids: Vec<(usize, &'a [u8])>,
    /// Whether the last solid was ended.
    is_closed: bool,
}

fn read_chunk(mut cursor: Cursor) -> Parsed<Chunk> {
    let (mut piece, mut corners, mut is_closed) = (Piece::default(), Vec::new(), false);
    let mut solids = Vec::new();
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
        } else if begins(b"solid") {
            is_closed = false;
            solids.push((piece.mesh.triangles.len(), cursor.line()));
        } else if is(b"color") {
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
    Ok(Chunk {
        piece,
        solids,
        is_closed: is_closed && corners.is_empty(),
    })
}
