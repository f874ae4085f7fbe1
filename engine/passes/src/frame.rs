//! What the host works out for each frame: each instance in this view.

use std::collections::BTreeSet;

use drypoint_cache::{Array, Blend, FaceId, LineKind, LineKinds, Lod, Part};
use drypoint_lines::{CurveId, View};
use drypoint_shaders::passes::{self as shared, Batch, Instance, NONE, Uniforms};
use glam::{DMat4, DVec3, UVec2, Vec4};

use crate::batches::LineRun;
use crate::clip_space::ClipSpace;
use crate::model::{MeshPlace, ShapePlace};
use crate::scale::Zoom;
use crate::uniforms::uniforms;
use crate::{GpuModel, PassSettings};

/// The diagonal of a model's box in a fitted 1080p view, in pixels.
const USUAL_DIAGONAL: f64 = 1440.0;
/// In pixels: with longer edges than this, a smooth contour strays over a pixel from the outline.
const COARSE_EDGE: f32 = 11.0;
/// A calmer surface than this gets lines for slighter forms.
const USUAL_RELIEF: f32 = 0.019;

/// The most by which a calm surface's curvature is magnified. A busy one's is not reduced, or its
/// robe would starve its face.
const MOST_GAIN: f32 = 2.5;
/// How fast a ridge's gain falls as the mesh becomes too coarse for the smoothing asked for.
const RIDGE_BLUNTING: f32 = 0.7;

/// The octaves of zoom over which a level's lines come in. Two levels' lines mostly double each other.
const CROSS_FADE: f32 = 0.2;

/// The families that are drawn from the cached polylines when `kinds` are asked for.
fn cached_kinds(kinds: LineKinds) -> LineKinds {
    // A crease is a contour too wherever the surface folds away at it.
    if kinds.contains(LineKind::Contour) {
        kinds | LineKind::Crease.into()
    } else {
        kinds
    }
}

/// All that a frame uploads.
pub(crate) struct FrameData {
    pub frame: Uniforms,
    pub instances: Vec<Instance>,
    pub batches: Vec<Batch>,
    /// For each batch, as [`LineRun::sphere`].
    spheres: Vec<Vec4>,
    /// For each placed cluster, 1 if it is known to be hidden. It is empty if none is.
    pub hidden: Vec<u32>,
    /// For each instance, the level of detail that is drawn.
    pub lods: Vec<Lod>,
    pub clip: ClipSpace,
    /// The queues of clusters to search that culling may fill. The others need no pipeline.
    pub searches: BTreeSet<u32>,
    /// Of the meshes that are drawn, counting every instance.
    pub faces: usize,
    /// For each instance that is drawn reduced, as [`drypoint_cache::Reduced::sources`].
    pub sources: Vec<Option<Array<FaceId>>>,
}

