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
    let count: u32 = views.parse().expect("a number of views");
    // Each view is fitted to the picture by itself, as that of a call is.
    let view = |index: u32| {
        (
            "view",
            format!("{}:20", f64::from(360 * index) / f64::from(count)),
        )
    };
    let fixed = [("size", "600x600".into()), ("style", style.clone())];
    for (name, text) in fixed.into_iter().chain((0..count).map(view)) {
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
