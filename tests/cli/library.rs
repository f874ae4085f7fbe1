//! The root crate, as another program uses it.

use drypoint::{DrawingOptions, Mesh, Studio};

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
fn a_mesh_in_memory_is_drawn_as_its_file_is_and_a_bad_one_is_refused() -> drypoint::Result<()> {
    let sandbox = Sandbox::new();
    let studio = Studio::without_cache(DrawingOptions::default())?;
    let mesh = Mesh {
        name: "a".into(),
        positions: vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        triangles: vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]],
        ..Mesh::default()
    };
    studio.save(
        &studio.open_meshes([mesh.clone()])?,
        sandbox.path("library.svg"),
    )?;
    sandbox.write(
        "a.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
    );
    sandbox.ok("render a.obj -o program.svg");
    assert_eq!(sandbox.text("library.svg"), sandbox.text("program.svg"));

    let triangles = vec![[0, 1, 4]];
    let error = studio
        .open_meshes([Mesh { triangles, ..mesh }])
        .unwrap_err();
    assert!(error.to_string().contains("position 4"), "{error}");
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
    refused("--explode", |options| {
        options.parts.explode = Some(drypoint::options::Explode::Factor(-1.0))
    });
}
