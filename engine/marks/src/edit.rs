//! Measuring and moving finished drawings.

use std::cmp::Reverse;
use std::collections::HashSet;

use glam::{DVec2, Vec2, Vec4};

use crate::noise::hash;
use crate::{Color, Drawing, Layer, Page, Stroke, StrokePoint};

impl Page {
    /// A pixel of a drawing that has no page, as CSS defines it.
    pub const SCREEN_PIXEL_MM: f64 = 25.4 / 96.0;

    pub fn size_in_pixels(&self) -> DVec2 {
        self.size_mm / self.pixel_mm
    }
}

impl StrokePoint {
    /// A point of a pen line that is `width` across.
    pub fn new(position: Vec2, width: f32, color: Color) -> Self {
        Self {
            position,
            thickness: [width / 2.0; 2],
            color,
        }
    }

    pub fn width(&self) -> f32 {
        self.thickness[0] + self.thickness[1]
    }

    #[inline]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let thickness = Vec2::from(self.thickness).lerp(other.thickness.into(), share);
        Self {
            position: self.position.lerp(other.position, share),
            thickness: thickness.into(),
            color: Vec4::from(self.color)
                .lerp(other.color.into(), share)
                .into(),
        }
    }
}

impl Drawing {
    /// For each of [`Self::strokes`], an id that no other has. Of strokes with one [`Stroke::id`],
    /// the longest keeps it.
    pub fn stroke_ids(&self) -> Vec<u32> {
        let strokes: Vec<&Stroke> = self.strokes().collect();
        let mut order: Vec<(u32, usize)> = strokes.iter().map(|own| own.id).zip(0..).collect();
        order.sort_unstable();
        let mut ids = vec![0; strokes.len()];
        let mut taken: HashSet<u32> = order.iter().map(|own| own.0).collect();
        for alike in order.chunk_by_mut(|a, b| a.0 == b.0) {
            alike.sort_by_cached_key(|own| Reverse(strokes[own.1].length().to_bits()));
            ids[alike[0].1] = alike[0].0;
            let mut others = (0..).map(|count| hash(alike[0].0, count));
            for &(_, index) in &alike[1..] {
                ids[index] = others.find(|&id| taken.insert(id)).unwrap_or_default();
            }
        }
        ids
    }
}

impl Stroke {
    /// The backbone's length in pixels.
    pub fn length(&self) -> f32 {
        let segments = self.points.windows(2);
        segments
            .map(|p| p[0].position.distance(p[1].position))
            .sum()
    }

    pub fn is_closed(&self) -> bool {
        matches!(&self.points[..], [first, _, .., last] if first.position == last.position)
    }

    pub fn positions(&self) -> Vec<Vec2> {
        self.points.iter().map(|point| point.position).collect()
    }

    /// The same kind of stroke along other points.
    pub fn along(&self, points: Vec<StrokePoint>) -> Self {
        Self {
            points,
            mark: self.mark.clone(),
            ..*self
        }
    }
}

impl Drawing {
    pub fn page(&self) -> Page {
        self.page.unwrap_or(Page {
            size_mm: self.size.as_dvec2() * Page::SCREEN_PIXEL_MM,
            pixel_mm: Page::SCREEN_PIXEL_MM,
        })
    }

    pub fn strokes(&self) -> impl Iterator<Item = &Stroke> {
        self.layers.iter().flat_map(|layer| &layer.strokes)
    }

    pub fn strokes_mut(&mut self) -> impl Iterator<Item = &mut Stroke> {
        self.layers.iter_mut().flat_map(|layer| &mut layer.strokes)
    }

    /// The layer of this name, added on top if there is none.
    pub fn layer(&mut self, name: &str) -> &mut Layer {
        let found = self.layers.iter().position(|layer| layer.name == name);
        let index = found.unwrap_or_else(|| {
            self.layers.push(Layer {
                name: name.to_owned(),
                strokes: Vec::new(),
            });
            self.layers.len() - 1
        });
        &mut self.layers[index]
    }

    /// Moves every stroke, region and label. Widths and arcs stay as they are.
    pub fn map_positions(&mut self, map: impl Fn(Vec2) -> Vec2) {
        for point in self.strokes_mut().flat_map(|stroke| &mut stroke.points) {
            point.position = map(point.position);
        }
        let rings = self.regions.iter_mut().flat_map(|region| &mut region.rings);
        for point in rings.flatten() {
            *point = map(*point);
        }
        for label in &mut self.labels {
            label.position = map(label.position);
        }
    }

    /// The same drawing on the same page, in pixels `factor` times finer.
    pub fn resampled(mut self, factor: f64) -> Self {
        let mut page = self.page();
        page.pixel_mm /= factor;
        self.size = page.size_in_pixels().round().max(DVec2::ONE).as_uvec2();
        self.page = Some(page);
        for arc in &mut self.arcs {
            arc.transform(factor, DVec2::ZERO);
        }
        let factor = factor as f32;
        self.canvas.scale *= factor;
        self.map_positions(|position| position * factor);
        for label in &mut self.labels {
            label.size *= factor;
        }
        for stroke in self.strokes_mut() {
            for point in &mut stroke.points {
                point.thickness = point.thickness.map(|side| side * factor);
            }
            let dashes = &mut stroke.mark.dashes;
            *dashes = dashes.map(|pattern| pattern.map(|length| length * factor));
            if let Some(texture) = &mut stroke.mark.texture {
                texture.period = texture.period.map(|period| period * factor);
            }
        }
        self
    }

    /// Lays another drawing of the same parts on this one, joining layers of the same name.
    pub fn add(&mut self, mut other: Self, offset: Vec2) {
        other.map_positions(|position| position + offset);
        for arc in &mut other.arcs {
            arc.transform(1.0, offset.into());
        }
        self.arcs.append(&mut other.arcs);
        self.regions.append(&mut other.regions);
        self.labels.append(&mut other.labels);
        for mut layer in other.layers {
            self.layer(&layer.name).strokes.append(&mut layer.strokes);
        }
    }
}
