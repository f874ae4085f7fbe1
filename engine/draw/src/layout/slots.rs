//! Parallel views before they have a scale and a place: what each shows, how large it is, and what
//! it marks in the others.

use drypoint_cache::{Model, Tree};
use drypoint_lines::{Camera, View};
use glam::{DVec2, DVec3, UVec2};

use super::sheet::Footprint;
use super::{Contents, round_down};
use crate::options::{Around, Cut, Pattern};
use crate::sheet_views::{SheetView, ViewKind};
use crate::{
    CameraOptions, Cameras, DrawingOptions, Error, Extent, NamedView, Result, Shot, Viewport,
};

/// A detail is magnified at least twice, and further while it stays within this share of the
/// largest view's longer side.
const DETAIL_SHARE: f64 = 0.7;
const LEAST_MAGNIFICATION: f64 = 2.0;
/// The circle round a part is this many times as wide as the part.
const AROUND_PART: f64 = 1.3;
/// The cosine under which a view sees a plane edge-on.
const EDGE_ON: f64 = 1e-6;

/// What a view's annotation knows of the layout, in the file's coordinates.
#[derive(Clone, Debug, Default)]
pub(crate) struct ViewMarks {
    /// What is written below it.
    pub label: String,
    /// The sections that it shows the plane of: a name, a normal towards the eye, and an offset.
    pub cutting_lines: Vec<(String, DVec3, f64)>,
    /// The details that are taken from it: a name, a centre and a radius.
    pub circles: Vec<(String, DVec3, f64)>,
    /// Of a detail: the radius that it is cut to.
    pub radius: Option<f64>,
    /// It is a section or a detail, and so does not show the whole model.
    pub is_partial: bool,
}

pub(super) struct Slot {
    /// At any zoom.
    pub view: View,
    /// A detail has none.
    pub named: Option<NamedView>,
    pub is_pictorial: bool,
    /// In the file's units.
    size: DVec2,
    /// In pixels.
    margins: [DVec2; 2],
    /// How many times larger it is drawn than at `scale`, or with none at the sheet's.
    pub magnification: f64,
    pub scale: Option<(f64, f64)>,
    pub marks: ViewMarks,
}

impl Slot {
    /// Its pixels to one of the file's units, given the sheet's and those at a scale of 1:1.
    pub fn zoom(&self, sheet: f64, true_size: f64) -> f64 {
        let own = self.scale.map(|(drawn, real)| true_size * drawn / real);
        self.magnification * own.unwrap_or(sheet)
    }

    /// In the file's units at the sheet's zoom, which may be infinite.
    pub fn footprint(&self, sheet: f64, true_size: f64) -> Footprint {
        let factor = match self.scale {
            Some(_) => self.zoom(sheet, true_size) / sheet,
            None => self.magnification,
        };
        Footprint {
            size: self.size * factor,
            margins: self.margins.map(|margin| margin / sheet),
        }
    }

    fn of(Shot { name, view }: Shot, model: &Model) -> Result<Self> {
        if view.is_perspective() {
            let cause = format!("camera {name} is in perspective, which has no scale");
            return Err(Error::Usage(cause));
        }
        let extent = Extent::of(model);
        // The least picture about the view's target that holds the model.
        let size = [0, 1].map(|k| {
            let axis = view.rotation.row(k);
            let target = axis.dot(view.camera.target - extent.middle);
            let [low, high] = extent.span(axis);
            2.0 * (high - target).max(target - low).max(0.0)
        });
        Ok(Self {
            view,
            named: None,
            is_pictorial: false,
            size: size.into(),
            margins: [DVec2::ZERO; 2],
            magnification: 1.0,
            scale: None,
            marks: ViewMarks {
                label: name.to_uppercase(),
                ..ViewMarks::default()
            },
        })
    }
}

fn parallel_shots(cameras: &Cameras, model: &Model) -> Result<Vec<Shot>> {
    let any_parallel = Viewport {
        zoom: Some(1.0),
        ..Viewport::new(UVec2::ONE)
    };
    cameras.shots(model, &any_parallel)
}

impl DrawingOptions {
    /// The views are fitted to `subject`.
    pub(super) fn slots(
        &self,
        cameras: &Cameras,
        subject: &Model,
        contents: &Contents,
    ) -> Result<Vec<Slot>> {
        let views = self.sheet_views()?;
        if views.is_empty() {
            let shots = parallel_shots(cameras, subject)?.into_iter();
            return shots.map(|shot| Slot::of(shot, subject)).collect();
        }
        let has_orthographic = self.camera.view.iter().any(|own| own.is_orthographic());
        let (drawn, mut slots) = (contents.drawn.unwrap_or(subject), Vec::<Slot>::new());
        for (index, view) in views.iter().enumerate() {
            let own = contents.views.get(index).copied().flatten();
            let model = own.unwrap_or(subject);
            let mut slot = match &view.kind {
                &ViewKind::Whole(named) if named.is_orthographic() => {
                    self.whole(named, subject, model)?
                }
                &ViewKind::Whole(named) => Slot {
                    is_pictorial: has_orthographic,
                    ..self.whole(named, model, model)?
                },
                &ViewKind::Section(cut) => {
                    let (cut, named) = self.section_of(cut, drawn);
                    mark_cutting_line(&mut slots, &view.name, cut, drawn)?;
                    let mut slot = self.whole(named, subject, model)?;
                    slot.marks.label = format!("SECTION {0}–{0}", view.name);
                    slot.marks.is_partial = true;
                    slot
                }
                ViewKind::Detail(parent, around) => {
                    detail(&mut slots, view, (*parent, around), own.unwrap_or(drawn))?
                }
            };
            if view.scale.is_some() {
                (slot.scale, slot.magnification) = (view.scale, 1.0);
            }
            slots.push(slot);
        }
        let usual = slots.iter().position(|slot| slot.is_pictorial).unwrap_or(0);
        for (index, (slot, view)) in slots.iter_mut().zip(&views).enumerate() {
            let own = (&view.own[..], index == usual);
            slot.margins = view.options.room_round(own, slot.is_pictorial, &slot.marks);
        }
        Ok(slots)
    }

