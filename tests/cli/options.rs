//! An option that is given has an effect, or is refused with the reason.

use drypoint::options::OptionGroup;
use drypoint::{DrawingOptions, Format, Mesh, Result, Studio};
use drypoint_samples::{cuboid, displace, sphere, transformed};
use glam::{DAffine3, DVec3};

use crate::support::Sandbox;

/// Each option with a value, after the options that it needs.
const TRIED: &[(&str, &str)] = &[
    ("", "--size=200x150"),
    ("", "--lines=crease"),
    ("", "--hidden=dashed"),
    ("", "--flat"),
    ("", "--light=1,-1,0.2"),
    ("", "--background=#fdf6e3"),
    ("", "--transparent"),
    ("", "--crease-angle=2"),
    ("", "--eye=1,9,4"),
    ("", "--target=1,0,0"),
    ("", "--up=x"),
    ("", "--fov=70"),
    ("", "--ortho=9"),
    ("--eye=0,0,9", "--clip=9"),
    ("", "--view=top"),
    ("", "--turntable=2"),
    ("", "--random-views=1"),
    ("--random-views=1", "--seed=5"),
    ("", "--detail=0.05"),
    ("", "--width=3"),
    ("", "--outline=2.5"),
    ("", "--smoothing=4"),
    ("", "--spacing=5"),
    ("--detail=1", "--least-length=4"),
    ("", "--taper=3"),
    ("--detail=0.2", "--emphasis=1"),
    ("", "--thinning=4"),
    ("", "--painted=1"),
    ("", "--no-eliminate"),
    ("", "--weight=crease=0"),
    ("", "--part-weight=ball=0"),
    ("", "--focus=9,9,9"),
    ("--focus=9,9,9", "--focus-radius=2"),
    ("", "--show=shaded"),
    ("", "--only=ball"),
    ("", "--hide=ball"),
    ("", "--highlight=ball"),
    ("", "--ghost=ball"),
    ("--highlight=ball", "--accent=#0000ff"),
    ("", "--fill=part"),
    ("", "--explode=1"),
    ("--explode=1", "--explode-along=y"),
    ("", "--section=z=50%"),
    ("--section=z=50%", "--hatch=20"),
    ("--section=z=50%", "--uncut=ball"),
    ("--section=z=50% --section=x", "--cutaway"),
    ("--view=front --sheet=first-angle", "--section-view=A=x"),
    (
        "--view=front --sheet=first-angle",
        "--detail-view=B=front,ball",
    ),
    ("--view=front --sheet=first-angle", "--per-view=front.fill"),
    ("", "--explode=auto"),
    ("--explode=auto", "--explode-only=right"),
    ("--explode=auto", "--explode-gap=3"),
    ("", "--move-part=ball=0,3,0"),
    ("--move-part=ball=0,3,0", "--no-trails"),
    ("", "--balloons"),
    ("", "--parts-list"),
    ("", "--title=a"),
    ("", "--caption=a"),
    ("", "--footer=a"),
    ("", "--view-labels"),
    ("", "--note=ball=a"),
    ("", "--title-block=a=b"),
    ("--view=front", "--dimensions"),
    ("--title=a", "--text-size=5mm"),
    ("", "--no-seams"),
    ("", "--page=50x40mm"),
    ("--page=40x50mm", "--landscape"),
    ("--page=50x40mm", "--margin=3mm"),
    ("--page=50x40mm", "--dpi=50"),
    ("--page=50x40mm", "--scale=2:1"),
    ("--page=50x40mm --scale=1:2", "--units=cm"),
    ("", "--scale-bar"),
    ("--view=front,top", "--sheet=first-angle"),
    ("", "--pen=1mm"),
    ("--page=50x40mm", "--plot"),
];

/// These say how a drawing is made, or need files and forms of their own, and have their own tests.
const TESTED_ELSEWHERE: &[&str] = &[
    "style",
    "set",
    "style-time-limit",
    "device",
    "pipeline",
    "camera",
    "cameras",
    "tangent-edges",
    "animation",
    "time",
    "fps",
    "opaque",
    "keep-whole",
    "centre-lines",
];

/// A painted ball with grooves, and two blocks that meet flush.
fn meshes() -> [Mesh; 3] {
    let grooves = |p: DVec3| -0.05 * (-((5.0 * p.y + (3.0 * p.x).sin()).sin() / 0.3).powi(2)).exp();
    let block = |x| {
        transformed(
            &cuboid(DVec3::new(1.0, 0.4, 2.0)),
            DAffine3::from_translation(DVec3::new(x, -1.3, 0.0)),
        )
    };
    let ball = displace(&sphere(1.0, 5), grooves);
    [("ball", ball), ("left", block(-0.5)), ("right", block(0.5))].map(|(name, mesh)| Mesh {
        name: name.into(),
        colors: vec![[255; 4]; mesh.positions.len()],
        positions: mesh.positions.into_iter().map(Into::into).collect(),
        triangles: mesh.triangles,
        ..Mesh::default()
    })
}

#[test]
fn every_option_is_tried() {
    for (info, _) in DrawingOptions::default().fields() {
        let name = info.name();
        let is_it = |(_, word): &(&str, &str)| word[2..].split('=').next() == Some(&name);
        assert!(
            TRIED.iter().any(is_it) || TESTED_ELSEWHERE.contains(&&*name),
            "{name}"
        );
    }
}

#[test]
fn every_option_has_an_effect_or_is_refused_in_every_kind_of_style() {
    let sandbox = Sandbox::new();
    let mut studio = Studio::with_cache(DrawingOptions::default(), sandbox.cache()).unwrap();
    let mut draw = |words: &str| -> Result<_> {
        let mut options = DrawingOptions::parse(words.split_whitespace())?;
        if options.size.is_none() && !words.contains("--page") {
            options.size = Some("320x240".parse().unwrap());
        }
        studio.set_options(options)?;
        let loaded = studio.open_meshes(meshes())?;
        let mut encoder = studio.print(&loaded, &loaded.pictures[0]);
        Ok((
            loaded.pictures.len(),
            encoder.encode(Format::Png)?,
            encoder.encode(Format::Json)?,
        ))
    };
    let mut ignored = Vec::new();
    // Built in with selection and without, and scripts likewise.
    for style in ["ink", "plain", "weighted", "technical"] {
        let usual = draw(&format!("--style={style}")).unwrap();
        for (needed, word) in TRIED {
            let flag = word.split('=').next().unwrap();
            match draw(&format!("--style={style} {needed} {word}")) {
                Ok(drawn) if needed.is_empty() && drawn != usual => {}
                Ok(drawn) if drawn != draw(&format!("--style={style} {needed}")).unwrap() => {}
                Err(error) if error.is_usage() && error.to_string().contains(flag) => {}
                Err(error)
                    if error.is_usage() && draw(&format!("--style={style} {needed}")).is_err() => {}
                other => ignored.push(format!("{style} {word} {:?}", other.err())),
            }
        }
    }
    assert_eq!(ignored, [""; 0]);
}
