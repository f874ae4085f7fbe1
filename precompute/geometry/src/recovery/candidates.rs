//! Finds the primitives that a patch's vertices lie on: fits one to a few polygons, and grows it.

use glam::DVec3;

use super::polygons::{Fold, Polygons};
use super::primitive::{Axis, Kind, Primitive, Sample};
use super::regions::{Region, Support, upper_quartile};

/// The cosine of the most that a polygon leans from the surface: half a step of an octagon, and a little.
const LEANS: f64 = 0.9;
/// The cosine of the most that a facet reaches round the axis from its own centre.
const WIDEST: f64 = 0.8;
/// A vertex that is nearer to the axis than this share of its polygon's length is a cone's apex.
const APEX: f64 = 0.01;
/// A polygon with more vertices is a plane, or a facet between two rulings.
const MOST_CORNERS: usize = 6;
/// The normal at a ruling is midway between those of its two facets, to within this share of their angle.
const MIDWAY: f64 = 0.02;
/// The cosine within which a fold runs beside a ruling, and so would be the next.
const PARALLEL: f32 = 0.9;
/// Vertices that a primitive is fitted to. More add time and no accuracy.
const MOST_POINTS: usize = 48;
/// The numbers of vertices in the seeds that each kind is tried on. A small seed fits in a
/// small face, and a larger one gives a better first guess.
const SEEDS: [(usize, Kind); 6] = [
    (6, Kind::Cylinder),
    (8, Kind::Cone),
    (9, Kind::Sphere),
    (10, Kind::Cylinder),
    (14, Kind::Cone),
    (22, Kind::Torus),
];
/// The seeds that are tried beside a cylinder or a cone for a torus on its axis, and their vertices.
const COAXIAL: (usize, usize) = (5, 12);
/// A long cylinder has vertices only at its ends, on curves that a CAD system may have approximated.
/// They may then miss it by this share of its facets' sag.
const LOOSE: f64 = 0.1;
/// So loose a fit needs this many vertices, on triangles this many times longer than high.
const LOOSE_SEED: usize = 9;
const SLIVER: f64 = 6.0;
/// This many of a fruitless seed's first polygons start no seed of their own, unless they are much
/// smaller than its first, and so likely of another face.
const BLAMED: usize = 12;
const MUCH_SMALLER: f64 = 4.0;
/// For each so many seeds that have failed, beyond the polygons that were found, one more polygon is
/// passed over between two seeds, up to a limit at which a face of a few dozen is still found.
const PATIENCE: usize = 8;
const LONGEST_WAIT: usize = 24;

pub fn candidates(polygons: &Polygons) -> Vec<Region> {
    let count = polygons.list.len();
    let mut search = Search {
        polygons,
        seen: vec![0; count],
        visit: 0,
        held_by: vec![usize::MAX; count],
        found: Vec::new(),
    };
    let (mut is_settled, mut is_blamed) = (vec![false; count], vec![false; count]);
    let (mut seed, mut failures, mut waited) = (Seed::default(), 0usize, 0);
    for first in 0..count as u32 {
        if is_settled[first as usize] {
            continue;
        }
        // Where seed after seed fails the surface is free, and only a few more are tried in full.
        // Any quadrilateral may still be a facet of a small cylinder, which is quickly seen.
        let corners = polygons.vertices(first).len();
        waited += usize::from(!is_blamed[first as usize]);
        let is_full =
            !is_blamed[first as usize] && waited > (failures / PATIENCE).min(LONGEST_WAIT);
        if !is_full && corners == 3 {
            continue;
        }
        let before = search.found.len();
        search.try_from(
            first,
            &SEEDS[..if is_full { SEEDS.len() } else { 1 }],
            &mut seed,
        );
        let found = search.found[before..].iter();
        let sure = found.filter(|region| region.support == Support::Sure);
        for &polygon in sure.flat_map(|region| &region.polygons) {
            is_settled[polygon as usize] = true;
            failures = failures.saturating_sub(1);
        }
        // A seed that starts on a plane runs into the faces round it, and says nothing of them.
        if is_full && !is_settled[first as usize] && corners <= 4 {
            (waited, failures) = (0, failures + 1);
            let least_area = polygons.get(first).area / MUCH_SMALLER;
            for &polygon in seed.polygons.iter().take(BLAMED) {
                is_blamed[polygon as usize] |= polygons.get(polygon).area > least_area;
            }
        }
    }
    search.found
}

