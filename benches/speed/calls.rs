//! The Rust side of `python.py calls`: the library draws and saves one view after another.
//!
//! Its arguments are a model, a style, the number of views, a folder and the files' extension.

use std::path::Path;

use drypoint_studio::options::OptionGroup;
use drypoint_studio::{DrawingOptions, Format, Result, Studio};

/// The package's allocator, so that only the cost of calling differs.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [model, style, views, folder, extension] = &arguments[..] else {
        println!("benches/speed/python.py runs this");
        return Ok(());
    };
    let mut options = DrawingOptions::default();
    let fixed = [("size", "600x600"), ("view", "0:20")];
    for (name, text) in fixed
        .into_iter()
        .chain([("style", &**style), ("turntable", views)])
    {
        let field = options.field_mut(name).expect("an option");
        field.set(text.as_ref()).expect("a sound value");
    }
    let studio = Studio::new(options)?;
    let loaded = studio.open(std::ffi::OsString::from(model))?;
    for (index, picture) in loaded.pictures.iter().enumerate() {
        let path = Path::new(folder).join(format!("{index}.{extension}"));
        let bytes = studio.print(&loaded, picture).encode(Format::of(&path)?)?;
        studio.write(&loaded, &path, &bytes)?;
    }
    Ok(())
}
