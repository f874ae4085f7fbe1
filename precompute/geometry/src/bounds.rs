//! The box round a model, from its parts' boxes where those are enough.

use drypoint_cache::{Geometry, Instance, Model};
use glam::{BVec3, DAffine3, DVec3, Vec3};

/// Parts are a backdrop if they reach this many times as far as those that hold most of the faces.
const BACKDROP: f64 = 8.0;

/// [`Model::subject`], from the model's instances and its whole box.
pub fn subject(model: &Model) -> [DVec3; 2] {
    let faces = |instance: &Instance| model.parts[instance.part].geometry.faces.len();
    let placed = |instance: &Instance| {
        let own = model.parts[instance.part].geometry.bounds;
        let [low, high] = own.map(|corner| Vec3::from(corner).as_dvec3());
        let middle = instance.transform.transform_point3(low.midpoint(high));
        let reach = instance.transform.matrix3.abs() * (high - low) / 2.0;
        [middle - reach, middle + reach]
    };
    let Some([low, high]) = model.instances.iter().max_by_key(|i| faces(i)).map(placed) else {
        return model.bounds;
    };
    let middle = low.midpoint(high);
    let measure = |instance| {
        let own @ [low, high] = placed(instance);
        (
            (middle - low).max(high - middle).length(),
            faces(instance),
            own,
        )
    };
    let mut outward: Vec<_> = model.instances.iter().map(measure).collect();
    outward.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut bounds, mut held) = ([low, high], 0);
    let all: usize = model.instances.iter().map(faces).sum();
    for [(reach, faces, own), (next, ..)] in outward.array_windows().copied() {
        (bounds, held) = ([bounds[0].min(own[0]), bounds[1].max(own[1])], held + faces);
        if 2 * held > all && next > BACKDROP * reach {
            return bounds;
        }
    }
    model.bounds
}

/// The tight box round placed sets of points.
#[derive(Default)]
pub struct Bounds(pub Option<[DVec3; 2]>);

impl Bounds {
    pub fn add_part(&mut self, geometry: &Geometry, transform: DAffine3) {
        self.add(
            geometry.bounds.map(|corner| Vec3::from(corner).as_dvec3()),
            || geometry.points().map(|point| point.as_dvec3()),
            transform,
        );
    }

    /// The points, whose own box is given, are read only if they are turned and might stick out.
    pub fn add<Points: Iterator<Item = DVec3>>(
        &mut self,
        [low, high]: [DVec3; 2],
        points: impl FnOnce() -> Points,
        transform: DAffine3,
    ) {
        let held = self.0.unwrap_or([DVec3::INFINITY, DVec3::NEG_INFINITY]);
        let grow = |[low, high]: [DVec3; 2], point| {
            let point = transform.transform_point3(point);
            [low.min(point), high.max(point)]
        };
        let corner = |bits: u8| {
            DVec3::select(
                BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0),
                high,
                low,
            )
        };
        let loose = (0..8).map(corner).fold(held, grow);
        let is_aligned = transform
            .matrix3
            .to_cols_array_2d()
            .iter()
            .all(|axis| axis.iter().filter(|&&entry| entry != 0.0).count() == 1);
        self.0 = Some(if is_aligned || loose == held {
            loose
        } else {
            points().fold(held, grow)
        });
    }
}
