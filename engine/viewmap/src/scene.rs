//! A model set before a camera: its instances in view space, and the tolerances of the view.

use std::collections::HashSet;

use drypoint_cache::{Face, FaceId, Geometry, InstanceId, Model, Part};
use drypoint_lines::View;
use glam::{DAffine3, DVec2, DVec3};

/// Surfaces nearer to each other than this share of the model's radius, or of the view's height
/// if that is less, touch. Files round coordinates to about six digits, and assemblies add such
/// errors up.
const TOUCHING: f64 = 2.5e-5;

/// Twice the worst error of a position stored as `f32` within the unit cube.
const ROUNDING: f64 = f32::EPSILON as f64;

pub(crate) struct Scene {
    pub model: Model,
    pub view: View,
    pub flat: bool,
    /// Nothing nearer is drawn or hides.
    pub near: f64,
    /// By [`InstanceId`].
    pub placements: Vec<Placement>,
    radius: f64,
}

/// An instance as the camera sees it.
pub(crate) struct Placement {
    pub to_view: DAffine3,
    /// The file's units to one of the part's.
    pub scale: f64,
    /// In the part's coordinates: the eye, or in a parallel view the unit direction towards it.
    pub eye: DVec3,
    /// 1 in perspective and 0 in a parallel view: the eye's homogeneous coordinate.
    pub eye_weight: f64,
    pub mirrored: bool,
    /// Whether any of it may be on the page, and is not the copy of an earlier instance.
    pub on_page: bool,
}

impl Placement {
    /// From a point of the part towards the eye, not of unit length.
    #[inline]
    pub fn to_eye(&self, point: DVec3) -> DVec3 {
        self.eye - point * self.eye_weight
    }

    /// How far its stored positions may be from the file's, in the file's units.
    #[inline]
    pub fn rounding(&self) -> f64 {
        ROUNDING * self.scale
    }
}

impl Scene {
    pub fn new(model: &Model, view: &View, flat: bool) -> Self {
        let mut scene = Self {
            model: model.clone(),
            view: *view,
            flat,
            near: view.near(model.subject).max(f64::MIN_POSITIVE),
            placements: Vec::new(),
            radius: model.size() / 2.0,
        };
        let place = |instance: &drypoint_cache::Instance| {
            scene.place(&instance.transform, &model.parts[instance.part].geometry)
        };
        scene.placements = model.instances.iter().map(place).collect();
        // Of a part's copies in one place, the first stands for all. The rest would add no line,
        // and each would be tested against every other.
        let mut seen = HashSet::with_capacity(model.instances.len());
        for (instance, placement) in model.instances.iter().zip(&mut scene.placements) {
            let place = instance.transform.to_cols_array().map(f64::to_bits);
            placement.on_page = placement.on_page && seen.insert((instance.part, place));
        }
        scene
    }

    fn place(&self, transform: &DAffine3, geometry: &Geometry) -> Placement {
        let to_view = self.view.part_to_view(transform);
        let scale = to_view.matrix3.x_axis.length();
        // The transform keeps angles, so its transpose undoes it but for the scale.
        let unturn = to_view.matrix3.transpose() / scale;
        let (eye, eye_weight) = match self.view.is_perspective() {
            true => (unturn * -to_view.translation / scale, 1.0),
            false => (unturn * DVec3::NEG_Z, 0.0),
        };
        let [low, high] = geometry.bounds.map(|end| glam::Vec3::from(end).as_dvec3());
        let centre = to_view.transform_point3((low + high) / 2.0);
        let reach = to_view.matrix3.abs() * (high - low) / 2.0 + ROUNDING * scale;
        Placement {
            to_view,
            scale,
            eye,
            eye_weight,
            mirrored: to_view.matrix3.determinant() < 0.0,
            on_page: self.page_box(centre, reach).is_some(),
        }
    }

    pub fn instances_on_page(&self) -> impl Iterator<Item = InstanceId> {
        let all = (0..self.placements.len() as u32).map(InstanceId);
        all.filter(|&id| self.placement(id).on_page)
    }

    #[inline]
    pub fn placement(&self, id: InstanceId) -> &Placement {
        &self.placements[id.index()]
    }

    #[inline]
    pub fn geometry(&self, id: InstanceId) -> &Geometry {
        &self.part(id).geometry
    }

    #[inline]
    pub fn part(&self, id: InstanceId) -> &Part {
        &self.model.parts[self.model.instances[id.index()].part]
    }

