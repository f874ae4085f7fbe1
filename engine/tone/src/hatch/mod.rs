//! Hatching: evenly spaced lines on every region that is in sight.
//!
//! Lines are traced over a whole region, its hidden side too, at a spacing that is rounded to one
//! of a few sizes. So while the camera turns they are the very same lines.

pub(crate) mod line;
mod neighbours;
pub(crate) mod options;
mod planes;
mod project;
mod ranks;
mod rulings;
mod streamlines;
mod visible;

use drypoint_cache::InstanceId;
use glam::Vec3A;
use rayon::prelude::*;

use self::line::HatchLine;
use self::options::{Budget, Follow, Hatching};
use self::planes::Ruler;
use self::project::Projector;
use self::streamlines::Tracer;
use crate::cache::FieldKey;
use crate::field::AxisField;
use crate::ground::nearest_axis;
use crate::regions::Mesh;
use crate::tone::Tone;
use crate::trace::{Bounds, TracedLine};
use crate::zones::{Zone, zone_depths};

/// Spacings on the surface come in so many sizes to a doubling. More would hold the density on the
/// page more closely, and change the lines more often in a zoom.
const SIZES_A_DOUBLING: f64 = 4.0;
/// In pages: a part that is no larger is traced whole, and a larger one only near what is seen.
const LARGEST_WHOLE: f64 = 2.0;
/// Lines are projected, and go to the exact test, in batches of so many, on all threads.
const LINES_A_BATCH: usize = 16;

impl Tone {
    /// The closest lines of a hatching where they may be in sight, or `None` if the budget ran out.
    pub fn hatch(&self, hatching: &Hatching, budget: &Budget) -> Option<Vec<HatchLine>> {
        if hatching.follow == Follow::Page {
            return self.rule_page(hatching, budget);
        }
        let zones = self.zones();
        let jobs: Vec<_> = zones
            .iter()
            .flat_map(|(&key, zone)| zone.regions.iter().map(move |&region| (key, zone, region)))
            .collect();
        let hatch = |((instance, number), zone, region): (_, &Zone, u32)| {
            let projector = self.projector(instance, number, hatching.spacing);
            self.hatch_region(&projector, zone, region as usize, hatching, budget)
        };
        let lines: Option<Vec<_>> = jobs.into_par_iter().map(hatch).collect();
        Some(lines?.into_iter().flatten().collect())
    }

    fn projector(&self, instance: InstanceId, zone: i32, pixels: f32) -> Projector<'_> {
        let wanted = f64::from(pixels) * self.view.pixel_size(self.nominal_depth);
        let size = (wanted.log2() * SIZES_A_DOUBLING).round() / SIZES_A_DOUBLING;
        Projector {
            tone: self,
            instance,
            to_view: (self.view).part_to_view(&self.model.instances[instance.index()].transform),
            spacing: (size + f64::from(zone)).exp2(),
            depths: zone_depths(&self.view, self.nominal_depth, zone),
        }
    }

    fn hatch_region(
        &self,
        projector: &Projector,
        zone: &Zone,
        region: usize,
        hatching: &Hatching,
        budget: &Budget,
    ) -> Option<Vec<HatchLine>> {
        let instance = projector.instance;
        let (deformed, regions) = (self.deformed(instance), self.regions(instance));
        let (geometry, matrix) = match deformed {
            Some(own) => (&own.rest.geometry, own.rest.transform.matrix3),
            None => (
                self.geometry(instance),
                self.model.instances[instance.index()].transform.matrix3,
            ),
        };
        let (mesh, faces) = (Mesh::of(geometry), regions.faces_of(region));
        let spacing = (projector.spacing / matrix.x_axis.length()) as f32;
        let page = spacing / hatching.spacing * self.view.size.max_element() as f32;
        let seen = deformed.map_or(zone.bounds, |own| own.bounds_at_rest(faces, zone.bounds));
        let domain = &domain(geometry.bounds, seen, page);
        let up = (matrix.transpose() * nearest_axis(self.view.camera.up)).normalize();
        // Lines round a form keep to the part's own axes, so that they stay put on a part that moves.
        let up = if hatching.follow == Follow::Form {
            nearest_axis(up)
        } else {
            up
        }
        .as_vec3a();
        let degrees = hatching.angles[instance.index()] * matrix.determinant().signum() as f32;
        let turn = degrees.to_radians().sin_cos();

        let key = FieldKey {
            part: self.part(instance).id,
            region,
            spacing: spacing.to_bits(),
            vectors: [up, domain.low, domain.high]
                .map(|vector| vector.to_array().map(f32::to_bits)),
        };
        let follows_form = hatching.follow == Follow::Form;
        let trace = || {
            if let Some(normal) = regions.all[region].plane.map(Vec3A::from) {
                return Ruler {
                    mesh,
                    faces,
                    normal,
                    domain,
                    spacing,
                }
                .lines(up, turn, budget);
            }
            let of_form = || AxisField::of_form(mesh, faces, domain, spacing, up);
            let field = match follows_form {
                true => self.cache.fields.get(key, self.number, of_form),
                false => AxisField::Constant(up).into(),
            };
            let tracer = Tracer {
                mesh,
                regions,
                region,
                field: &field,
                domain,
                spacing,
                turn,
            };
            let mut lines = tracer.lines(budget)?;
            ranks::assign(&mut lines, spacing);
            // Faces are stored near their neighbours, so in this order a line finds in the
            // processor's cache what the last one read.
            lines.sort_by_key(|line| line.points[line.points.len() / 2].face);
            Some(lines)
        };
        let lines =
            self.cache
                .lines
                .try_get((key, degrees.to_bits(), follows_form), self.number, trace)?;
        let project = |batch: &[TracedLine]| {
            let carried =
                deformed.map(|own| Vec::from_iter(batch.iter().map(|line| own.carry(line))));
            let lines = projector.project(carried.as_deref().unwrap_or(batch), region);
            budget
                .spend(lines.iter().map(|line| line.points.len()).sum())
                .map(|()| lines)
        };
        let batches: Option<Vec<_>> = lines.par_chunks(LINES_A_BATCH).map(project).collect();
        Some(batches?.into_iter().flatten().collect())
    }
}

/// Where a part is traced, if `seen` is in sight and the page is `page` wide in its coordinates.
/// The box is rounded outwards, so that it seldom changes as the camera moves.
fn domain(part: [[f32; 3]; 2], seen: Bounds, page: f32) -> Bounds {
    let [low, high] = part.map(Vec3A::from);
    let cell = (page / 4.0).log2().round().exp2();
    let (margin, whole) = (
        cell / 16.0,
        (high - low).max_element() <= LARGEST_WHOLE as f32 * page,
    );
    match whole {
        true => Bounds {
            low: low - 1e-3,
            high: high + 1e-3,
        },
        false => Bounds {
            low: (((seen.low - margin) / cell).floor() * cell).max(low - 1e-3),
            high: (((seen.high + margin) / cell).ceil() * cell).min(high + 1e-3),
        },
    }
}
