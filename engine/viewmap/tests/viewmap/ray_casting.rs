//! What a drawing must hold, found by casting rays at every triangle of the scene as it was given.

use std::collections::BTreeMap;

use drypoint_lines::View;
use drypoint_viewmap::ViewMap;
use glam::{DVec2, DVec3};

use crate::scenes::{CREASE_ANGLE, Solid, distance_to, places};

/// Pixels between a line and its ink.
const REACH: f64 = 0.3;
/// Pixels between samples.
const STEP: f64 = 2.3;

/// A pixel and a depth.
type Sample = (DVec2, f64);

struct Feature {
    ends: [DVec3; 2],
    /// Otherwise rounding decides whether it is one.
    is_sure: bool,
}

pub struct Caster {
    view: View,
    near: f64,
    /// In view space.
    triangles: Vec<[DVec3; 3]>,
    features: Vec<Feature>,
}

impl Caster {
    pub fn new(solids: &[Solid], map: &ViewMap) -> Self {
        let view = *map.view();
        let mut caster = Self {
            view,
            near: view.near(map.model().bounds),
            triangles: Vec::new(),
            features: Vec::new(),
        };
        for (mesh, place) in solids {
            let at = |k: u32| view.to_view(place.transform_point3(mesh.positions[k as usize]));
            let mut wings = BTreeMap::<_, Vec<DVec3>>::new();
            for &[a, b, c] in &mesh.triangles {
                caster.triangles.push([at(a), at(b), at(c)]);
                for [from, to, wing] in [[a, b, c], [b, c, a], [c, a, b]] {
                    wings
                        .entry([from.min(to), from.max(to)])
                        .or_default()
                        .push(at(wing));
                }
            }
            for (ends, wings) in wings {
                caster.add_edge(ends.map(at), &wings);
            }
        }
        caster
    }

    fn add_edge(&mut self, ends @ [a, b]: [DVec3; 2], wings: &[DVec3]) {
        let &[c, d] = wings else {
            return self.features.push(Feature {
                ends,
                is_sure: true,
            });
        };
        let normals = [(b - a).cross(c - a), (d - a).cross(b - a)].map(DVec3::normalize);
        let sight = if self.view.is_perspective() {
            a.normalize()
        } else {
            DVec3::Z
        };
        let [first, second] = normals.map(|normal| normal.dot(sight));
        let angle = normals[0].angle_between(normals[1]).to_degrees();
        let is_edge_on = first.abs().min(second.abs()) < 1e-5;
        let is_sure = angle > CREASE_ANGLE + 0.1 || first * second < 0.0 && !is_edge_on;
        if is_sure || is_edge_on || angle > CREASE_ANGLE - 0.1 {
            self.features.push(Feature { ends, is_sure });
        }
    }

    /// The depths of the triangles under a pixel, their edges included.
    pub fn depths(&self, pixel: DVec2) -> impl Iterator<Item = f64> {
        let lift = move |depth: f64| {
            ((pixel - self.view.centre) * self.view.pixel_size(depth)).extend(depth)
        };
        let (origin, direction) = (lift(0.0), lift(1.0) - lift(0.0));
        self.triangles.iter().filter_map(move |&[a, b, c]| {
            let normal = (b - a).cross(c - a);
            let (slant, turn) = (-direction.dot(normal), (origin - a).cross(direction));
            let (u, v) = ((c - a).dot(turn) / slant, -(b - a).dot(turn) / slant);
            let depth = (origin - a).dot(normal) / slant;
            let is_inside = u.min(v).min(1.0 - u - v) > -1e-9;
            (is_inside && slant.abs() > 1e-9 * normal.length() && depth > self.near)
                .then_some(depth)
        })
    }

    fn count_before(&self, pixel: DVec2, depth: f64, slack_in_pixels: f64) -> usize {
        let limit = depth - slack_in_pixels * self.view.pixel_size(depth);
        self.depths(pixel).filter(|&hit| hit < limit).count()
    }

    /// A feature's ends on the page, with their depths.
    fn on_page(&self, feature: &Feature) -> Option<([DVec2; 2], [f64; 2])> {
        let [a, b] = feature.ends;
        let clip = |end: DVec3| {
            if end.z < self.near {
                a.lerp(b, (self.near - a.z) / (b.z - a.z))
            } else {
                end
            }
        };
        let ends = (a.z.max(b.z) > self.near).then(|| [clip(a), clip(b)])?;
        Some((
            ends.map(|end| self.view.project(end)),
            ends.map(|end| end.z),
        ))
    }

