//! The figure file: many drawings and a PDF of them all, from one TOML file whose keys are the
//! drawing options.

mod append;
mod build;
mod file;
mod kept;
mod propose;
mod schema;
mod toml_text;
mod values;

pub use build::Built;
pub use file::FigureFile;
pub use schema::figure_file_schema;