impl FrameData {
    pub fn new(model: &GpuModel, view: &View, settings: &PassSettings) -> Self {
        let clip = ClipSpace::new(view, &model.model);
        let mut data = Self {
            frame: uniforms(&clip, settings),
            instances: Vec::with_capacity(model.model.instances.len()),
            batches: Vec::new(),
            spheres: Vec::new(),
            hidden: Vec::new(),
            lods: Vec::with_capacity(model.model.instances.len()),
            searches: BTreeSet::new(),
            faces: 0,
            sources: Vec::with_capacity(model.model.instances.len()),
            clip,
        };
        let zoom = Zoom::new(&model.model, view, settings);
        for (index, instance) in (0..).zip(&model.model.instances) {
            let own = &model.model.parts[instance.part];
            let geometry = &own.geometry;
            let part = &model.parts[instance.part];
            let (lod, place) = part.nearest_mesh(zoom.lod(instance, geometry));
            data.lods.push(*lod);
            let weight = settings
                .part_weights
                .get(index as usize)
                .copied()
                .unwrap_or(1.0);
            let mut placed = data.place(instance, own, place, weight);
            placed.first_material = part.first_material;
            let to_view = view.part_to_view(&instance.transform).matrix3;
            // View space has y down, and z away from the eye.
            let light = to_view.transpose() * (settings.light * DVec3::new(1.0, -1.0, -1.0));
            placed.light = light.normalize_or_zero().as_vec3().extend(part.sculpted);
            data.add_batches(index, &part.lines, 1.0, weight);
            data.frame.placements += place.clusters.len() as u32;
            data.faces += place.face_count;
            data.sources.push(place.sources.clone());
            if place.sources.is_some() {
                data.frame.reduction_error = Lod::MOST_ERROR_PIXELS;
            }

            let is_coarse = |edge: f32| edge > COARSE_EDGE * zoom.pixel(instance);
            if settings.flat || geometry.smooth_edge.is_some_and(is_coarse) {
                placed.flags |= shared::INSTANCE_FOLLOWS_EDGES;
            }
            // A ridge stands for an edge, and must look sharp on the page. Selection reads this too.
            placed.ridge_gain = zoom.sharpness(instance, geometry).powf(RIDGE_BLUNTING);
            if let Some(blend) = zoom.blend(instance, geometry)
                && let Some([fine, wide]) = nearest_shapes(place, &blend)
            {
                placed.flags |= shared::INSTANCE_HAS_SHAPE;
                placed.first_jets = UVec2::new(fine.first_jet, wide.first_jet);
                (placed.blend, placed.shape_weight) = (blend.share, blend.weight);
                placed.sigma = blend.levels[0].sigma() * blend.share.exp2();
                let relief = fine.relief + (wide.relief - fine.relief) * blend.share;
                let gain = (USUAL_RELIEF / relief).sqrt().clamp(1.0, MOST_GAIN);
                // A gentle hollow deserves its line on a calm surface, or on a coarse mesh, whose
                // sigma is wide.
                placed.gain = gain.powf(part.sculpted);
                let weight = weight * placed.gain;
                // Cached lines cannot be blended: one level's come in before the other's go.
                let fade =
                    |share: f32| (1.0 + (share - 0.5) / CROSS_FADE).clamp(0.0, 1.0) * blend.weight;
                if std::ptr::eq(fine, wide) {
                    data.add_batches(index, &fine.lines, blend.weight, weight);
                } else {
                    data.add_batches(index, &fine.lines, fade(1.0 - blend.share), weight);
                    data.add_batches(index, &wide.lines, fade(blend.share), weight);
                }
            }
            data.add_searches(placed.flags, place.cluster_flags);
            data.instances.push(placed);
        }
        for (instance, run) in &model.intersections {
            data.add_batches(*instance, &[*run], 1.0, 1.0);
        }
        data.frame.band_scale = 1;
        data.frame.instances = data.instances.len() as u32;
        data.frame.batches = data.batches.len() as u32;
        data
    }

    fn place(
        &self,
        instance: &drypoint_cache::Instance,
        part: &Part,
        place: &MeshPlace,
        weight: f32,
    ) -> Instance {
        let view = &self.clip.view;
        let to_view = view.part_to_view(&instance.transform);
        let to_clip = (self.clip.to_clip * DMat4::from(to_view)).as_mat4();
        let scale = to_view.matrix3.x_axis.length();
        // The map keeps angles, so its transpose turns directions back.
        let back = to_view.matrix3.transpose() / scale;
        let (eye, w_depth) = if view.is_perspective() {
            (
                (back * -to_view.translation / scale).extend(1.0),
                self.clip.far,
            )
        } else {
            ((-back.z_axis).extend(0.0), 1.0)
        };
        let [low, high] = part
            .geometry
            .bounds
            .map(|corner| glam::Vec3::from(corner).as_dvec3());
        let forward = back.z_axis * scale;
        let nearest = to_view.translation.z + (forward * low).min(forward * high).element_sum();
        let is_simple = (part.intersections.as_ref())
            .is_some_and(|lines| lines.points.is_empty() && !lines.is_abandoned);
        let hides_backs = nearest >= self.clip.near && is_simple && !instance.is_transparent;
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        Instance {
            to_clip: [
                to_clip.x_axis,
                to_clip.y_axis,
                to_clip.z_axis,
                to_clip.w_axis,
            ],
            eye: eye.as_vec4(),
            first_vertex: place.first_vertex,
            first_face: place.first_face,
            first_saliency: place.first_saliency,
            first_color: place.first_color,
            first_cluster: place.clusters.start,
            first_placement: self.frame.placements,
            flags: flag(hides_backs, shared::INSTANCE_HIDES_BACKS)
                | flag(instance.is_transparent, shared::INSTANCE_HIDES_NOTHING)
                | flag(hides_backs && place.is_closed, shared::INSTANCE_IS_SOLID)
                | flag(
                    to_view.matrix3.determinant() < 0.0,
                    shared::INSTANCE_MIRRORED,
                ),
            scale: (scale * view.focal / w_depth) as f32,
            usual_scale: (scale * USUAL_DIAGONAL / self.clip.diagonal) as f32,
            weight,
            ..Instance::default()
        }
    }

