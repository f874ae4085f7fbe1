//! Drawing generated meshes, and measuring the ink.

use std::sync::{Arc, LazyLock};

use drypoint_cache::{FaceId, LineKind, Lod, LodMesh, Model};
use drypoint_gpu::{Gpu, GpuOptions};
use drypoint_import::{RawMesh, RawScene};
use drypoint_lines::{Camera, LineSample, LineSet, Projection, View, unit_of};
use drypoint_passes::{
    FrameStats, GpuModel, PassSettings, Renderer, Route, SharedPipelines, Tuning, needs,
    sample_spacing,
};
use drypoint_samples::{displace, grid, sphere};
use drypoint_viewmap::{LineFinder, Options};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec2};

pub const SIZE: UVec2 = UVec2::new(600, 600);

pub static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| open(GpuOptions::default()));

/// The same device, with the least limits that one may have.
pub static LEAST_GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| {
    open(GpuOptions {
        least_limits: true,
        ..GpuOptions::default()
    })
});

fn open(options: GpuOptions) -> Arc<Gpu> {
    let options = GpuOptions {
        validation: true,
        shares_memory: false,
        ..options
    };
    Gpu::open(&options).unwrap()
}

/// Those that the device offers.
pub fn routes() -> impl Iterator<Item = Route> {
    (Route::ALL.into_iter()).filter(|route| route.lack(&GPU.adapter).is_none())
}

pub struct Fixture {
    pub model: Model,
    pub renderer: Renderer,
}

impl Fixture {
    pub fn new(mesh: RawMesh) -> Self {
        Self::by(Route::Compute, mesh)
    }

    pub fn by(route: Route, mesh: RawMesh) -> Self {
        Self::on(&GPU, route, mesh)
    }

    pub fn on(gpu: &Arc<Gpu>, route: Route, mesh: RawMesh) -> Self {
        let scene = RawScene::of_mesh("part", mesh);
        let mut model = drypoint_geometry::assemble(&scene, &Default::default());
        for part in &mut model.parts {
            let partition = drypoint_geometry::Partition::of(part, None);
            part.intersections = Some(drypoint_geometry::self_intersections(
                &part.geometry,
                &partition,
            ));
        }
        // Building pipelines is most of a test's time on a software device.
        static PIPELINES: LazyLock<[SharedPipelines; 2]> = LazyLock::new(Default::default);
        let mut renderer = Renderer::new(gpu, Some(route)).unwrap();
        renderer.share_pipelines(&PIPELINES[usize::from(!Arc::ptr_eq(gpu, &GPU))]);
        Self { model, renderer }
    }

    pub fn draw(&mut self, view: &View, settings: &PassSettings) -> Drawn {
        self.draw_at(view, settings, |lod| lod)
    }

    /// With other levels of detail than those that the view needs.
    pub fn draw_at(
        &mut self,
        view: &View,
        settings: &PassSettings,
        map_lod: fn(Lod) -> Lod,
    ) -> Drawn {
        let mut needs = needs(&self.model, view, settings);
        needs.lod_meshes = (needs.lod_meshes.into_iter())
            .map(|((part, lod), levels)| ((part, map_lod(lod)), levels))
            .collect();
        for (index, part) in self.model.parts.iter_mut().enumerate() {
            (part.lod_meshes).retain(|&lod, _| needs.lod_meshes.contains_key(&(index, lod)));
        }
        for ((part, lod), levels) in needs.lod_meshes {
            let part = &mut self.model.parts[part];
            let own = part.lod_meshes.entry(lod).or_insert_with(|| LodMesh {
                reduced: (lod != Lod::FULL).then(|| drypoint_geometry::reduce(&part.geometry, lod)),
                ..LodMesh::default()
            });
            let geometry = own.geometry(&part.geometry).clone();
            let surface = drypoint_shape::Surface::new(&geometry);
            for level in levels {
                let saliency = own.saliency.get_or_insert_with(|| surface.saliency());
                let shape = || surface.shape(saliency, level);
                own.shapes.entry(level).or_insert_with(shape);
            }
        }
        let uploaded = GpuModel::new(self.renderer.gpu(), &self.model, None).unwrap();
        self.renderer.set_model(&uploaded.into());
        Drawn {
            stats: self.renderer.draw(view, settings).unwrap(),
            size: view.size.as_ivec2(),
            pixels: self.renderer.picture().unwrap().to_vec(),
            curves: curves_of(&self.selected(view, settings)),
        }
    }

    fn selected(&mut self, view: &View, settings: &PassSettings) -> LineSet {
        let options = Options {
            lines: settings.lines,
            ..Options::default()
        };
        let finder = LineFinder::new(&self.model, view, &options);
        let mut set = finder.mesh_lines();
        finder.add_visible(&self.renderer.find(view, settings).unwrap(), &mut set);
        set.sample(sample_spacing(
            &set,
            settings.unit.unwrap_or(unit_of(view.size)),
        ));
        finder.measure_depth_steps(&mut set);
        self.renderer.select(view, settings, &mut set).unwrap();
        set
    }
}

#[derive(PartialEq)]
pub struct Curve {
    pub kind: LineKind,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub pixel: Vec2,
    pub depth: f64,
    pub face: FaceId,
    pub kept: f32,
    pub width: f32,
    pub outline: bool,
}

