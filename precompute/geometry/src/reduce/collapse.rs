//! Removes vertices, each by sliding it along an edge onto a neighbour (Kobbelt, Campagna and
//! Seidel 1998). No removed vertex may come to lie too far from the face that stands for it.

use drypoint_cache::Vertex;
use glam::Vec3A;

use super::slide::{MOST_NEIGHBOURS, Ring, Slide};
use super::submesh::{Removed, Submesh, Triangle};
use crate::NONE;
use crate::mesh::{face_of, next, previous};

pub struct Collapser<'a> {
    submesh: &'a mut Submesh,
    vertices: &'a [Vertex],
    longest: f32,
    tolerance: f32,
    /// By half-edge, for the vertex that it starts from.
    is_tried: Vec<bool>,
    /// The vertex at hand and those removed from its fan, each with the face that it would pass to.
    passed: Vec<(u32, u32)>,
}

/// The closed fan of faces round a vertex. Face `k` lies between neighbours `k` and `k + 1`. Like
/// the ring's, its lists go round twice.
#[derive(Default)]
struct Fan {
    centre: Vec3A,
    /// The half-edges that run to the neighbours.
    spokes: [u32; 2 * MOST_NEIGHBOURS],
    neighbours: [u32; 2 * MOST_NEIGHBOURS],
    ring: Ring,
}

impl<'a> Collapser<'a> {
    pub fn new(
        submesh: &'a mut Submesh,
        vertices: &'a [Vertex],
        longest: f32,
        tolerance: f32,
    ) -> Self {
        Self {
            is_tried: vec![false; 3 * submesh.triangles.len()],
            passed: Vec::new(),
            submesh,
            vertices,
            longest,
            tolerance,
        }
    }

    /// Tries, once each, the vertices that these half-edges start from.
    pub fn sweep(mut self, half_edges: impl Iterator<Item = u32>) {
        let mut fan = Fan::default();
        for half in half_edges {
            if !self.is_tried[half as usize] && !self.submesh.triangles[face_of(half)].is_gone() {
                self.try_vertex(half, &mut fan);
            }
        }
    }

    fn try_vertex(&mut self, half: u32, fan: &mut Fan) {
        if self.gather(half, fan)
            && let Some(survey) = fan.ring.survey(self.longest)
        {
            for target in survey.targets {
                if let Some(slide) = fan.ring.slide(target, &survey)
                    && self.stays_close(fan, &slide)
                    && self.keeps_topology(fan, target)
                {
                    return self.collapse(fan, target);
                }
            }
        }
    }

    #[inline]
    fn position(&self, vertex: u32) -> Vec3A {
        self.vertices[vertex as usize].position.into()
    }

    /// The fan that `first` starts from. False unless it is closed, within the submesh and free.
    #[inline]
    fn gather(&mut self, first: u32, fan: &mut Fan) -> bool {
        fan.centre = self.position(self.submesh.start(first));
        let (mut spoke, mut is_fixed) = (first, false);
        for rank in 0..MOST_NEIGHBOURS {
            self.is_tried[spoke as usize] = true;
            let neighbour = self.submesh.start(next(spoke));
            (fan.spokes[rank], fan.neighbours[rank]) = (spoke, neighbour);
            fan.ring.set(rank, self.position(neighbour) - fan.centre);
            is_fixed |= self.submesh.triangles[face_of(spoke)].removed == Triangle::FIXED;
            spoke = self.submesh.twin(previous(spoke));
            if spoke == first {
                let count = rank + 1;
                fan.ring.close(count);
                fan.spokes.copy_within(..MOST_NEIGHBOURS, count);
                fan.neighbours.copy_within(..MOST_NEIGHBOURS, count);
                return count >= 3 && !is_fixed;
            }
            if !Submesh::is_inside(spoke) {
                break;
            }
        }
        false
    }

    /// Fills `passed`.
    #[inline]
    fn stays_close(&mut self, fan: &Fan, slide: &Slide) -> bool {
        let Some(own) = slide.place(Vec3A::ZERO, self.tolerance) else {
            return false;
        };
        self.passed.clear();
        self.passed.push((self.submesh.removed.len() as u32, own));
        for &spoke in &fan.spokes[..fan.ring.count] {
            let mut index = self.submesh.triangles[face_of(spoke)].removed;
            while let Some(removed) = self.submesh.removed.get(index as usize) {
                let offset = Vec3A::from(removed.position) - fan.centre;
                let Some(face) = slide.place(offset, self.tolerance) else {
                    return false;
                };
                self.passed.push((index, face));
                index = removed.next;
            }
        }
        true
    }

    /// The link condition (Dey, Edelsbrunner, Guha and Nekhayev 1999): the target has none of its
    /// new edges already. On the rim that cannot be known.
    fn keeps_topology(&self, fan: &Fan, target: usize) -> bool {
        // Of a fixed length, so that each search is one comparison of vectors.
        let gained: [u32; 8] = std::array::from_fn(|k| match k + 3 < fan.ring.count {
            true => fan.neighbours[target + 2 + k],
            false => NONE,
        });
        let is_gained = |vertex| gained.iter().fold(false, |any, &own| any | (own == vertex));
        // Round the target, away from the fan: to the fan's other side, or else both ways to a crease.
        let last = previous(self.submesh.twin(fan.spokes[target]));
        let mut half = self.submesh.twin(next(fan.spokes[target]));
        let mut faces = 0;
        if half == last {
            return false;
        }
        while Submesh::is_inside(half) {
            if is_gained(self.submesh.start(previous(half))) {
                return false;
            }
            (half, faces) = (next(half), faces + 1);
            if self.submesh.twin(half) == last {
                // With fewer, the target would be left between two faces.
                return faces + fan.ring.count > 4;
            }
            half = self.submesh.twin(half);
        }
        if half != NONE {
            return false;
        }
        half = self.submesh.twin(last);
        while Submesh::is_inside(half) {
            if is_gained(self.submesh.start(previous(half))) {
                return false;
            }
            half = self.submesh.twin(previous(half));
        }
        half == NONE
    }

    fn collapse(&mut self, fan: &Fan, target: usize) {
        let spokes = &fan.spokes[target..target + fan.ring.count];
        let (left, right) = (spokes[0], spokes[fan.ring.count - 1]);
        self.submesh.close_over(previous(left), next(left));
        self.submesh.close_over(right, next(right));
        for &spoke in &spokes[1..fan.ring.count - 1] {
            let triangle = &mut self.submesh.triangles[face_of(spoke)];
            triangle.corners[spoke as usize % 3] = fan.neighbours[target];
            triangle.removed = NONE;
        }
        self.submesh.removed.push(Removed {
            position: fan.centre.into(),
            next: NONE,
        });
        for &(index, face) in &self.passed {
            let first = &mut self.submesh.triangles[face_of(spokes[1 + face as usize])].removed;
            self.submesh.removed[index as usize].next = std::mem::replace(first, index);
        }
    }
}
