//! A STEP file is drawn like any model, as finely as each picture needs.

use std::f64::consts::PI;

use drypoint_samples::zip_of;

use crate::support::Sandbox;

/// A red pin with a radius of 1 cm and a height of 4 cm, and no seam.
const PIN: &str = "ISO-10303-21;HEADER;FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));ENDSEC;DATA;
#1=CARTESIAN_POINT('',(0.,0.,0.));#2=CARTESIAN_POINT('',(0.,0.,4.));
#3=AXIS2_PLACEMENT_3D('',#1,$,$);#4=AXIS2_PLACEMENT_3D('',#2,$,$);
#5=CARTESIAN_POINT('',(1.,0.,0.));#6=CARTESIAN_POINT('',(1.,0.,4.));
#7=VERTEX_POINT('',#5);#8=VERTEX_POINT('',#6);#9=CIRCLE('',#3,1.);#10=CIRCLE('',#4,1.);
#11=EDGE_CURVE('',#7,#7,#9,.T.);#12=EDGE_CURVE('',#8,#8,#10,.T.);
#13=ORIENTED_EDGE('',*,*,#11,.T.);#14=ORIENTED_EDGE('',*,*,#12,.T.);
#15=EDGE_LOOP('',(#13));#16=EDGE_LOOP('',(#14));
#17=FACE_BOUND('',#15,.F.);#18=FACE_BOUND('',#16,.T.);#19=FACE_BOUND('',#15,.T.);#20=FACE_BOUND('',#16,.F.);
#21=PLANE('',#3);#22=PLANE('',#4);#23=CYLINDRICAL_SURFACE('',#3,1.);
#24=ADVANCED_FACE('',(#17),#21,.F.);#25=ADVANCED_FACE('',(#18),#22,.T.);#26=ADVANCED_FACE('',(#19,#20),#23,.T.);
#27=CLOSED_SHELL('',(#24,#25,#26));#28=MANIFOLD_SOLID_BREP('',#27);
#29=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.CENTI.,.METRE.));
#30=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#29))REPRESENTATION_CONTEXT('',''));
#31=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#28),#30);#32=PRODUCT('7','dowel','',());
#33=PRODUCT_DEFINITION_FORMATION('','',#32);#34=PRODUCT_DEFINITION('','',#33,$);
#35=PRODUCT_DEFINITION_SHAPE('','',#34);#36=SHAPE_DEFINITION_REPRESENTATION(#35,#31);
#37=COLOUR_RGB('',1.,0.,0.);#38=SURFACE_STYLE_RENDERING(.NORMAL_SHADING.,#37);#39=SURFACE_SIDE_STYLE('',(#38));
#40=SURFACE_STYLE_USAGE(.BOTH.,#39);#41=PRESENTATION_STYLE_ASSIGNMENT((#40));#42=STYLED_ITEM('',(#41),#28);
ENDSEC;END-ISO-10303-21;
";

#[test]
fn info_gives_solids_and_area_in_millimetres() {
    let sandbox = Sandbox::new();
    sandbox.write("pin.STP", PIN);
    sandbox.write("pin.stpz", zip_of(&[("pin.stp", PIN)]));
    for name in ["pin.STP", "pin.stpz"] {
        let info = sandbox.ok(&format!("info {name} --json")).json();
        assert_eq!(info["format"], "STEP (AP214)");
        assert_eq!((&info["solids"], &info["up"]), (&1.into(), &"z".into()));
        assert_eq!(info["bounds"][1][2], 40.0);
        assert!((info["area"].as_f64().unwrap() - 1000.0 * PI).abs() < 0.1);
        assert_eq!(info["parts"][0]["name"], "dowel");
        assert_eq!(info["materials"][0], "#ff0000");
    }
}

#[test]
fn no_facet_shows_however_close_the_camera() {
    let sandbox = Sandbox::new();
    sandbox.write("pin.step", PIN);
    for height in [30.0, 3.0, 0.3] {
        let view = format!("--eye 6,8,99 --target 6,8,0 --up y --ortho {height} --size 1000x1000");
        sandbox.ok(&format!("render pin.step {view} --style plain -o pin.json"));
        let (scale, strokes) = (1000.0 / height, sandbox.strokes("pin.json"));
        let centre = glam::dvec2(500.0 - 6.0 * scale, 500.0 + 8.0 * scale);
        let chords = strokes.iter().flat_map(|stroke| stroke.points.windows(2));
        let strays =
            chords.map(|ends| (ends[0].midpoint(ends[1]).distance(centre) - 10.0 * scale).abs());
        let farthest = strays.reduce(f64::max).unwrap();
        assert!(farthest < 0.5, "{farthest} pixels at {height}");
    }
}

#[test]
fn damage_is_refused_and_a_lost_face_is_warned_of() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.step", &PIN[..PIN.find("CLOSED_SHELL").unwrap()]);
    let outcome = sandbox.run("render cut.step --style plain -o pin.svg");
    outcome.failed(1, "cut.step, entity #27: the file is cut short");
    sandbox.write("open.step", PIN.replace("(#19,#20)", "(#19)"));
    let outcome = sandbox.ok("render open.step --style plain -o pin.svg");
    outcome.said("a face is left out: entity #26");
}
