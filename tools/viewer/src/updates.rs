//! What other threads tell the window's.

use std::path::PathBuf;

use drypoint_service::Cancel;
use winit::event_loop::EventLoopProxy;

use crate::exact::Exact;
use crate::prepare::Prepared;
use crate::reader::Opened;

/// Where a problem comes from. Each keeps its banner until the same thing goes well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    Model,
    Arrangement,
    Style,
    Shader,
    Device,
    Watch,
    Export,
}

pub enum Update {
    /// A save is being read.
    Opening,
    Opened(Box<Opened>),
    Prepared(Box<Prepared>),
    StyleSaved,
    Exact(Box<Exact>),
    /// SPIR-V, by the shader's name.
    #[cfg_attr(not(feature = "shader-reload"), allow(dead_code))]
    Shaders(Vec<(String, Vec<u8>)>),
    ChosenToOpen(PathBuf),
    ChosenToExport(PathBuf),
    /// The desktop showed no file dialog. What was asked for began at this folder or name.
    NoDialog(PathBuf),
    Exported(PathBuf),
    Failed(Problem, String),
}

pub struct Message {
    update: Update,
    cancels: Vec<Cancel>,
}

impl Message {
    /// `None` if the work was cancelled, even while this was on its way.
    pub fn open(self) -> Option<Update> {
        (!self.cancels.iter().any(Cancel::is_requested)).then_some(self.update)
    }
}

#[derive(Clone)]
pub struct UpdateSender {
    window: EventLoopProxy<Message>,
    cancels: Vec<Cancel>,
}

impl UpdateSender {
    pub fn new(window: EventLoopProxy<Message>) -> Self {
        let cancels = Vec::new();
        Self { window, cancels }
    }

    /// For work that `cancel` can make stale.
    pub fn unless(&self, cancel: &Cancel) -> Self {
        let mut sender = self.clone();
        sender.cancels.push(cancel.clone());
        sender
    }

    pub fn send(&self, update: Update) {
        let cancels = self.cancels.clone();
        // It fails only when the window has closed.
        let _ = self.window.send_event(Message { update, cancels });
    }

    pub fn fail(&self, problem: Problem, cause: impl ToString) {
        self.send(Update::Failed(problem, cause.to_string()));
    }
}
