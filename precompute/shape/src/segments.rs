//! The pieces of one family's lines, a piece in each face that it crosses, and how they join.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use drypoint_cache::{Face, HalfEdge};
use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use crate::Surface;
use crate::crests::{Field, Fields};
use crate::lanes::{
    Block, Ids, LANES, Mask, bits, gather, items, lane_numbers, look_up, per_block, rows, widest,
};

/// End `k` of segment `s`, numbered `2 s + k`.
pub type EndId = u32;
pub const NO_END: EndId = u32::MAX;

/// Where a line crosses an edge. The faces on its two sides agree on it to the bit.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct End {
    pub position: Vec3,
    /// The end at the same place in the next face, or [`NO_END`].
    pub joins: EndId,
}

pub struct Segments {
    /// The corner that each segment parts from the other two, as the edge that starts there.
    apexes: Vec<u32>,
    /// The first on that edge, and the second on the one before it.
    pub ends: Vec<[End; 2]>,
    /// False where curvature has a trough along the segment, and no crest.
    pub is_crest: Vec<bool>,
}

impl Segments {
    pub fn new(surface: &Surface, fields: &[Field]) -> Self {
        let finder = Finder {
            surface,
            faces: &surface.geometry.faces,
            twins: surface.geometry.twins.as_flattened(),
            fields,
        };
        let cuts = per_block!(finder.faces.len(), |simd, block| finder.cuts(simd, &block));
        let mut cuts: Vec<_> = cuts.collect();
        let apexes = number(&mut cuts);
        let blocks = per_block!(apexes.len(), |simd, block| {
            finder.segments(simd, &cuts, &look_up(&apexes, &block.ids))
        });
        let (ends, is_crest) = blocks.unzip();
        Self {
            ends: items(ends, apexes.len()),
            is_crest: items(is_crest, apexes.len()),
            apexes,
        }
    }

    #[inline]
    pub fn edge_of(&self, end: EndId) -> HalfEdge {
        edge_at(HalfEdge(self.apexes[end as usize / 2]), end % 2)
    }
}

#[inline(always)]
fn edge_at(apex: HalfEdge, side: u32) -> HalfEdge {
    HalfEdge::new(apex.face(), (apex.edge() + 2 * side as usize) % 3)
}

/// The segments in a block of faces.
#[derive(Clone, Copy)]
struct Cuts {
    /// For each corner, the faces in which it is the apex, as bits.
    by_apex: [u16; 3],
    /// The number of the first.
    first: u32,
}

impl Cuts {
    #[inline(always)]
    fn faces(&self) -> u16 {
        self.by_apex[0] | self.by_apex[1] | self.by_apex[2]
    }

    #[inline(always)]
    fn end_on(&self, edge: HalfEdge) -> EndId {
        let bit = 1 << (edge.face().index() % LANES);
        let segment = self.first + (self.faces() & (bit - 1)).count_ones();
        let is_first = self.by_apex[edge.edge()] & bit != 0;
        let is_second = self.by_apex[(edge.edge() + 1) % 3] & bit != 0;
        select_unpredictable(
            is_first | is_second,
            2 * segment + u32::from(is_second),
            NO_END,
        )
    }
}

/// Numbers the segments in the order of their faces, and lists their apexes.
fn number(cuts: &mut [Cuts]) -> Vec<u32> {
    let mut count = 0;
    for block in cuts.iter_mut() {
        block.first = count;
        count += block.faces().count_ones();
    }
    let mut apexes = vec![0; count as usize + LANES];
    widest!(|simd| for (index, block) in cuts.iter().enumerate() {
        let mut edges = (lane_numbers(simd) + (index * LANES) as u32) * 3;
        for corner in 1..3 {
            let is_apex = Mask::from_bitmask(simd, block.by_apex[corner].into());
            edges = is_apex.select(edges + corner as u32, edges);
        }
        let edges = edges.compress(Mask::from_bitmask(simd, block.faces().into()));
        edges.store_slice(&mut apexes[block.first as usize..][..LANES]);
    });
    apexes.truncate(count as usize);
    apexes
}

struct Finder<'a> {
    surface: &'a Surface<'a>,
    faces: &'a [Face],
    twins: &'a [HalfEdge],
    fields: &'a [Field],
}

impl Finder<'_> {
    #[inline(always)]
    fn cuts<S: Simd>(&self, simd: S, block: &Block) -> Cuts {
        let [a, b, c, _] = gather(simd, self.surface.faces, &block.ids);
        let a = Fields::gather(simd, self.fields, &a.to_bits());
        let b = Fields::gather(simd, self.fields, &b.to_bits());
        let c = Fields::gather(simd, self.fields, &c.to_bits());
        let (used, ab, bc, ca) = (block.used(simd), a.opposes(b), b.opposes(c), c.opposes(a));
        Cuts {
            by_apex: [
                bits(used & ab & ca & !bc),
                bits(used & bc & ab & !ca),
                bits(used & ca & bc & !ab),
            ],
            first: 0,
        }
    }

    #[inline(always)]
    fn segments<S: Simd>(
        &self,
        simd: S,
        cuts: &[Cuts],
        apexes: &Ids,
    ) -> ([[End; 2]; LANES], [bool; LANES]) {
        let mut joins = [[NO_END; LANES]; 2];
        for lane in 0..LANES {
            let apex = HalfEdge(apexes[lane]);
            let face = &self.faces[apex.face().index()];
            for (side, joins) in (0..).zip(&mut joins) {
                let edge = edge_at(apex, side);
                if !face.is_sharp(edge.edge()) {
                    let twin = self.twins[edge.0 as usize];
                    joins[lane] = cuts[twin.face().index() / LANES].end_on(twin);
                }
            }
        }

        let corners = self.surface.corners(simd, apexes);
        let (apex, field) = (
            self.surface.positions(simd, &corners[0]),
            Fields::gather(simd, self.fields, &corners[0]),
        );
        // The ends again, from the apex: a difference of positions would round too coarsely.
        let [mut ends, mut offsets] = [[apex; 2]; 2];
        for (side, end) in ends.iter_mut().enumerate() {
            let other = self.surface.positions(simd, &corners[side + 1]);
            let there = Fields::gather(simd, self.fields, &corners[side + 1]);
            *end = apex * there.crossing(field) + other * field.crossing(there);
            offsets[side] = (other - apex) * field.crossing(there);
        }
        // Curvature must rise from the apex to the line.
        let along = offsets[1] - offsets[0];
        let to_line = offsets[0] * along.length_squared() - along * offsets[0].dot(along);
        let is_crest = bits(field.rise.dot(to_line).simd_ge(0.0));

        let ([a, b], [to_a, to_b]) = (ends, bytemuck::cast::<_, [[f32; LANES]; 2]>(joins));
        let (to_a, to_b) = (to_a.simd_into(simd), to_b.simd_into(simd));
        let mut flags = [false; LANES];
        for (lane, flag) in flags.iter_mut().enumerate() {
            *flag = is_crest >> lane & 1 != 0;
        }
        (
            bytemuck::cast(rows([a.x, a.y, a.z, to_a, b.x, b.y, b.z, to_b])),
            flags,
        )
    }
}