    /// A view of `model` that is centred on `subject`, and so in line with the others that are.
    fn whole(&self, named: NamedView, subject: &Model, model: &Model) -> Result<Slot> {
        let cameras = Cameras::new(&CameraOptions {
            view: vec![named],
            ..self.camera.clone()
        })?;
        let mut shot = parallel_shots(&cameras, subject)?.swap_remove(0);
        let Camera { eye, target, .. } = shot.view.camera;
        let further = Extent::of(model).standoff(target) - eye.distance(target);
        if further > 0.0 && self.camera.clip.is_none() {
            shot.view.camera.eye -= shot.view.rotation.row(2) * further;
        }
        Ok(Slot {
            named: Some(named),
            ..Slot::of(shot, model)?
        })
    }
}

fn mark_cutting_line(slots: &mut [Slot], name: &str, cut: Cut, drawn: &Model) -> Result<()> {
    let side = cut.side.unwrap_or(1.0);
    let normal = cut.axis.normalize() * side;
    let is_edge_on = |slot: &&mut Slot| slot.view.rotation.row(2).dot(normal).abs() < EDGE_ON;
    let parent = slots.iter_mut().find(is_edge_on).ok_or_else(|| {
        Error::Input(format!(
            "--section-view {name}: no view sees its plane edge-on, to show the cutting line; \
             add one that does"
        ))
    })?;
    let line = (name.into(), normal, cut.offset(drawn) * side);
    parent.marks.cutting_lines.push(line);
    Ok(())
}

fn detail(
    slots: &mut [Slot],
    SheetView { name, .. }: &SheetView,
    (parent, around): (usize, &Around),
    model: &Model,
) -> Result<Slot> {
    let whole = slots.iter().filter(|slot| slot.named.is_some());
    let longest = whole
        .map(|slot| slot.size.max_element())
        .fold(0.0, f64::max);
    let parent = &mut slots[parent];
    let fault = |cause: String| Error::Input(format!("--detail-view {name}: {cause}"));
    let (centre, radius) = match around {
        Around::Point(centre, radius) => (centre.0, *radius),
        Around::Part(pattern) => circle_round(pattern, model, &parent.view)
            .ok_or_else(|| fault(format!("no part in its view matches {:?}", pattern.0)))?,
    };
    let mut view = parent.view;
    let aside = (centre - view.camera.target).reject_from(view.rotation.row(2));
    let beyond = (view.rotation * aside).truncate().abs() - parent.size / 2.0;
    if beyond.max(DVec2::ZERO).length() >= radius {
        return Err(fault("its circle lies outside the view".into()));
    }
    view.camera.eye += aside;
    view.camera.target += aside;
    parent.marks.circles.push((name.clone(), centre, radius));
    let magnification = round_down(DETAIL_SHARE * longest / (2.0 * radius));
    Ok(Slot {
        view,
        named: None,
        is_pictorial: parent.is_pictorial,
        size: DVec2::splat(2.0 * radius),
        margins: [DVec2::ZERO; 2],
        magnification: magnification.max(LEAST_MAGNIFICATION * parent.magnification),
        scale: parent.scale,
        marks: ViewMarks {
            label: format!("DETAIL {name}"),
            radius: Some(radius),
            is_partial: true,
            ..ViewMarks::default()
        },
    })
}

/// The centre and the radius of a circle round the first part that `pattern` names.
fn circle_round(pattern: &Pattern, model: &Model, view: &View) -> Option<(DVec3, f64)> {
    let found = pattern.find(&Tree::of(model));
    let mut instances = model.instances.iter();
    let instance = instances.find(|own| own.nodes.iter().any(|&node| found[node]))?;
    let alone = Model {
        instances: vec![instance.clone()],
        ..model.clone()
    };
    let extent = Extent::of(&alone);
    let spans = [0, 1, 2].map(|k| extent.span(view.rotation.row(k)));
    let middle = DVec3::from(spans.map(|[low, high]| low.midpoint(high)));
    let size = DVec3::from(spans.map(|[low, high]| high - low)).truncate();
    let centre = extent.middle + view.rotation.transpose() * middle;
    Some((centre, AROUND_PART * size.length() / 2.0)).filter(|circle| circle.1 > 0.0)
}
