//! Which side of a cutting plane goes.

use drypoint_studio::options::{Cut, Place};
use glam::DVec3;

/// A cut that takes away the camera's side would change sides as the camera goes round.
pub fn choose_side(cut: &mut Cut, forward: DVec3) {
    if cut.side.is_none() {
        cut.side = Some(1.0);
        if cut.axis.dot(forward) > 0.0 {
            flip(cut);
        }
    }
}

/// Takes the other side away.
pub fn flip(cut: &mut Cut) {
    if DVec3::AXES.contains(&cut.axis) {
        cut.side = cut.side.map(|side| -side);
    } else {
        cut.axis = -cut.axis + 0.0;
        cut.place = match cut.place {
            Place::Distance(distance) => Place::Distance(-distance),
            Place::Percent(percent) => Place::Percent(100.0 - percent),
        };
    }
}
