//! The side of the thread that draws.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use drypoint_cache::LineKinds;
use drypoint_passes::GpuModel;
use drypoint_studio::{LoadedModel, Result, Studio};

use super::{Exact, Request};
use crate::prepare::Shown;

pub struct Worker {
    /// With the last style that drew without a fault.
    studio: Studio,
    /// What `studio` was made for.
    settled: Option<Request>,
    /// The last model, with the upload and the families that it was loaded for.
    loaded: Option<(Arc<GpuModel>, LineKinds, LoadedModel)>,
}

impl Worker {
    pub fn new(studio: Studio) -> Self {
        Self {
            studio,
            settled: None,
            loaded: None,
        }
    }

    pub fn draw(&mut self, request: Request, shown: &Shown) -> Exact {
        let start = Instant::now();
        let (mut outdated, mut fault, mut pixels) = (Vec::new(), None, None);
        // A style that fails on one view or model may be right for the next.
        if !(self.settled.as_ref()).is_some_and(|settled| settled.has_style_of(&request)) {
            let studio = self.studio.with_applicable_options(request.options.clone());
            match studio.and_then(|studio| Ok((self.pixels(&studio, &request, shown)?, studio))) {
                Ok((drawn, studio)) => {
                    // An edit to the style may take away a parameter, or narrow its range.
                    outdated = request.options.set.clone();
                    outdated.retain(|setting| !studio.options().set.contains(setting));
                    (self.studio, self.settled, pixels) =
                        (studio, Some(request.clone()), Some(drawn));
                }
                Err(error) => fault = Some(error.to_string()),
            }
        }
        let pixels = pixels.map_or_else(|| self.pixels(&self.studio.clone(), &request, shown), Ok);
        let fault = fault.or(pixels.as_ref().err().map(ToString::to_string));
        Exact {
            was_cancelled: fault.is_some() && self.studio.cancel_flag().load(Relaxed),
            pixels: pixels.ok().map(Arc::from),
            time: start.elapsed(),
            style: self.studio.engine().style().clone(),
            fault,
            outdated,
            request,
        }
    }

    fn pixels(&mut self, studio: &Studio, request: &Request, shown: &Shown) -> Result<Vec<u8>> {
        let lines = studio.engine().style().needs.lines;
        let known = self.loaded.take();
        let known =
            known.filter(|known| Arc::ptr_eq(&known.0, &shown.uploaded) && known.1 == lines);
        let known = known.map_or_else(
            || -> Result<_> {
                let mut loaded = studio.load(shown.model.clone())?;
                loaded.share_upload(&shown.uploaded);
                Ok((shown.uploaded.clone(), lines, loaded))
            },
            Ok,
        )?;
        studio
            .engine()
            .pixels(&self.loaded.insert(known).2, &request.view)
    }
}
