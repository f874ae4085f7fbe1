//! Draws known pictures on a device, and judges them.
//!
//! The references need no device: they are the `plain` style, which the CPU draws, or geometry.

use drypoint_passes::Route;
use drypoint_studio::{DrawingOptions, LoadedModel, Mesh, Result, Source, Studio};

/// The pixels along a side of the pictures.
const SIDE: usize = 800;
/// A pixel with more coverage than this, of 255, is ink.
const INKED: u8 = 64;
/// In pixels: ink this near to other ink agrees with it.
const REACH: usize = 2;

/// The radius of the groove in a plate whose half width is 1, and the groove's half width.
const GROOVE: (f64, f64) = (0.6, 0.03);
/// Squares along a side of the plate.
const SQUARES: u32 = 240;

pub struct Verdict {
    pub name: &'static str,
    /// Of the real-time frame and of the exact drawing: the share that is wrong, and the most
    /// that may be.
    pub errors: [(f32, f32); 2],
}

impl Verdict {
    pub fn is_right(&self) -> bool {
        self.errors.iter().all(|(error, most)| error <= most)
    }
}

pub struct Trial {
    studio: Studio,
    device: String,
    route: Route,
}

impl Trial {
    pub fn new(device: &str, route: Route) -> Result<Self> {
        Ok(Self {
            studio: Studio::without_cache(DrawingOptions::default())?,
            device: device.to_owned(),
            route,
        })
    }

    pub fn run(&mut self) -> Result<Vec<Verdict>> {
        Ok(vec![
            self.hidden_lines()?,
            self.groove("valleys", "valley")?,
            self.groove("apparent ridges", "apparent-ridge")?,
            self.elimination()?,
        ])
    }

    /// Depth, contours, cached lines, linking and ink.
    fn hidden_lines(&mut self) -> Result<Verdict> {
        const VIEW: &str = "--lines contour,crease --view iso";
        let assembly = |studio: &Studio| studio.open(Source::Sample("countershaft".into()));
        let reference = self.reference(VIEW, assembly)?;
        let drawn = self.draw(&format!("{VIEW} --no-eliminate"), assembly)?;
        let [real_time, exact] = drawn.map(|ink| ink.mismatch(&reference));
        Ok(Verdict {
            name: "hidden lines",
            errors: [(real_time, 0.02), (exact, 0.005)],
        })
    }

    /// A family of curvature lines runs all round a circular groove, and nowhere else.
    fn groove(&mut self, name: &'static str, family: &str) -> Result<Verdict> {
        let words = format!("--lines {family} --eye 0,0,5 --target 0,0,0 --up y --ortho 2");
        let drawn = self.draw(&words, |studio| studio.open_meshes([grooved_plate()]))?;
        let floor = Ink::ring(0.0);
        let whole = Ink::ring(2.0 * GROOVE.1);
        let error = |ink: Ink| floor.missing_from(&ink).max(ink.missing_from(&whole));
        Ok(Verdict {
            name,
            errors: drawn.map(|ink| (error(ink), 0.01)),
        })
    }

    /// Of two parallel edges that are too near each other, just one is drawn.
    fn elimination(&mut self) -> Result<Verdict> {
        const VIEW: &str = "--lines border --eye 0,0,5 --target 0,0,0 --up y --ortho 2";
        let open = |studio: &Studio| studio.open_meshes([strip_on_plate()]);
        let drawn = self.draw(&format!("{VIEW} --spacing 4"), open)?;
        let error = |ink: Ink| {
            let rows = SIDE / 3..2 * SIDE / 3;
            let lines = |y: &usize| {
                let middle = &ink.0[y * SIDE..][SIDE / 4..3 * SIDE / 4];
                middle.windows(2).filter(|pair| !pair[0] && pair[1]).count()
            };
            rows.clone().filter(|y| lines(y) != 1).count() as f32 / rows.len() as f32
        };
        Ok(Verdict {
            name: "elimination",
            errors: drawn.map(|ink| (error(ink), 0.01)),
        })
    }

    fn reference(
        &mut self,
        words: &str,
        open: impl Fn(&Studio) -> Result<LoadedModel>,
    ) -> Result<Ink> {
        self.studio
            .set_options(options(&format!("{words} --style plain"))?)?;
        self.exact(&open(&self.studio)?)
    }

