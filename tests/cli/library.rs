//! The root crate, as another program uses it.

use drypoint::{DrawingOptions, Studio};

use crate::support::{Sandbox, box_obj};

#[test]
fn the_library_writes_what_the_program_does() -> drypoint::Result<()> {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.obj", box_obj([0.0; 3], [1.0; 3]));
    let options = DrawingOptions::parse(["--style=plain", "--view=iso"])?;
    let studio = Studio::with_cache(options, sandbox.cache())?;
    let part = studio.open(sandbox.path("in/a.obj"))?;
    assert!(studio.draw(&part, &part.pictures[0])?.strokes().count() > 0);
    studio.save(&part, sandbox.path("library.svg"))?;
    sandbox.ok("render in/a.obj --style plain --view iso -o program.svg");
    assert_eq!(sandbox.text("library.svg"), sandbox.text("program.svg"));
    Ok(())
}

#[test]
fn fields_are_held_to_the_ranges_of_the_options() {
    let sandbox = Sandbox::new();
    let refused = |option: &str, change: fn(&mut DrawingOptions)| {
        let mut options = DrawingOptions::default();
        change(&mut options);
        let error = Studio::with_cache(options, sandbox.cache()).err().unwrap();
        assert!(
            error.is_usage() && error.to_string().contains(option),
            "{error}"
        );
    };
    refused("--turntable", |options| options.camera.turntable = Some(0));
    refused("--style-time-limit", |options| {
        options.style_time_limit = f64::NAN
    });
    refused("--explode", |options| options.parts.explode = Some(-1.0));
}