    /// Along the lines that are beyond doubt, each with its neighbours a pixel before and after.
    fn samples(&self) -> Vec<(Sample, [Sample; 2])> {
        let page = self.view.size.as_dvec2();
        let mut samples = Vec::new();
        for ([a, b], [from, to]) in self
            .features
            .iter()
            .filter(|f| f.is_sure)
            .filter_map(|f| self.on_page(f))
        {
            let length = a.distance(b);
            let at = |arc: f64| {
                let t = arc / length;
                let depth = match self.view.is_perspective() {
                    true => 1.0 / ((1.0 - t) / from + t / to),
                    false => from + (to - from) * t,
                };
                (a.lerp(b, t), depth)
            };
            let mut arc = ((page / 2.0 - a).dot(b - a) / length - page.length()).max(0.0) + 1.1;
            let last = (length - 1.0).min(arc + 2.0 * page.length());
            while arc < last {
                let (pixel, depth) = at(arc);
                if (pixel.cmpgt(DVec2::ONE) & pixel.cmplt(page - 1.0)).all() {
                    samples.push(((pixel, depth), [at(arc - 1.0), at(arc + 1.0)]));
                }
                arc += STEP;
            }
        }
        samples
    }

    /// Asserts that no visible line is missing, and that nothing else is drawn as visible.
    /// Returns how many samples were visible.
    pub fn judge_visible(&self, map: &ViewMap) -> usize {
        let visible = || map.edge_ids().filter(|&id| map.edge(id).is_visible());
        let ink: Vec<[DVec2; 2]> = visible()
            .flat_map(|id| map.edge_points(id).array_windows())
            .map(|[a, b]| [a.pixel, b.pixel])
            .collect();
        let mut seen = 0;
        for ((pixel, depth), _) in self.samples() {
            if self.count_before(pixel, depth, 1e-4) == 0 {
                seen += 1;
                assert!(
                    ink.iter().any(|&ends| distance_to(ends, pixel) < REACH),
                    "a line is missing at {pixel}"
                );
            }
        }
        let lines: Vec<_> = self
            .features
            .iter()
            .filter_map(|feature| self.on_page(feature))
            .collect();
        for place in visible().flat_map(|id| places(map, id, STEP)) {
            let (pixel, depth) = (map.pixel(place), map.depth(place));
            assert!(
                lines.iter().any(|line| distance_to(line.0, pixel) < REACH),
                "there is no line at {pixel}"
            );
            let mut nudges = (0..48).map(|k| {
                DVec2::from_angle(f64::from(k) * 2.4) * REACH * (f64::from(k) / 48.0).powi(2)
            });
            let is_seen = nudges.any(|nudge| self.count_before(pixel + nudge, depth, 0.5) == 0);
            assert!(is_seen, "a hidden line shows at {pixel}");
        }
        seen
    }

    /// Asserts that lines have the invisibility that rays count. The view must not be degenerate.
    /// Returns how many hidden samples were judged.
    pub fn judge_invisibility(&self, map: &ViewMap) -> usize {
        let segments = map
            .points()
            .array_windows()
            .filter(|[a, b]| a.edge == b.edge);
        let ink: Vec<_> = segments
            .map(|[a, b]| ([a.pixel, b.pixel], map.edge(a.edge).invisibility))
            .collect();
        let mut judged = 0;
        for ((pixel, depth), neighbours) in self.samples() {
            let count = self.count_before(pixel, depth, 1e-4);
            let is_steady = neighbours
                .iter()
                .all(|&(pixel, depth)| self.count_before(pixel, depth, 1e-4) == count);
            if is_steady && self.count_before(pixel, depth, 1.0) == count {
                let near = ink
                    .iter()
                    .filter(|(ends, _)| distance_to(*ends, pixel) < REACH);
                let found: Vec<usize> = near
                    .map(|&(_, invisibility)| invisibility as usize)
                    .collect();
                let lines = self
                    .features
                    .iter()
                    .filter_map(|feature| self.on_page(feature));
                // Of lines that run together, the least hidden stands for all.
                let is_merged = || {
                    lines
                        .filter(|line| distance_to(line.0, pixel) < REACH)
                        .count()
                        > 1
                        && !found.is_empty()
                };
                assert!(
                    found.contains(&count) || is_merged(),
                    "{found:?} for {count} surfaces before {pixel}"
                );
                judged += usize::from(count > 0);
            }
        }
        judged
    }
}