    /// The real-time frame, and the exact drawing.
    fn draw(
        &mut self,
        words: &str,
        open: impl Fn(&Studio) -> Result<LoadedModel>,
    ) -> Result<[Ink; 2]> {
        self.studio.set_options(DrawingOptions {
            device: Some(self.device.clone()),
            ..options(&format!("{words} --pipeline {}", self.route))?
        })?;
        let loaded = open(&self.studio)?;
        let frame = self.studio.engine().real_time_pixels(&loaded)?;
        Ok([Ink::of(frame.as_flattened()), self.exact(&loaded)?])
    }

    fn exact(&self, loaded: &LoadedModel) -> Result<Ink> {
        let pixels = self
            .studio
            .engine()
            .pixels(loaded, &loaded.pictures[0].panels[0].view)?;
        Ok(Ink::of(&pixels))
    }
}

fn options(words: &str) -> Result<DrawingOptions> {
    DrawingOptions::parse(format!("{words} --size {SIDE}x{SIDE} --transparent").split(' '))
}

fn grooved_plate() -> Mesh {
    let place = |k: u32| 2.0 * f64::from(k) / f64::from(SQUARES) - 1.0;
    let point = |k: u32| {
        let (x, y) = (place(k % (SQUARES + 1)), place(k / (SQUARES + 1)));
        let across = (x.hypot(y) - GROOVE.0) / GROOVE.1;
        [x, y, -0.5 * GROOVE.1 * (-across * across).exp()]
    };
    let square = |k: u32| {
        let (low, high) = (k + k / SQUARES, k + k / SQUARES + SQUARES + 1);
        [[low, low + 1, high + 1], [low, high + 1, high]]
    };
    Mesh {
        positions: (0..(SQUARES + 1).pow(2)).map(point).collect(),
        triangles: (0..SQUARES.pow(2)).flat_map(square).collect(),
        ..Mesh::default()
    }
}

/// A strip five pixels wide, which lies on a plate and so is no part of the outline.
fn strip_on_plate() -> Mesh {
    let half_width = 5.0 / SIDE as f64;
    let corners = |x: f64, y: f64, z: f64| [[-x, -y, z], [x, -y, z], [x, y, z], [-x, y, z]];
    Mesh {
        positions: [corners(0.9, 0.9, 0.0), corners(half_width, 0.7, 0.1)].concat(),
        triangles: vec![[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]],
        ..Mesh::default()
    }
}

/// Which pixels are inked.
struct Ink(Vec<bool>);

impl Ink {
    fn of(rgba: &[u8]) -> Self {
        Self(rgba.chunks(4).map(|pixel| pixel[3] > INKED).collect())
    }

    /// The groove's floor, and all that is within `half_width` of it.
    fn ring(half_width: f64) -> Self {
        let half = SIDE as f64 / 2.0;
        let is_on = |k: usize| {
            let [x, y] = [k % SIDE, k / SIDE].map(|own| own as f64 + 0.5 - half);
            (x.hypot(y) - GROOVE.0 * half).abs() <= 0.5 + half_width * half
        };
        Self((0..SIDE * SIDE).map(is_on).collect())
    }

    /// The share of this ink that `other` has none near; all of it, if there is none.
    fn missing_from(&self, other: &Self) -> f32 {
        let near = |own: usize| own.saturating_sub(REACH)..(own + REACH + 1).min(SIDE);
        let is_missing = |&&k: &&usize| {
            !near(k / SIDE).any(|y| other.0[y * SIDE..][near(k % SIDE)].contains(&true))
        };
        let inked: Vec<_> = (0..SIDE * SIDE).filter(|&k| self.0[k]).collect();
        match inked.len() {
            0 => 1.0,
            count => inked.iter().filter(is_missing).count() as f32 / count as f32,
        }
    }

    fn mismatch(&self, other: &Self) -> f32 {
        self.missing_from(other).max(other.missing_from(self))
    }
}

#[test]
fn a_blank_or_a_blotted_picture_is_wrong() {
    let (thin, wide) = (Ink::ring(0.0), Ink::ring(0.1));
    assert_eq!(thin.mismatch(&thin), 0.0);
    assert!(thin.mismatch(&wide) > 0.8);
    assert_eq!(thin.mismatch(&Ink(vec![false; SIDE * SIDE])), 1.0);
}
