//! Which annotation a view has, and the room that the layout must leave for it.

use glam::{DVec2, Vec2};

use super::{LABEL_DROP, references, sizes};
use crate::DrawingOptions;
use crate::layout::ViewMarks;
use crate::options::Note;

/// In ems: the room that a ring of balloons needs round a view.
const CALLOUT_ROOM: f32 = 3.5;
/// In ems: from a view's annotation to that of its neighbour on a sheet.
const VIEW_GAP: f32 = 2.0;

/// The ids of the options that were given for one view of a sheet, and whether it is the view that
/// the sheet's own balloons and notes go on.
pub(crate) type Given<'a> = (&'a [&'static str], bool);

impl DrawingOptions {
    /// The pixels that annotation needs on every side of a view. A sheet leaves room view by view.
    pub(crate) fn clearance(&self) -> f64 {
        let [_, after] = self.room_for_annotation((&[], true), false, &ViewMarks::default());
        f64::from(after.y * self.drafting().em * f32::from(self.page.sheet.is_none()))
    }

    /// The pixels that a sheet leaves to the left of a view and above it, and to its right and below.
    pub(crate) fn room_round(
        &self,
        given: Given,
        is_pictorial: bool,
        marks: &ViewMarks,
    ) -> [DVec2; 2] {
        let room = self.room_for_annotation(given, is_pictorial, marks);
        let gap = VIEW_GAP / 2.0 * f32::from(room != [Vec2::ZERO; 2]);
        room.map(|ems| ((ems + gap) * self.drafting().em).as_dvec2())
    }

    /// In ems.
    fn room_for_annotation(
        &self,
        given: Given,
        is_pictorial: bool,
        marks: &ViewMarks,
    ) -> [Vec2; 2] {
        let lines = marks.cutting_lines.len().min(1) as f32 * references::CUTTING_ROOM;
        let has_sizes = self.has_sizes(given, marks) && !is_pictorial;
        let sizes = lines + f32::from(has_sizes) * (sizes::STANDOFF + 1.2);
        let label = f32::from(self.annotation.view_labels) * (LABEL_DROP + 0.3);
        let has_callouts = self.has_balloons(given) || !self.notes(given).is_empty();
        let callouts = Vec2::splat(f32::from(has_callouts) * CALLOUT_ROOM);
        [Vec2::new(sizes, lines), Vec2::new(lines, sizes + label)].map(|own| own.max(callouts))
    }

    pub(super) fn has_sizes(&self, (own, _): Given, marks: &ViewMarks) -> bool {
        self.annotation.dimensions && (!marks.is_partial || own.contains(&"dimensions"))
    }

    pub(super) fn has_balloons(&self, (own, is_usual): Given) -> bool {
        self.parts.balloons && (is_usual || own.contains(&"balloons"))
    }

    pub(super) fn notes(&self, (own, is_usual): Given) -> &[Note] {
        match is_usual || own.contains(&"note") {
            true => &self.annotation.note,
            false => &[],
        }
    }
}
