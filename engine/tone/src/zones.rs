//! What is in sight, by instance and by depth.
//!
//! In perspective the spacing of lines on the surface doubles with the depth, from zone to zone.

use std::collections::BTreeMap;

use drypoint_cache::{FaceId, InstanceId, Model};
use drypoint_lines::View;

use crate::buffer::Buffer;
use crate::trace::Bounds;

/// Zone 0 reaches this many doublings of the nominal depth each way, which holds a whole object.
const FIRST_ZONE: f64 = 0.75;

/// What is seen of one instance within one zone.
pub(crate) struct Zone {
    /// In rising order.
    pub regions: Vec<u32>,
    pub bounds: Bounds,
}

pub(crate) type Zones = BTreeMap<(InstanceId, i32), Zone>;

/// The depths that a zone spans.
pub(crate) fn zone_depths(view: &View, nominal_depth: f64, number: i32) -> [f64; 2] {
    if !view.is_perspective() {
        return [0.0, f64::INFINITY];
    }
    [-0.5, 0.5].map(|side| {
        let border = f64::from(number) + side;
        nominal_depth * (border + (FIRST_ZONE - 0.5).copysign(border)).exp2()
    })
}

pub(crate) fn zones(
    model: &Model,
    buffer: &Buffer,
    nominal_depth: f64,
    region_of: impl Fn(InstanceId, FaceId) -> u32,
) -> Zones {
    let (mut zones, view) = (Zones::new(), &buffer.view);
    let (mut number, mut depths) = (0, zone_depths(view, nominal_depth, 0));
    let to_part =
        |instance: &drypoint_cache::Instance| view.part_to_view(&instance.transform).inverse();
    let to_parts: Vec<_> = model.instances.iter().map(to_part).collect();
    // Every second sample is enough, since a region that is narrower holds no line.
    for (at, texel) in buffer.covered(2) {
        let (point, instance) = (buffer.point(at, texel), texel.instance);
        while point.z > 0.0 && point.z.is_finite() && !(depths[0]..depths[1]).contains(&point.z) {
            number += if point.z < depths[0] { -1 } else { 1 };
            depths = zone_depths(view, nominal_depth, number);
        }
        let zone = zones.entry((instance, number)).or_insert_with(|| Zone {
            regions: Vec::new(),
            bounds: Bounds::EMPTY,
        });
        let region = region_of(instance, texel.face);
        zone.regions
            .extend((zone.regions.last() != Some(&region)).then_some(region));
        zone.bounds = zone.bounds.with(
            to_parts[instance.index()]
                .transform_point3(point)
                .as_vec3a(),
        );
    }
    for zone in zones.values_mut() {
        zone.regions.sort_unstable();
        zone.regions.dedup();
    }
    zones
}
