//! A hierarchy of boxes, to find those that overlap.

use glam::{Affine3A, Vec3A};

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self {
        low: Vec3A::INFINITY,
        high: Vec3A::NEG_INFINITY,
    };

    #[inline]
    pub fn of(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| {
            all.union(Self {
                low: point,
                high: point,
            })
        })
    }

    #[inline]
    pub fn of_triangle([a, b, c]: [Vec3A; 3]) -> Self {
        Self {
            low: a.min(b).min(c),
            high: a.max(b).max(c),
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self {
            low: self.low - margin,
            high: self.high + margin,
        }
    }

    /// The box round this one when it is moved.
    #[inline]
    pub fn moved(&self, transform: &Affine3A) -> Self {
        let centre = transform.transform_point3a(self.centre());
        let reach = transform.matrix3.abs() * (self.size() * 0.5);
        Self {
            low: centre - reach,
            high: centre + reach,
        }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }

    #[inline]
    pub fn centre(&self) -> Vec3A {
        (self.low + self.high) * 0.5
    }

    #[inline]
    pub fn size(&self) -> Vec3A {
        self.high - self.low
    }
}

/// Nodes are in depth-first order, and a node of `n` items has `n / 2` in its first child.
pub struct Tree {
    nodes: Vec<Aabb>,
    items: Vec<u32>,
}

impl Tree {
    pub fn new(boxes: &[Aabb]) -> Self {
        let mut centres: Vec<_> = boxes
            .iter()
            .zip(0..)
            .map(|(item, index)| (item.centre().to_array(), index))
            .collect();
        let mut nodes = Vec::with_capacity(boxes.len() * 2);
        if !boxes.is_empty() {
            grow(&mut nodes, &mut centres, boxes);
        }
        Self {
            nodes,
            items: centres.into_iter().map(|(_, index)| index).collect(),
        }
    }

    /// Visits each item whose box overlaps `query`.
    pub fn search(&self, query: &Aabb, visit: impl FnMut(u32)) {
        self.search_where(|bounds| bounds.overlaps(query), visit);
    }

    /// Visits each item whose box passes `test`, as every box round it must.
    pub fn search_where(&self, test: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        // The second children that are still to be seen: a node, its first item, and how many it has.
        let (mut pending, mut depth) = ([[0u32; 3]; 32], 0);
        let [mut node, mut first, mut count] = [0, 0, self.items.len() as u32];
        while count > 0 {
            if test(&self.nodes[node as usize]) {
                if count > 1 {
                    let half = count / 2;
                    pending[depth] = [node + 2 * half, first + half, count - half];
                    (node, count, depth) = (node + 1, half, depth + 1);
                    continue;
                }
                visit(self.items[first as usize]);
            }
            let Some(below) = depth.checked_sub(1) else {
                return;
            };
            ([node, first, count], depth) = (pending[below], below);
        }
    }
}

fn grow(nodes: &mut Vec<Aabb>, centres: &mut [([f32; 3], u32)], boxes: &[Aabb]) -> Aabb {
    let node = nodes.len();
    nodes.push(boxes[centres[0].1 as usize]);
    if centres.len() > 1 {
        let axis = Aabb::of(centres.iter().map(|item| item.0.into()))
            .size()
            .max_position();
        let half = centres.len() / 2;
        centres.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (first, second) = centres.split_at_mut(half);
        nodes[node] = grow(nodes, first, boxes).union(grow(nodes, second, boxes));
    }
    nodes[node]
}
