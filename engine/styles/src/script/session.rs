//! The state of one run of a style's script.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use drypoint_marks::Image;
use mlua::Lua;

use crate::error::{Result, fault};
use crate::limits::Limits;
use crate::plan::Plan;

/// What the vocabulary works on.
pub(super) struct Session {
    pub plan: RefCell<Plan>,
    /// Set once the script has ended, when only its rules still run.
    pub sealed: Cell<bool>,
    pub limits: Rc<Limits>,
    pub values: Vec<(String, String)>,
    /// The first value that did not suit its parameter.
    pub refused: RefCell<Option<String>>,
    pub folder: Option<PathBuf>,
    pub images: RefCell<HashMap<(PathBuf, bool), Arc<Image>>>,
}

impl Session {
    pub fn of(lua: &Lua) -> Result<Rc<Self>> {
        lua.app_data_ref::<Rc<Self>>().map_or_else(
            || fault("the style has ended"),
            |session| Ok(session.clone()),
        )
    }
}