/// Some polygons that are likely to be of one face.
#[derive(Default)]
struct Seed {
    polygons: Vec<u32>,
    samples: Vec<Sample>,
    vertices: Vec<u32>,
    points: Vec<DVec3>,
    /// The polygons beside it, each with how unlike the seed it is.
    frontier: Vec<(f64, u32)>,
}

impl Seed {
    fn restart(&mut self, first: u32) {
        self.polygons.clear();
        self.samples.clear();
        self.vertices.clear();
        self.points.clear();
        self.frontier.clear();
        self.frontier.push((0.0, first));
    }

    /// Whether it is a run of slivers that do not pair into quadrilaterals.
    fn is_twisted_strip(&self, polygons: &Polygons) -> bool {
        let is_sliver = |&index: &u32| {
            polygons.get(index).longest.powi(2) > 2.0 * SLIVER * polygons.get(index).area
        };
        let triangles = self
            .polygons
            .iter()
            .filter(|&&index| polygons.vertices(index).len() == 3);
        self.points.len() >= LOOSE_SEED
            && self.polygons.iter().all(is_sliver)
            && 2 * triangles.count() > self.polygons.len()
    }

    /// Takes in the likeliest neighbours until it has `count` vertices, and says whether it has.
    fn widen(&mut self, polygons: &Polygons, count: usize) -> bool {
        while self.points.len() < count {
            let cheapest = self.frontier.iter().min_by(|a, b| a.0.total_cmp(&b.0));
            let Some(&(cost, index)) = cheapest.filter(|_| self.polygons.len() < 2 * count) else {
                return false;
            };
            self.frontier.retain(|&(_, other)| other != index);
            if polygons.folds(index).len() > MOST_POINTS {
                continue;
            }
            let polygon = polygons.get(index);
            self.polygons.push(index);
            self.samples.push(sample(polygons, index));
            let first = polygons.get(self.polygons[0]);
            for fold in polygons.folds(index) {
                let [from, to] = polygons.surface.mesh.ends(fold.half);
                if !self.polygons.contains(&fold.beyond) {
                    // A face's polygons are of a size, and meet along their long edges.
                    let other = polygons.get(fold.beyond);
                    let sizes = (other.area / first.area).max(first.area / other.area);
                    let shared = polygons.point(from).distance_squared(polygons.point(to));
                    let unlike = sizes * polygon.longest * other.longest / shared;
                    self.frontier.push((cost / 2.0 + unlike, fold.beyond));
                }
            }
            // Only the ends of a cut facet's folds are on the surface, after a boolean of meshes.
            let ends = polygons.folds(index).iter();
            let ends = ends.flat_map(|fold| polygons.surface.mesh.ends(fold.half));
            let whole = Some(polygons.vertices(index)).filter(|all| all.len() <= 4);
            for vertex in ends.chain(whole.into_iter().flatten().copied()) {
                if !self.vertices.contains(&vertex) {
                    self.vertices.push(vertex);
                    self.points.push(polygons.point(vertex));
                }
            }
        }
        true
    }
}

fn sample(polygons: &Polygons, polygon: u32) -> Sample {
    let polygon = polygons.get(polygon);
    Sample {
        point: polygon.centre,
        normal: polygon.normal,
        weight: polygon.area,
    }
}

struct Search<'a> {
    polygons: &'a Polygons<'a>,
    /// For each polygon, the last `visit` that reached it.
    seen: Vec<u32>,
    visit: u32,
    /// For each polygon, the largest of `found` that has it.
    held_by: Vec<usize>,
    found: Vec<Region>,
}

