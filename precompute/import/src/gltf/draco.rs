//! Primitives compressed by `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessor::{self, Accessor};
use super::buffers::Buffers;
use super::json::{Draco, Primitive};
use crate::error::{Fault, Parsed};

/// The values, their lanes and their full scale.
type Attribute = (Vec<f32>, usize, Option<f64>);

pub struct Decoded {
    pub indices: Vec<u32>,
    /// Positions, normals and colours.
    attributes: [Option<Attribute>; 3],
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

        let attribute = |(id, declared): (Option<usize>, Option<usize>)| {
            let attribute = mesh.attribute_by_unique_id(id? as u32)?;
            let lanes = usize::from(attribute.num_components()).clamp(1, 4);
            let declared = buffers.root.accessors.get(declared?)?;
            let values = attribute.read_f32s(mesh.num_points(), lanes);
            Some((values, lanes, accessor::full_scale(declared)))
        };
        let (ids, declared) = (&draco.attributes, &primitive.attributes);
        let pairs = [
            (ids.position, declared.position),
            (ids.normal, declared.normal),
            (ids.color, declared.color),
        ];
        Ok(Self {
            indices: mesh.faces().iter().flatten().map(|point| point.0).collect(),
            attributes: pairs.map(attribute),
        })
    }

    pub fn accessors(&self) -> [Option<Accessor<'_>>; 3] {
        self.attributes.each_ref().map(|attribute| {
            let (values, lanes, full_scale) = attribute.as_ref()?;
            Some(Accessor::of_floats(values, *lanes, *full_scale))
        })
    }
}