    /// Those that `cull.comp` may choose for an instance.
    fn add_searches(&mut self, instance_flags: u32, cluster_flags: u32) {
        let follows_edges = instance_flags & shared::INSTANCE_FOLLOWS_EDGES != 0;
        let has_contours = LineKinds(self.frame.kinds).contains(LineKind::Contour);
        let has_smooth = cluster_flags & shared::CLUSTER_HAS_SMOOTH != 0;
        if has_contours && (follows_edges || cluster_flags & shared::CLUSTER_HAS_FACETED != 0) {
            self.searches.insert(shared::QUEUE_EDGES);
        }
        if has_contours && has_smooth && !follows_edges {
            self.searches.insert(shared::QUEUE_CONTOURS);
        }
        if instance_flags & shared::INSTANCE_HAS_SHAPE != 0
            && self.frame.kinds & shared::VIEW_CURVATURE_KINDS != 0
        {
            self.searches.insert(shared::QUEUE_CURVED);
        }
    }

    /// Whether any line may be found.
    pub fn has_lines(&self) -> bool {
        !(self.batches.is_empty() && self.searches.is_empty())
    }

    /// The families that extraction must be built for.
    pub fn view_curvature_kinds(&self) -> u32 {
        match self.searches.contains(&shared::QUEUE_CURVED) {
            true => self.frame.kinds & shared::VIEW_CURVATURE_KINDS,
            false => 0,
        }
    }

    fn add_batches(&mut self, instance: u32, runs: &[LineRun], weight: f32, part_weight: f32) {
        let wanted = cached_kinds(LineKinds(self.frame.kinds));
        let frame = &self.frame;
        let can_pass = |run: &&LineRun| {
            // The level's fade and the paint act on importance, and the other weights on the turn.
            let peak = (run.peak * weight * (2.0 * frame.painted.abs()).exp2()).min(0.999);
            let kinds = run.kinds.iter().filter(|&kind| wanted.contains(kind));
            kinds.map(|kind| kind as usize).any(|kind| {
                let most = match kind == LineKind::Ridge as usize {
                    true => shared::MOST_FORESHORTENING,
                    false => 1.0,
                };
                let weight = most * part_weight * frame.weights[kind / 4][kind % 4];
                let odds = peak / (1.0 - peak) * weight;
                !run.kinds.intersects(LineKinds::CURVATURE)
                    || odds / (1.0 + odds) > (1.0 - shared::FADE) * frame.threshold
            })
        };
        for run in runs.iter().filter(can_pass) {
            self.spheres.push(run.sphere);
            self.batches.push(Batch {
                instance,
                first_point: run.first_point,
                point_count: run.point_count,
                first_polyline: run.first_polyline,
                first_curve: CurveId::new(run.source, 0).0,
                weight,
                peak: run.peak,
                ..Batch::default()
            });
        }
    }

    /// Keeps the batches for whose instance and sphere `is_kept` holds.
    pub fn retain_batches(&mut self, is_kept: impl Fn(u32, Vec4) -> bool) {
        let all = self
            .batches
            .iter()
            .copied()
            .zip(self.spheres.iter().copied());
        let kept = all.filter(|(batch, sphere)| is_kept(batch.instance, *sphere));
        (self.batches, self.spheres) = kept.unzip();
        self.frame.batches = self.batches.len() as u32;
    }
}

/// The levels of `blend`, or while they are being computed, the nearest that the part has.
fn nearest_shapes<'a>(place: &'a MeshPlace, blend: &Blend) -> Option<[&'a ShapePlace; 2]> {
    let [fine, wide] = blend.levels.map(|wanted| {
        let shapes = place.shapes.iter();
        shapes
            .min_by_key(|(level, _)| level.0.abs_diff(wanted.0))
            .map(|(_, shape)| shape)
    });
    Some([fine?, wide?]).filter(|_| place.first_saliency != NONE)
}
