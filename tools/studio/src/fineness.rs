//! How finely a CAD model must be tessellated, so that no facet shows in its views.

use drypoint_cache::Model;
use drypoint_lines::View;
use drypoint_service::Fineness;

/// In pixels: how far the chords of a curve may stray from it.
const STRAY: f64 = 0.35;
/// A close-up is not refined to more triangles than this.
const MOST_TRIANGLES: f64 = 8e6;
/// With the eye within the model's box, nothing is taken to be nearer than this share of the way
/// to the target.
const NEAREST: f64 = 0.25;

/// The fineness that some views need, if it is more than `own`, with which the model was opened.
/// Each view comes with how many of the output's pixels lie along one of its own.
pub fn finer(
    own: Fineness,
    model: &Model,
    views: impl IntoIterator<Item = (View, f64)>,
) -> Option<Fineness> {
    let tolerance = model.report.tolerance?;
    let pixel = |(view, resolution): (View, f64)| {
        let (eye, [low, high]) = (view.camera.eye, model.bounds);
        let to_box = eye.distance(eye.max(low).min(high));
        view.pixel_size(to_box.max(NEAREST * eye.distance(view.camera.target))) / resolution
    };
    let wanted = STRAY * views.into_iter().map(pixel).reduce(f64::min)?;
    let gain = |fineness: Fineness| fineness.factor() / own.factor();
    let is_worthwhile = |&next: &Fineness| {
        tolerance / gain(Fineness(next.0 - 1)) > wanted
            && model.report.triangles as f64 * gain(next) <= MOST_TRIANGLES
    };
    (own.0 + 1..=Fineness::MOST.0)
        .map(Fineness)
        .take_while(is_worthwhile)
        .last()
}
