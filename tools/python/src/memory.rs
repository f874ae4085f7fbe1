//! Arrays on their way in and out.

use std::any::Any;

use bytemuck::Pod;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A vector that numpy takes over as bytes, with no copy. Rust never reads it again.
#[pyclass(frozen, module = "drypoint._native")]
pub struct Memory {
    _owner: Box<dyn Any + Send + Sync>,
    address: usize,
    length: usize,
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Memory {
    fn from(mut items: Vec<T>) -> Self {
        Self {
            length: size_of_val(&items[..]),
            address: items.as_mut_ptr().expose_provenance(),
            _owner: Box::new(items),
        }
    }
}

#[pymethods]
impl Memory {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "|u1")?;
        interface.set_item("shape", (self.length,))?;
        interface.set_item("data", (self.address, false))?;
        Ok(interface)
    }
}

/// A copy of an array as rows of `N`, which no other thread can change while it is being mended.
pub fn rows<T: Element + Pod, const N: usize>(array: &Bound<PyAny>) -> PyResult<Vec<[T; N]>> {
    if array.is_empty()? {
        return Ok(Vec::new());
    }
    let buffer = PyBuffer::<T>::get(array)?;
    if buffer.item_count() % N != 0 {
        return Err(PyValueError::new_err(format!("give rows of {N}")));
    }
    let mut rows = vec![[T::zeroed(); N]; buffer.item_count() / N];
    buffer.copy_to_slice(array.py(), rows.as_flattened_mut())?;
    Ok(rows)
}