impl Search<'_> {
    fn try_from(&mut self, first: u32, trials: &[(usize, Kind)], seed: &mut Seed) {
        seed.restart(first);
        for &(size, kind) in trials {
            if !seed.widen(self.polygons, size) {
                return;
            }
            let holder = self.held_by[first as usize];
            let is_held = |&polygon: &u32| self.held_by[polygon as usize] == holder;
            if holder != usize::MAX && seed.polygons.iter().all(is_held) {
                continue;
            }
            let Some(primitive) = self.fit(kind, seed) else {
                continue;
            };
            if let Some(region) = self.grow(primitive, &seed.polygons) {
                let is_sure = region.support == Support::Sure;
                self.add(region);
                if is_sure {
                    if kind.is_ruled() {
                        self.try_torus_about(self.found.len() - 1);
                    }
                    return;
                }
            }
        }
    }

    fn fit(&self, kind: Kind, seed: &Seed) -> Option<Primitive> {
        let tolerance = self.polygons.tolerance;
        let about = |axis: Option<Axis>| {
            Some(Primitive::about(kind, axis?, &seed.samples[0], tolerance).fitted(&seed.points))
        };
        let mut fit = match kind {
            Kind::Sphere => Primitive::sphere(&seed.points, &seed.samples[0], tolerance),
            Kind::Cylinder | Kind::Cone => about(Axis::ruling(kind, &seed.samples)),
            Kind::Torus => about(Axis::met_by(&seed.samples)),
        }?;
        let error = fit.error(&seed.points);
        if error > tolerance && kind == Kind::Cylinder && seed.is_twisted_strip(self.polygons) {
            let sags = seed
                .samples
                .iter()
                .map(|sample| fit.distance(sample.point).abs());
            fit.tolerance = tolerance.max(LOOSE * upper_quartile(&mut sags.collect::<Vec<_>>()));
        }
        (error <= fit.tolerance).then_some(fit)
    }

    /// A fillet round a cylinder or a cone shares its axis, and so does a torus that the cone is
    /// only one ring of.
    fn try_torus_about(&mut self, region: usize) {
        let (polygons, axis) = (self.polygons, self.found[region].primitive.axis);
        let mut seed = Seed::default();
        let members = self.found[region].polygons.iter();
        let folds = members.flat_map(|&polygon| polygons.folds(polygon));
        let beside: Vec<u32> = folds
            .map(|fold| fold.beyond)
            .filter(|&polygon| self.held_by[polygon as usize] != region)
            .collect();
        for &first in beside
            .iter()
            .step_by(beside.len().div_ceil(COAXIAL.0).max(1))
        {
            let holder = self.found.get(self.held_by[first as usize]);
            if holder.is_some_and(|holder| holder.primitive.kind == Kind::Torus) {
                continue;
            }
            seed.restart(first);
            if !seed.widen(polygons, COAXIAL.1) {
                continue;
            }
            let guess = Primitive::about(Kind::Torus, axis, &seed.samples[0], polygons.tolerance);
            let torus = guess.fitted(&seed.points);
            if torus.error(&seed.points) <= polygons.tolerance
                && let Some(found) = self.grow(torus, &seed.polygons)
            {
                self.add(found);
            }
        }
    }

    fn add(&mut self, region: Region) {
        for &polygon in &region.polygons {
            let holder = self.found.get(self.held_by[polygon as usize]);
            if holder.is_none_or(|holder| holder.polygons.len() < region.polygons.len()) {
                self.held_by[polygon as usize] = self.found.len();
            }
        }
        self.found.push(region);
    }

    /// All that hangs together with a seed and lies on its primitive, which is refitted on the way.
    fn grow(&mut self, mut primitive: Primitive, seed: &[u32]) -> Option<Region> {
        let polygons = self.polygons;
        self.visit += 1;
        for &polygon in seed {
            self.seen[polygon as usize] = self.visit;
        }
        let (mut members, mut refused, mut waiting) = (Vec::new(), Vec::new(), seed.to_vec());
        let mut fitted_to = seed.len();
        loop {
            let mut next = 0;
            while let Some(&polygon) = waiting.get(next) {
                next += 1;
                if !lies_on(polygons, polygon, &primitive) {
                    refused.push(polygon);
                    continue;
                }
                members.push(polygon);
                for fold in polygons.folds(polygon) {
                    let seen = &mut self.seen[fold.beyond as usize];
                    if std::mem::replace(seen, self.visit) != self.visit {
                        waiting.push(fold.beyond);
                    }
                }
            }
            if members.len() <= fitted_to {
                break;
            }
            fitted_to = members.len();
            let points = self.spread(&members, &primitive);
            primitive = primitive.fitted(&points);
            waiting = std::mem::take(&mut refused);
        }
        Region::new(polygons, primitive, members)
    }

    /// Some vertices on a primitive, from all over its polygons.
    fn spread(&self, members: &[u32], primitive: &Primitive) -> Vec<DVec3> {
        let polygons = self.polygons;
        let stride = (3 * members.len()).div_ceil(MOST_POINTS);
        let mut vertices: Vec<u32> = (members.iter().rev().step_by(stride))
            .flat_map(|&polygon| polygons.vertices(polygon))
            .copied()
            .collect();
        vertices.sort_unstable();
        vertices.dedup();
        let points = vertices.into_iter().map(|vertex| polygons.point(vertex));
        points.filter(|&point| primitive.holds(point)).collect()
    }
}

