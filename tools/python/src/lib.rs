//! `drypoint._native`: the library's calls, as the Python package beside this crate needs them.
//!
//! It is kept narrow. Checking arguments, reading other packages' meshes and shaping arrays are
//! done in Python.

#![cfg(feature = "extension")]

mod drawing;
mod error;
mod memory;
mod model;
mod process;
mod settings;
mod stored;
mod surface;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

/// As in the program: the system's allocator would fault every large array in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `drypoint` command, and returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| drypoint_cli::run(arguments))
}

#[pyfunction]
fn find_models(py: Python, folder: PathBuf) -> Vec<PathBuf> {
    py.detach(|| drypoint_service::find_models(&folder))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    let kinds = drypoint_cache::LineKind::ALL.map(|kind| kind.name());
    module.add("LINE_KINDS", kinds)?;
    module.add_class::<drawing::Drawing>()?;
    module.add_class::<memory::Memory>()?;
    module.add_class::<model::Loaded>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<model::Rest>()?;
    module.add_class::<model::Views>()?;
    module.add_class::<settings::Settings>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(find_models, module)?)?;
    module.add_function(wrap_pyfunction!(process::flush, module)?)?;
    module.add_function(wrap_pyfunction!(process::wait_until_idle, module)?)?;
    module.add_function(wrap_pyfunction!(settings::options, module)?)
}
