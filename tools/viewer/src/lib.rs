//! The live window: save a model, see the drawing.
//!
//! The window's thread reads input and runs the real-time passes, and waits for nothing else.
//! Other threads read each save (`reader`), bring it to the device (`prepare`) and make the exact
//! drawing (`exact`). They send `updates` to the `session`, which holds the state.

mod exact;
mod files;
mod navigate;
mod orbit;
mod part_tree;
mod pick;
mod prepare;
mod reader;
mod screen;
mod section;
mod session;
#[cfg(any(test, feature = "shader-reload"))]
mod shaders;
mod stats;
mod tasks;
mod timeline;
mod ui;
mod updates;
mod window;

use drypoint_gpu::GpuError;
use drypoint_service::{WatchError, WatchOptions};
use drypoint_studio::{DrawingOptions, Source, Studio};
use winit::event_loop::EventLoop;

use crate::session::Session;
use crate::updates::UpdateSender;
use crate::window::App;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no window can be opened ({0}); `drypoint render` draws without a display")]
    Display(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Studio(#[from] drypoint_studio::Error),
    #[error(transparent)]
    Watch(#[from] WatchError),
}

pub struct Viewer {
    pub source: Source,
    pub options: DrawingOptions,
    pub watching: WatchOptions,
    /// Is given a line for each reload, export and error.
    pub log: fn(&str),
}

impl Viewer {
    /// Returns when the window has been closed. It must run on the main thread.
    pub fn run(self) -> Result<()> {
        let studio = Studio::new(self.options.clone())?;
        let no_display = |error: winit::error::EventLoopError| Error::Display(error.to_string());
        let events = EventLoop::with_user_event().build().map_err(no_display)?;
        let sender = UpdateSender::new(events.create_proxy());
        #[cfg(feature = "shader-reload")]
        let _shaders = shaders::watch(self.watching, sender.clone())?;
        let mut app = App::new(Session::new(self, studio, sender));
        let ran = events.run_app(&mut app).map_err(no_display);
        app.session.finish();
        app.outcome.and(ran)
    }
}
