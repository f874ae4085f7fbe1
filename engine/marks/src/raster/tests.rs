use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::rasterise;
use crate::testing::stroke;
use crate::{Cap, Drawing, Image, Layer, Medium, Region, Stroke, Texture};

const SIZE: UVec2 = UVec2::new(100, 60);

fn page(strokes: Vec<Stroke>) -> Drawing {
    Drawing {
        size: SIZE,
        paper: [1.0; 4],
        layers: vec![Layer {
            name: String::new(),
            strokes,
        }],
        ..Drawing::default()
    }
}

fn tile(drawing: &Drawing, origin: UVec2, size: UVec2) -> Vec<[u8; 4]> {
    bytemuck::pod_collect_to_vec(&rasterise(drawing, origin, size))
}

/// From 0 on white to 1 on black.
struct Ink(Vec<f32>);

impl Ink {
    fn of(drawing: &Drawing) -> Self {
        Self(
            tile(drawing, UVec2::ZERO, SIZE)
                .iter()
                .map(|pixel| 1.0 - f32::from(pixel[1]) / 255.0)
                .collect(),
        )
    }

    fn at(&self, x: u32, y: u32) -> f32 {
        self.0[(y * SIZE.x + x) as usize]
    }

    fn area(&self) -> f32 {
        self.0.iter().sum()
    }
}

fn with(mut stroke: Stroke, change: impl FnOnce(&mut Stroke)) -> Stroke {
    change(&mut stroke);
    stroke
}

fn half_tone(points: &[[f32; 2]], medium: Medium, color: [f32; 4]) -> Stroke {
    with(stroke(points, 10.0), |stroke| {
        stroke.mark.medium = medium;
        stroke
            .points
            .iter_mut()
            .for_each(|point| point.color = color);
    })
}

#[test]
fn a_stroke_covers_its_area_with_each_cap_and_at_any_width() {
    for width in [0.3, 1.0, 10.0] {
        for (cap, ends) in [
            (Cap::Butt, 0.0),
            (Cap::Round, std::f32::consts::FRAC_PI_4),
            (Cap::Square, 1.0),
        ] {
            let line = with(stroke(&[[20.2, 15.3], [68.2, 51.3]], width), |stroke| {
                stroke.mark.cap = cap
            });
            let (area, expected) = (
                Ink::of(&page(vec![line])).area(),
                width * (60.0 + ends * width),
            );
            assert!(
                (area / expected - 1.0).abs() < 0.02,
                "{cap:?} {width}: {area} for {expected}"
            );
        }
    }
}

#[test]
fn the_left_side_of_a_rightward_stroke_is_up() {
    let line = with(stroke(&[[10.0, 30.0], [90.0, 30.0]], 0.0), |stroke| {
        stroke
            .points
            .iter_mut()
            .for_each(|point| point.thickness = [8.0, 0.0]);
    });
    let ink = Ink::of(&page(vec![line]));
    assert_eq!(
        [21, 22, 29, 30].map(|y| ink.at(50, y)),
        [0.0, 1.0, 1.0, 0.0]
    );
}

#[test]
fn a_translucent_hairpin_is_even() {
    let hairpin = half_tone(
        &[[10.0, 28.0], [80.0, 30.0], [81.0, 31.0], [10.0, 36.0]],
        Medium::Wet,
        [0.0, 0.0, 0.0, 0.5],
    );
    let ink = Ink::of(&page(vec![hairpin]));
    assert!(ink.0.iter().all(|&ink| ink < 0.51));
    assert!((20..84).all(|x| ink.at(x, 31) > 0.49));
}

#[test]
fn media_cover_add_or_keep_the_darkest() {
    for (medium, expected) in [
        (Medium::Thick, 0.25),
        (Medium::Wet, 0.625),
        (Medium::Dry, 0.5),
    ] {
        let dark = half_tone(&[[10.0, 30.0], [90.0, 30.0]], medium, [0.5, 0.5, 0.5, 1.0]);
        let light = half_tone(
            &[[50.0, 5.0], [50.0, 55.0]],
            medium,
            [0.75, 0.75, 0.75, 1.0],
        );
        let crossing = Ink::of(&page(vec![dark, light])).at(50, 30);
        assert!((crossing - expected).abs() < 0.01, "{medium:?}: {crossing}");
    }
}

