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
    Block, Floats, Ids, LANES, Mask, bits, gather, items, lane_numbers, look_up, per_block, rows,
    widest,
};
use crate::vectors::Vec3s;

/// End `k` of segment `s`, numbered `2 s + k`.
pub type EndId = u32;
pub const NO_END: EndId = u32::MAX;

/// Where a line crosses an edge. The faces on its two sides agree on it to the bit.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct End {
    pub position: Vec3,
    /// The end at the same place in the next face, or [`NO_END`]. A trough joins nothing.
    pub joins: EndId,
}

pub struct Segments {
    /// The corner that each segment parts from the other two, as the edge that starts there.
    apexes: Vec<u32>,
    /// The first on that edge, and the second on the one before it.
    ends: Vec<[End; 2]>,
    /// How fast the derivative passes through zero. Negative along a trough of the curvature.
    steepness: Vec<f32>,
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
            block.warm(fields);
            block.warm(surface.vertices);
            finder.segments(simd, &cuts, &look_up(&apexes, &block.ids))
        });
        let (ends, steepness) = blocks.unzip();
        Self {
            ends: items(ends, apexes.len()),
            steepness: items(steepness, apexes.len()),
            apexes,
        }
    }

    /// For each segment, whether curvature has a crest along it.
    pub fn are_crests(&self) -> Vec<bool> {
        self.steepness
            .iter()
            .map(|own| own.is_sign_positive())
            .collect()
    }

    #[inline]
    pub fn end(&self, end: EndId) -> End {
        self.ends.as_flattened()[end as usize]
    }

    /// The mean of the faces on its two sides, since one face's wavers with its shape.
    #[inline]
    pub fn steepness_at(&self, end: EndId) -> f32 {
        let own = self.steepness[end as usize / 2];
        let other = self.steepness.get(self.end(end).joins as usize / 2);
        (own + other.filter(|&&other| other > 0.0).unwrap_or(&own)) / 2.0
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
        block.warm(self.fields);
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

    /// Of the `lanes` that are given as bits.
    #[inline(always)]
    fn joins(&self, cuts: &[Cuts], apexes: &Ids, mut lanes: u16) -> [[EndId; LANES]; 2] {
        let mut joins = [[NO_END; LANES]; 2];
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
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
        joins
    }

    /// Their ends and their steepness.
    #[inline(always)]
    fn segments<S: Simd>(
        &self,
        simd: S,
        cuts: &[Cuts],
        apexes: &Ids,
    ) -> ([[End; 2]; LANES], [f32; LANES]) {
        let [apex, next, previous] = self.surface.corners(simd, apexes);
        let apex = self.corner(simd, &apex);
        let (next, previous) = (self.corner(simd, &next), self.corner(simd, &previous));
        let (a, b) = (apex.crossing(next), apex.crossing(previous));
        let steepness = apex.steepness(next, previous);
        let crests = bits(steepness.to_bits().simd_lt(1 << 31));
        let [to_a, to_b]: [[f32; LANES]; 2] = bytemuck::cast(self.joins(cuts, apexes, crests));
        let (to_a, to_b) = (to_a.simd_into(simd), to_b.simd_into(simd));
        let ends = rows([a.x, a.y, a.z, to_a, b.x, b.y, b.z, to_b]);
        (bytemuck::cast(ends), *steepness)
    }

    #[inline(always)]
    fn corner<S: Simd>(&self, simd: S, vertices: &Ids) -> Corner<S> {
        Corner {
            position: self.surface.positions(simd, vertices),
            field: Fields::gather(simd, self.fields, vertices),
        }
    }
}

#[derive(Clone, Copy)]
struct Corner<S: Simd> {
    position: Vec3s<S>,
    field: Fields<S>,
}

impl<S: Simd> Corner<S> {
    /// The same from either end of the edge.
    #[inline(always)]
    fn crossing(self, other: Self) -> Vec3s<S> {
        self.position * other.field.crossing(self.field)
            + other.position * self.field.crossing(other.field)
    }

    /// Of a segment whose apex this is.
    #[inline(always)]
    fn steepness(self, b: Self, c: Self) -> Floats<S> {
        let (to_b, to_c) = (b.position - self.position, c.position - self.position);
        let (fall_b, fall_c) = (
            self.field.size + b.field.size,
            self.field.size + c.field.size,
        );
        let (normal, along) = (to_b.cross(to_c), to_b * fall_c - to_c * fall_b);
        // On a crest, curvature rises from the apex towards the line.
        let rise = self.field.rise.dot(normal.cross(along));
        (along.length() / normal.length().max(1e-18)).copysign(rise)
    }
}
