//! A bounding volume hierarchy, over a part's triangles or over whole parts.

use glam::{Affine3A, Vec3A};

const LEAF_SIZE: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub middle: Vec3A,
    pub half: Vec3A,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Vec3A>) -> Self {
        let grow = |[low, high]: [Vec3A; 2], point| [low.min(point), high.max(point)];
        let [low, high] = points.into_iter().fold([Vec3A::MAX, Vec3A::MIN], grow);
        Self {
            middle: low.midpoint(high),
            half: (high / 2.0 - low / 2.0).max(Vec3A::ZERO),
        }
    }

    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Self {
        Self::of(
            boxes
                .into_iter()
                .flat_map(|own| [own.middle - own.half, own.middle + own.half]),
        )
    }

    pub fn shifted(self, by: Vec3A) -> Self {
        Self {
            middle: self.middle + by,
            ..self
        }
    }

    pub fn grown(self, by: impl Into<Vec3A>) -> Self {
        Self {
            half: self.half + by.into(),
            ..self
        }
    }

    pub fn transformed(self, by: &Affine3A) -> Self {
        Self {
            middle: by.transform_point3a(self.middle),
            half: by.matrix3.abs() * self.half,
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.middle - other.middle)
            .abs()
            .cmple(self.half + other.half)
            .all()
    }
}

/// The points `origin + t * direction`, for `t` from zero to `end`.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
    pub end: f32,
    inverse: Vec3A,
}

impl Ray {
    pub fn new(origin: Vec3A, direction: Vec3A, end: f32) -> Self {
        // A finite inverse keeps zero times it from being NaN.
        let inverse = direction
            .recip()
            .clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        Self {
            origin,
            direction,
            end,
            inverse,
        }
    }

    #[inline]
    pub fn meets(&self, bounds: &Bounds) -> bool {
        let middle = (bounds.middle - self.origin) * self.inverse;
        let half = (bounds.half + 1e-6) * self.inverse.abs();
        (middle - half).max_element().max(0.0) <= (middle + half).min_element().min(self.end)
    }
}

/// Each node's first child follows it, and `after` is the node that follows all of its descendants.
struct Node {
    bounds: Bounds,
    after: u32,
    /// Empty unless it is a leaf.
    items: [u32; 2],
}

#[derive(Default)]
pub struct Bvh {
    nodes: Vec<Node>,
    pub items: Vec<(Bounds, u32)>,
}

impl Bvh {
    pub fn new(mut items: Vec<(Bounds, u32)>) -> Self {
        let mut nodes = Vec::with_capacity(items.len());
        if !items.is_empty() {
            split(&mut items, 0, &mut nodes);
        }
        Self { nodes, items }
    }

    /// The items whose boxes pass `test`, which must pass any box round one that it passes.
    pub fn find(&self, test: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = usize> {
        let (mut next, mut leaf) = (0, 0..0);
        std::iter::from_fn(move || {
            loop {
                if let Some(slot) = leaf.find(|&slot: &u32| test(&self.items[slot as usize].0)) {
                    return Some(self.items[slot as usize].1 as usize);
                }
                let node = self.nodes.get(next)?;
                if test(&node.bounds) {
                    (next, leaf) = (next + 1, node.items[0]..node.items[1]);
                } else {
                    next = node.after as usize;
                }
            }
        })
    }

    /// The items that a box touches as it moves along `direction` for ever.
    pub fn swept(&self, moving: Bounds, direction: Vec3A) -> impl Iterator<Item = usize> {
        let ray = Ray::new(moving.middle, direction, f32::INFINITY);
        self.find(move |bounds| ray.meets(&bounds.grown(moving.half)))
    }
}

fn split(items: &mut [(Bounds, u32)], first: usize, nodes: &mut Vec<Node>) -> Bounds {
    let index = nodes.len();
    nodes.push(Node {
        bounds: items[0].0,
        after: 0,
        items: [0; 2],
    });
    let bounds = if items.len() <= LEAF_SIZE {
        nodes[index].items = [first, first + items.len()].map(|end| end as u32);
        Bounds::around(items.iter().map(|item| item.0))
    } else {
        let axis = Bounds::of(items.iter().map(|item| item.0.middle))
            .half
            .max_position();
        let half = items.len() / 2;
        items.select_nth_unstable_by(half, |a, b| a.0.middle[axis].total_cmp(&b.0.middle[axis]));
        let (left, right) = items.split_at_mut(half);
        Bounds::around([split(left, first, nodes), split(right, first + half, nodes)])
    };
    (nodes[index].bounds, nodes[index].after) = (bounds, nodes.len() as u32);
    bounds
}

/// A hierarchy that takes items one by one: several, each at least twice as large as the next.
#[derive(Default)]
pub struct GrowingBvh(Vec<Bvh>);

impl GrowingBvh {
    pub fn insert(&mut self, bounds: Bounds, item: usize) {
        let mut items = vec![(bounds, item as u32)];
        while let Some(last) = self.0.pop_if(|last| last.items.len() <= items.len()) {
            items.extend(last.items);
        }
        self.0.push(Bvh::new(items));
    }

    pub fn swept(&self, moving: Bounds, direction: Vec3A) -> impl Iterator<Item = usize> {
        self.0
            .iter()
            .flat_map(move |own| own.swept(moving, direction))
    }
}
