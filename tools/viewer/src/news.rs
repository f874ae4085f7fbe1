//! What other threads tell the window's.

use std::path::PathBuf;

use drypoint_service::Cancel;
use winit::event_loop::EventLoopProxy;

use crate::feed::Opened;
use crate::prepare::Prepared;
use crate::stylist::Styled;

/// Where a trouble comes from. Each keeps its banner until the same thing goes well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    Model,
    Arrangement,
    Style,
    Shader,
    Device,
    Watch,
    Export,
}

pub enum News {
    /// A save is being read.
    Opening,
    Opened(Box<Opened>),
    Prepared(Box<Prepared>),
    StyleSaved,
    Styled(Box<Styled>),
    /// SPIR-V, by the shader's name.
    #[cfg_attr(not(feature = "shader-reload"), allow(dead_code))]
    Shaders(Vec<(String, Vec<u8>)>),
    ChosenToOpen(PathBuf),
    ChosenToExport(PathBuf),
    Exported(PathBuf),
    Failed(Trouble, String),
}

pub struct Letter {
    news: News,
    senders: Vec<Cancel>,
}

impl Letter {
    /// `None` if the work was cancelled, even while this was on its way.
    pub fn open(self) -> Option<News> {
        (!self.senders.iter().any(Cancel::is_requested)).then_some(self.news)
    }
}

#[derive(Clone)]
pub struct Post {
    window: EventLoopProxy<Letter>,
    senders: Vec<Cancel>,
}

impl Post {
    pub fn new(window: EventLoopProxy<Letter>) -> Self {
        let senders = Vec::new();
        Self { window, senders }
    }

    /// For work that `cancel` can make stale.
    pub fn unless(&self, cancel: &Cancel) -> Self {
        let mut post = self.clone();
        post.senders.push(cancel.clone());
        post
    }

    pub fn send(&self, news: News) {
        let senders = self.senders.clone();
        // It fails only when the window has closed.
        let _ = self.window.send_event(Letter { news, senders });
    }

    pub fn fail(&self, trouble: Trouble, cause: impl ToString) {
        self.send(News::Failed(trouble, cause.to_string()));
    }
}