fn curves_of(set: &LineSet) -> Vec<Curve> {
    let point = |sample: &LineSample| {
        let vertex = &set.vertices[sample.vertex as usize];
        Point {
            pixel: sample.pixel,
            depth: vertex.depth,
            face: vertex.surface.half_edge.face(),
            kept: sample.kept,
            width: sample.width,
            outline: sample.is_outline(),
        }
    };
    let curve = |id| Curve {
        kind: set.line(id).kind,
        points: set.samples_of(id).iter().map(point).collect(),
    };
    set.ids()
        .map(curve)
        .filter(|curve| !curve.points.is_empty())
        .collect()
}

/// The real-time frame's pixels, and the exact lines with their verdicts.
pub struct Drawn {
    pub stats: FrameStats,
    size: IVec2,
    pub pixels: Vec<[u8; 4]>,
    pub curves: Vec<Curve>,
}

impl Drawn {
    pub fn at(&self, pixel: IVec2) -> [u8; 4] {
        let pixel = pixel.clamp(IVec2::ZERO, self.size - 1);
        self.pixels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    pub fn ink(&self) -> impl Iterator<Item = IVec2> {
        let all =
            (0..self.size.element_product()).map(|k| IVec2::new(k % self.size.x, k / self.size.x));
        all.filter(|&pixel| self.at(pixel)[3] > 96)
    }

    pub fn has_ink_near(&self, pixel: IVec2, reach: i32) -> bool {
        let around = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        around
            .into_iter()
            .any(|offset| self.at(pixel + offset)[3] > 96)
    }

    /// The share of this frame's ink that `other` has none near.
    pub fn share_missing_from(&self, other: &Self, reach: i32) -> f32 {
        assert!(self.ink().count() > 200);
        self.ink()
            .filter(|&pixel| !other.has_ink_near(pixel, reach))
            .count() as f32
            / self.ink().count() as f32
    }

    pub fn mismatch(&self, other: &Self, reach: i32) -> f32 {
        self.share_missing_from(other, reach)
            .max(other.share_missing_from(self, reach))
    }

    /// The summed coverage of a stretch of a row, which is the width of the lines that cross it.
    pub fn width_across(&self, y: i32, xs: std::ops::Range<i32>) -> f32 {
        xs.map(|x| f32::from(self.at(IVec2::new(x, y))[3]) / 255.0)
            .sum()
    }

    /// The points of a family that got ink.
    pub fn kept(&self, kind: LineKind) -> Vec<Point> {
        let curves = self.curves.iter().filter(|curve| curve.kind == kind);
        curves
            .flat_map(|curve| &curve.points)
            .filter(|point| point.kept > 0.5)
            .copied()
            .collect()
    }

    /// The length of the ink inside the outline, where `counts` holds.
    pub fn inner_length(&self, counts: impl Fn(Vec2) -> bool) -> f32 {
        let steps = self.curves.iter().flat_map(|curve| curve.points.windows(2));
        let steps = steps.filter(|pair| !pair[0].outline && counts(pair[0].pixel));
        steps
            .map(|pair| pair[0].pixel.distance(pair[1].pixel) * pair[0].kept)
            .sum()
    }
}

/// The default settings at the scale of a 1080p picture, whatever the size.
pub fn usual() -> PassSettings {
    PassSettings {
        unit: Some(1.0),
        ..PassSettings::default()
    }
}

pub fn tuned(mut settings: PassSettings, change: impl FnOnce(&mut Tuning)) -> PassSettings {
    change(&mut settings.tuning);
    settings
}

pub fn only(kinds: &[LineKind]) -> PassSettings {
    PassSettings {
        lines: kinds.iter().copied().collect(),
        ..usual()
    }
}

pub fn view(eye: [f64; 3], projection: Projection) -> View {
    let camera = Camera {
        eye: eye.into(),
        target: DVec3::ZERO,
        up: DVec3::Y,
        projection,
    };
    View::new(camera, SIZE).unwrap()
}

/// The unit sphere nearly fills it.
pub fn three_quarters() -> View {
    view([2.0, 1.5, 3.5], Projection::Perspective { fov: 32.0 })
}

/// Down on the XY plane, with `height` units on the page.
pub fn from_above(height: f64) -> View {
    view([0.0, 0.0, height], Projection::Parallel { height })
}

/// Straight wires on a plate, given in the pixels of `from_above(600.0)`.
pub fn wires(lines: &[[[f64; 2]; 2]]) -> RawMesh {
    let mut mesh = grid(DVec2::splat(580.0), 1, |_| -1.0);
    for ends in lines {
        let first = mesh.positions.len() as u32;
        mesh.positions
            .extend(ends.map(|[x, y]| DVec3::new(x - 300.0, 300.0 - y, 0.0)));
        mesh.wires.push([first, first + 1]);
    }
    mesh
}

/// Grooves of several depths that wind over the unit sphere.
pub fn carving(point: DVec3) -> f64 {
    let p = point.normalize();
    let groove = |phase: f64, width: f64| (-(phase.sin() / width).powi(2)).exp();
    -0.035 * (0.6 + 0.4 * p.x) * groove(5.0 * p.y + (3.0 * p.x).sin(), 0.25)
        - 0.012 * (0.5 + 0.5 * p.y) * groove(6.0 * p.x + 2.0 * p.z, 0.22)
}

pub fn carved_ball() -> RawMesh {
    displace(&sphere(1.0, 6), carving)
}