    /// A face and its corners in view space.
    pub fn face(&self, instance: InstanceId, id: FaceId) -> (Face, [DVec3; 3]) {
        let (geometry, to_view) = (self.geometry(instance), &self.placement(instance).to_view);
        let face = geometry.faces[id.index()];
        let corner = |k: u32| geometry.vertices[k as usize].position.as_dvec3();
        (
            face,
            face.corners.map(|k| to_view.transform_point3(corner(k))),
        )
    }

    /// The distance within which things at `depth` touch, in the file's units.
    #[inline]
    pub fn touching(&self, depth: f64) -> f64 {
        let height = self.view.pixel_size(depth) * f64::from(self.view.size.y);
        TOUCHING * self.radius.min(height)
    }

    /// Whether two lines that meet on the page at these depths meet in space.
    #[inline]
    pub fn meet(&self, depth: f64, other: f64) -> bool {
        /// Pixels' widths. A line that runs away from the eye gains much depth in a merged pixel.
        const SLACK: f64 = 1.5;
        (depth - other).abs() <= SLACK * self.view.pixel_size(depth)
    }

    /// Whether two contours that are side by side on the page, at these depths, stand for one
    /// smooth contour. The strip of faces along it is a few `edge`s deep, and more on a scan.
    pub fn is_one_fold(&self, depth: f64, other: f64, edge: f64) -> bool {
        const PIXELS: f64 = 40.0;
        const EDGES: f64 = 3.0;
        (depth - other).abs() <= PIXELS * self.view.pixel_size(depth) + EDGES * edge
    }

    /// A measure that grows with depth and is linear along a straight line on the page. It is its
    /// own inverse.
    #[inline]
    pub fn linear_depth(&self, depth: f64) -> f64 {
        if self.view.is_perspective() {
            -1.0 / depth
        } else {
            depth
        }
    }

    /// The depth at `t` of the way along a straight line on the page.
    #[inline]
    pub fn depth_between(&self, [from, to]: [f64; 2], t: f64) -> f64 {
        match self.view.is_perspective() {
            _ if t == 0.0 => from,
            _ if t == 1.0 => to,
            true => from * to / (to + (from - to) * t),
            false => from + (to - from) * t,
        }
    }

    /// What the near plane leaves of a segment in view space.
    pub fn clip_near(&self, [a, b]: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let cut = |before: DVec3, beyond: DVec3| {
            let share = (self.near - before.z) / (beyond.z - before.z);
            before.lerp(beyond, share).with_z(self.near)
        };
        match (a.z < self.near, b.z < self.near) {
            (true, true) => None,
            (true, false) => Some([cut(a, b), b]),
            (false, true) => Some([a, cut(b, a)]),
            (false, false) => Some([a, b]),
        }
    }

    /// What the far plane leaves of it. Only lines need this: what lies beyond hides none of them.
    pub fn clip_far(&self, [a, b]: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let far = self.view.clip[1];
        let cut = |end: DVec3, other: DVec3| match end.z > far {
            true => other.lerp(end, (far - other.z) / (end.z - other.z)),
            false => end,
        };
        (a.z.min(b.z) < far).then(|| [cut(a, b), cut(b, a)])
    }

    /// Whether a line that ends at `pixel` ends for some other reason than the page's edge.
    pub fn is_within_page(&self, pixel: DVec2) -> bool {
        let ([first, last], margin) = (self.page(), 2.0 * crate::MERGE_TOLERANCE);
        (pixel.cmpgt(first + margin) & pixel.cmplt(last - margin)).all()
    }

    /// The corners of the page.
    #[inline]
    pub fn page(&self) -> [DVec2; 2] {
        [DVec2::ZERO, self.view.size.as_dvec2()]
    }

    /// The pixels that a box in view space may cover, if any are on the page.
    #[inline]
    pub fn page_box(&self, centre: DVec3, reach: DVec3) -> Option<[DVec2; 2]> {
        let (low, high) = (centre - reach, centre + reach);
        let [nearest, farthest] =
            [low.z.max(self.near), high.z].map(|z| 1.0 / self.view.pixel_size(z));
        let (low, high, far) = (low.truncate(), high.truncate(), high.z);
        let [first, last] = self.page();
        // A pixel's grace, for probes that are cast beside a line.
        let low = ((low * nearest).min(low * farthest) + self.view.centre).max(first - 1.0);
        let high = ((high * nearest).max(high * farthest) + self.view.centre).min(last + 1.0);
        (far >= self.near && centre.z - reach.z <= self.view.clip[1] && low.cmple(high).all())
            .then_some([low, high])
    }
}
