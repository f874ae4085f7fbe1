//! Primitives compressed by `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessor::{self, Accessor};
use super::buffers::Buffers;
use super::json::{Draco, Primitive};
use crate::error::{Fault, Parsed};

/// How the names of the attributes that are read begin.
const READ: [&str; 5] = ["POSITION", "NORMAL", "COLOR_0", "JOINTS_", "WEIGHTS_"];

/// The values, their lanes and their full scale.
type Attribute = (Vec<f32>, usize, Option<f64>);

pub struct Decoded {
    pub indices: Vec<u32>,
    attributes: Vec<(String, Attribute)>,
}

impl Decoded {
    /// `corners` is the count that the JSON declares, which has been checked against the limits.
    pub fn new(
        buffers: &Buffers,
        primitive: &Primitive,
        draco: &Draco,
        corners: usize,
    ) -> Parsed<Self> {
        // Compression may split vertices, so their declared count is not exact.
        let most = 2 * corners as u64 + 1024;
        let limits = DecodeLimits::default()
            .with_max_faces(most / 3)
            .with_max_points(buffers.budget.most / 12)
            .with_max_decoded_bytes(buffers.budget.most);
        let mut packed = DecoderBuffer::new(buffers.view(draco.buffer_view)?.0).with_limits(limits);
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut packed, &mut mesh);
        decoded.map_err(|error| Fault::whole(format!("its Draco data is damaged: {error}")))?;

        let attribute = |name: &str| {
            let attribute = mesh.attribute_by_unique_id(draco.attributes.get(name)? as u32)?;
            let lanes = usize::from(attribute.num_components()).clamp(1, 4);
            let declared = buffers
                .root
                .accessors
                .get(primitive.attributes.get(name)?)?;
            let values = attribute.read_f32s(mesh.num_points(), lanes);
            Some((
                name.to_owned(),
                (values, lanes, accessor::full_scale(declared)),
            ))
        };
        let is_read = |name: &&str| READ.iter().any(|start| name.starts_with(start));
        Ok(Self {
            indices: mesh.faces().iter().flatten().map(|point| point.0).collect(),
            attributes: draco
                .attributes
                .names()
                .filter(is_read)
                .filter_map(attribute)
                .collect(),
        })
    }

    pub fn accessor(&self, name: &str) -> Option<Accessor<'_>> {
        let (_, (values, lanes, full_scale)) = self.attributes.iter().find(|own| own.0 == name)?;
        Some(Accessor::of_floats(values, *lanes, *full_scale))
    }
}