/// Whether a polygon is a facet of a primitive.
fn lies_on(polygons: &Polygons, index: u32, primitive: &Primitive) -> bool {
    let (polygon, vertices) = (polygons.get(index), polygons.vertices(index));
    let is_on = |vertex: u32| primitive.holds(polygons.point(vertex));
    let is_whole = vertices.iter().all(|&vertex| is_on(vertex));
    // What a boolean of meshes left of a facet has its folds on the surface, and the rest beneath.
    // It leans from the surface as its neighbour does.
    let is_cut_facet = || {
        let (mesh, folds) = (&polygons.surface.mesh, polygons.folds(index));
        let is_ruling = |half: u32| mesh.ends(half).into_iter().all(is_on);
        let is_mirrored = |fold: &&Fold| {
            let normal = primitive.normal(polygons.point(mesh.origin(fold.half)));
            let beyond = polygons.get(fold.beyond).normal;
            (polygon.normal + beyond).normalize().distance(normal)
                < MIDWAY * polygon.normal.distance(beyond)
        };
        let Some(first) = folds
            .iter()
            .filter(|fold| is_ruling(fold.half))
            .find(is_mirrored)
        else {
            return false;
        };
        let direction = |fold: &Fold| mesh.along(fold.half).normalize();
        let is_across = |fold: &Fold| direction(fold).dot(direction(first)).abs() < PARALLEL;
        let inward = primitive.distance(polygon.centre).signum();
        let depth = |&vertex: &u32| primitive.distance(polygons.point(vertex)) * inward;
        folds
            .iter()
            .all(|fold| is_across(fold) || is_ruling(fold.half))
            && vertices
                .iter()
                .all(|vertex| depth(vertex) > -polygons.tolerance)
    };
    // A flat ring has its vertices on a cone too.
    let is_narrow = || {
        let near_axis = APEX * polygon.longest;
        let round =
            |&vertex: &u32| primitive.cos_round(polygon.centre, polygons.point(vertex), near_axis);
        vertices.len() == 3 || vertices.iter().all(|vertex| round(vertex) > WIDEST)
    };
    let fits = match primitive.kind.is_ruled() {
        true => (is_whole || vertices.len() > 3 && is_cut_facet()) && is_narrow(),
        false => is_whole && vertices.len() <= MOST_CORNERS,
    };
    fits && primitive.normal(polygon.centre).dot(polygon.normal) > LEANS
}
