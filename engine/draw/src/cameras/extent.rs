use drypoint_cache::{Cluster, Geometry, LineKind, Model};
use glam::{DVec3, Vec3};

/// How far a model reaches in any direction: the support function of its vertices.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    model: &'a Model,
    /// The middle of the model's box. Reaches are measured from here, to keep their precision.
    pub middle: DVec3,
    /// Half the box's diagonal.
    pub radius: f64,
}

impl<'a> Extent<'a> {
    pub fn of(model: &'a Model) -> Self {
        let [low, high] = model.bounds;
        let radius = low.distance(high) / 2.0;
        Self {
            model,
            middle: low.midpoint(high),
            radius: if radius > 0.0 { radius } else { 1.0 },
        }
    }

    /// The greatest `direction · (vertex - middle)`.
    pub fn reach(&self, direction: DVec3) -> f64 {
        let mut reach = f64::NEG_INFINITY;
        for instance in &self.model.instances {
            let local = instance.transform.matrix3.transpose() * direction;
            let offset = direction.dot(instance.transform.translation - self.middle);
            let (unit, length) = local.normalize_and_length();
            let geometry = &self.model.parts[instance.part].geometry;
            let to_beat = ((reach - offset) / length) as f32;
            let own = part_reach(geometry, unit.as_vec3(), to_beat);
            if own > to_beat {
                reach = offset + f64::from(own) * length;
            }
        }
        if reach.is_finite() { reach } else { 0.0 }
    }

    /// How far from `target` a parallel view's eye stands, to be clear of the model.
    pub fn standoff(&self, target: DVec3) -> f64 {
        3.0 * self.radius + target.distance(self.middle)
    }

    /// The least and the greatest `direction · (vertex - middle)`.
    pub fn span(&self, direction: DVec3) -> [f64; 2] {
        [-self.reach(-direction), self.reach(direction)]
    }
}

/// The reach along the unit `direction`, or `to_beat` if that is greater. Only the clusters whose
/// spheres could hold the answer are opened.
fn part_reach(geometry: &Geometry, direction: Vec3, to_beat: f32) -> f32 {
    let [low, high] = geometry.bounds.map(|end| Vec3::from(end) * direction);
    if low.max(high).element_sum() <= to_beat {
        return to_beat;
    }
    let (vertices, faces) = (&geometry.vertices[..], &geometry.faces[..]);
    let at_most = |cluster: &Cluster| cluster.centre.dot(direction) + cluster.radius;
    let open = |reach: f32, cluster: &Cluster| {
        if at_most(cluster) <= reach {
            return reach;
        }
        let own = &faces[cluster.first_face as usize..][..cluster.face_count as usize];
        let corners = own.iter().flat_map(|face| face.corners);
        let reaches = corners.map(|v| vertices[v as usize].position.dot(direction));
        reaches.fold(reach, f32::max)
    };
    let clusters = geometry.clusters.iter();
    let likeliest = clusters
        .clone()
        .max_by(|a, b| at_most(a).total_cmp(&at_most(b)));
    let reach = likeliest.into_iter().chain(clusters).fold(to_beat, open);
    let lines = &geometry.lines;
    let wires = lines.polylines.iter();
    let wires = wires.filter(|line| line.kinds.contains(LineKind::Wire));
    let points = wires.flat_map(|line| &lines.points[line.points()]);
    points.fold(reach, |far, point| far.max(point.position.dot(direction)))
}
