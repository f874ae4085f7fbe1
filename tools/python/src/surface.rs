//! The curvature and saliency at a model's vertices.

use drypoint_cache::{Instance, Jet, Level, Lod, Model, Needs};
use drypoint_service::Job;
use drypoint_studio::{Error, Result};
use glam::{DMat4, Vec2, Vec3};
use pyo3::prelude::*;

use crate::memory::Memory;

/// One instance, in its part's own coordinates. Where there is no estimate, its arrays are empty.
#[derive(IntoPyObject)]
pub struct Surface {
    name: String,
    /// By columns, to the model's coordinates.
    transform: [f64; 16],
    vertices: Memory,
    normals: Memory,
    faces: Memory,
    faceted: Memory,
    /// The greater and the lesser curvature, and the direction of the greater.
    curvature: Memory,
    saliency: Memory,
}

/// The stored level nearest to `smoothing`, which is in the model's units.
fn level(model: &Model, instance: &Instance, smoothing: f64) -> Option<Level> {
    let edge = model.parts[instance.part].geometry.smooth_edge?;
    let sigma = smoothing / instance.transform.matrix3.x_axis.length();
    let blend = Level::blend(edge, sigma as f32)?;
    Some(blend.levels[usize::from(blend.share > 0.5)])
}

fn principal(jet: Jet, vertex_normal: Vec3, level: Level) -> [f32; 5] {
    let [u, v] = Jet::frame(vertex_normal, jet.normal);
    let (spread, turn) = (jet.deviator.length(), jet.deviator.to_angle() / 2.0);
    let along = Vec2::from_angle(turn);
    let [x, y, z] = (u * along.x + v * along.y).to_array();
    let [most, least] = [jet.mean + spread, jet.mean - spread].map(|own| own / level.sigma());
    [most, least, x, y, z]
}

pub fn surfaces(mut model: Model, job: &mut Job, smoothing: f64) -> Result<Vec<Surface>> {
    let mut needs = Needs::default();
    for instance in &model.instances {
        if let Some(level) = level(&model, instance, smoothing) {
            let levels = needs.lod_meshes.entry((instance.part, Lod::FULL));
            levels.or_default().insert(level);
        }
    }
    job.fulfil(&mut model, &needs).map_err(Error::load)?;
    let surface = |instance: &Instance| {
        let part = &model.parts[instance.part];
        let (vertices, faces) = (&part.geometry.vertices, &part.geometry.faces);
        let (mut curvature, mut saliency) = (Vec::new(), Vec::<f32>::new());
        if let Some(level) = level(&model, instance, smoothing) {
            let stages = &part.lod_meshes[&Lod::FULL];
            let jets = stages.shapes[&level].curvature.iter().zip(vertices.iter());
            curvature.extend(jets.map(|(&jet, at)| principal(jet.into(), at.normal.get(), level)));
            saliency.extend(stages.saliency.iter().flat_map(|own| own.values.iter()));
        }
        Surface {
            name: instance.name.clone(),
            transform: DMat4::from(instance.transform).to_cols_array(),
            vertices: Vec::from_iter(vertices.iter().map(|vertex| vertex.position)).into(),
            normals: Vec::from_iter(vertices.iter().map(|vertex| vertex.normal.get())).into(),
            faces: Vec::from_iter(faces.iter().map(|face| face.corners)).into(),
            faceted: Vec::from_iter(faces.iter().map(|face| u8::from(face.is_faceted()))).into(),
            curvature: curvature.into(),
            saliency: saliency.into(),
        }
    };
    Ok(model.instances.iter().map(surface).collect())
}
