//! Options that make no sense.

use crate::support::{Sandbox, box_obj};

#[test]
fn nonsense_options_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    for (options, cause) in [
        ("--eye 1,2,3 --target 1,2,3", "the eye is at the target"),
        (
            "--eye 0,0,-5 --target 0,0,0 --up z",
            "along the line of sight",
        ),
        ("--eye nan,0,0", "not a finite number"),
        ("--eye 1e300,0,0", "beyond 1e15"),
        ("--page 15x15mm", "leave no room"),
        ("--page 99x99m", "the limit is"),
        ("--scale 2", "give a ratio"),
        ("--eye 1,2", "three numbers"),
        ("--up 0,0,0", "cannot be zero"),
        ("--size 0x100", "from 1 to 65536"),
        ("--size 1000000x100", "from 1 to 65536"),
        ("--fov 180", "from 0.001 to 179"),
        ("--ortho -1", "from 1e-15 to 1e15"),
        ("--fov 30 --ortho 2", "cannot be used with"),
        ("--crease-angle nan", "from 0 to 180"),
        ("--lines contuor", "no line family is called 'contuor'"),
        ("--view frnot", "no view is called 'frnot'"),
        ("--turntable 0", "from 1 to"),
        // Each would do nothing by itself.
        ("--margin 5mm", "--page"),
        ("--units in", "--scale"),
        ("--focus-radius 1", "it needs --focus"),
        ("--poll", "--watch"),
    ] {
        let line = format!("render box.obj -o box.svg {options}");
        sandbox.run(&line).failed(2, cause);
    }
    assert_eq!(sandbox.list("."), ["box.obj"]);
}
