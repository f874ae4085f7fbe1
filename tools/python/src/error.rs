//! Our errors as the exceptions of `drypoint.errors`.

use drypoint_studio::Error;
use drypoint_styles::StyleError;
use pyo3::prelude::*;

pub fn raised(py: Python, class: &str, message: &str) -> PyErr {
    let errors = py.import("drypoint.errors");
    let made = errors.and_then(|errors| errors.call_method1(class, (message,)));
    made.map_or_else(|error| error, PyErr::from_value)
}

pub fn exception(py: Python, error: &Error) -> PyErr {
    let class = match error {
        _ if error.is_usage() => "OptionError",
        Error::Style(StyleError::Unknown { .. } | StyleError::Setting(_)) => "OptionError",
        Error::Style(_) => "StyleError",
        Error::Input(_) | Error::Load(_) => "ModelError",
        Error::File { .. } => "FileError",
        Error::Gpu(_) => "DeviceError",
        _ => "Error",
    };
    raised(py, class, &error.to_string())
}