#[test]
fn a_texture_runs_along_the_stroke_with_its_top_on_the_left() {
    let pixels = (0..32 * 32)
        .map(|i| [0, 0, 0, if i % 32 < 16 && i / 32 < 16 { 255 } else { 0 }])
        .collect();
    let image = Arc::new(Image {
        size: UVec2::splat(32),
        pixels,
    });
    let inked = |period| {
        let texture = Texture {
            image: image.clone(),
            period,
            phase: 0.0,
        };
        assert!((texture.tone() - 0.25).abs() < 0.02);
        let line = with(stroke(&[[10.0, 30.0], [90.0, 30.0]], 20.0), |stroke| {
            stroke.mark.texture = Some(texture)
        });
        let ink = Ink::of(&page(vec![line]));
        assert_eq!(ink.at(20, 35), 0.0);
        [20, 40, 60, 80].map(|x| ink.at(x, 25))
    };
    assert_eq!(inked(None), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(inked(Some(40.0)), [1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn grain_breaks_a_flat_tone() {
    let tones = |grain| {
        let line = half_tone(
            &[[0.0, 30.0], [100.0, 30.0]],
            Medium::Dry,
            [0.0, 0.0, 0.0, 0.5],
        );
        let ink = Ink::of(&page(vec![with(line, |stroke| stroke.mark.grain = grain)]));
        (10..90)
            .map(|x| ink.at(x, 30))
            .fold([1.0_f32, 0.0], |[low, high], ink| {
                [low.min(ink), high.max(ink)]
            })
    };
    assert_eq!(tones(0.0)[0], tones(0.0)[1]);
    assert!(tones(1.0)[1] - tones(1.0)[0] > 0.4);
}

fn frame() -> Region {
    let square = |half: f32| {
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|corner| Vec2::new(50.3, 30.0) + Vec2::from(corner) * half)
            .to_vec()
    };
    Region {
        part: None,
        color: [0.0, 0.0, 0.0, 1.0],
        rings: vec![square(20.0), square(10.0)],
    }
}

#[test]
fn regions_have_holes_and_lie_under_strokes() {
    let mut drawing = Drawing {
        regions: vec![frame()],
        ..page(Vec::new())
    };
    assert!((Ink::of(&drawing).area() - 1200.0).abs() < 1.0);
    drawing.layers[0].strokes.push(half_tone(
        &[[0.0, 30.0], [100.0, 30.0]],
        Medium::Thick,
        [1.0; 4],
    ));
    let ink = Ink::of(&drawing);
    assert_eq!(
        [ink.at(35, 20), ink.at(35, 30), ink.at(50, 22)],
        [1.0, 0.0, 0.0]
    );
}

#[test]
fn transparent_paper_keeps_the_ink_s_own_colour() {
    let line = half_tone(
        &[[0.0, 30.0], [100.0, 30.0]],
        Medium::Wet,
        [1.0, 0.0, 0.0, 0.6],
    );
    let pixels = tile(
        &Drawing {
            paper: [1.0, 1.0, 1.0, 0.0],
            ..page(vec![line])
        },
        UVec2::ZERO,
        SIZE,
    );
    assert_eq!((pixels[0][3], pixels[3050]), (0, [255, 0, 0, 153]));
}

#[test]
fn tiles_meet_without_a_seam() {
    let line = with(
        stroke(&[[-20.0, 3.0], [60.0, 50.0], [2200.0, 10.0]], 7.0),
        |stroke| stroke.mark.grain = 0.7,
    );
    let mut drawing = Drawing {
        regions: vec![frame()],
        paper: [0.9, 0.9, 0.8, 1.0],
        ..page(vec![line, stroke(&[[0.0, 55.0], [2100.0, 2.0]], 1.5)])
    };
    drawing.canvas.tooth = 1.0;
    drawing.canvas.image = Some(Arc::new(Image {
        size: UVec2::new(2, 1),
        pixels: vec![[255; 4], [200, 200, 200, 255]],
    }));
    let whole = tile(&drawing, UVec2::ZERO, UVec2::new(2100, 60));
    assert!(whole[0] != whole[1]);
    for origin in [UVec2::new(37, 21), UVec2::new(2030, 3)] {
        let rows = whole.chunks(2100).skip(origin.y as usize).take(30);
        let expected: Vec<_> = rows
            .flat_map(|row| &row[origin.x as usize..][..45])
            .copied()
            .collect();
        assert!(tile(&drawing, origin, UVec2::new(45, 30)) == expected);
    }
}

#[test]
fn a_crowded_tile_loses_no_stroke() {
    let mut strokes = vec![stroke(&[[2.0, 2.0], [5.0, 2.0]], 2.0); 70_000];
    strokes.push(stroke(&[[2.0, 6.0], [5.0, 6.0]], 2.0));
    assert_eq!(Ink::of(&page(strokes)).at(3, 6), 1.0);
}

#[test]
fn a_flat_stroke_and_a_wet_one_have_the_same_shape() {
    let bent = [[8.0, 10.0], [50.0, 45.0], [90.0, 20.0]];
    let [flat, wet] = [Medium::Thick, Medium::Wet]
        .map(|medium| Ink::of(&page(vec![half_tone(&bent, medium, [0.0, 0.0, 0.0, 1.0])])));
    let differences = flat.0.iter().zip(&wet.0).map(|(a, b)| (a - b).abs());
    assert!(differences.sum::<f32>() < 0.01 * flat.area());
}

#[test]
fn a_stroke_of_no_length_is_a_dot() {
    for medium in [Medium::Thick, Medium::Wet] {
        let dot = half_tone(&[[50.0, 32.0]; 2], medium, [0.0, 0.0, 0.0, 1.0]);
        let area = Ink::of(&page(vec![dot])).area();
        assert!((area - 78.5).abs() < 1.0, "{medium:?}: {area}");
    }
}

#[test]
fn an_underlay_is_stretched_between_the_paper_and_the_strokes() {
    let white = half_tone(&[[0.0, 30.0], [100.0, 30.0]], Medium::Thick, [1.0; 4]);
    let underlay = Image {
        size: UVec2::new(2, 1),
        pixels: vec![[0, 0, 0, 255], [0, 0, 0, 0]],
    };
    let ink = Ink::of(&Drawing {
        underlay: Some(Arc::new(underlay)),
        ..page(vec![white])
    });
    assert_eq!(
        [ink.at(5, 5), ink.at(95, 5), ink.at(5, 30)],
        [1.0, 0.0, 0.0]
    );
}
