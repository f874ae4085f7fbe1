//! Paints: a colour for every point of a curve.

use std::sync::Arc;

use glam::{Mat3, Vec3, Vec4};

use crate::bridge::Callback;
use crate::context::Context;
use crate::curve::Curve;
use crate::error::{Result, fault};
use crate::field::{Field, Requirements, between_stops};

/// Evaluation recurses through paints made of paints, so their number bounds the stack.
const MOST_PARTS: u32 = 64;

type Colors = dyn Fn(&Curve, &Context) -> Result<Vec<Vec4>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Paint {
    colors: Arc<Colors>,
    pub requires: Requirements,
    parts: u32,
}

impl Paint {
    pub fn new(
        colors: impl Fn(&Curve, &Context) -> Result<Vec<Vec4>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            colors: Arc::new(colors),
            requires: Requirements::default(),
            parts: 1,
        }
    }

    pub fn script(function: Callback) -> Self {
        Self {
            requires: Requirements::SERIAL,
            ..Self::new(move |curve, context| context.bridge()?.colors(&function, curve))
        }
    }

    fn built_on(mut self, paints: &[Self], fields: &[Field]) -> Result<Self> {
        let requires = paints
            .iter()
            .map(|paint| paint.requires)
            .chain(fields.iter().map(|field| field.requires));
        self.requires = requires.fold(self.requires, Requirements::and).read();
        self.parts += paints.iter().map(|paint| paint.parts).sum::<u32>();
        if self.parts > MOST_PARTS {
            return fault(format!(
                "a paint may have {MOST_PARTS} parts at most; write a function instead"
            ));
        }
        Ok(self)
    }

    pub fn constant(color: Vec4) -> Self {
        Self::new(move |curve, _| Ok(vec![color; curve.points.len()]))
    }

    pub fn at_points(&self, curve: &Curve, context: &Context) -> Result<Vec<Vec4>> {
        (self.colors)(curve, context)
    }

    /// Passes through two or more evenly spaced `stops` as `field` goes from 0 to 1.
    pub fn ramp(field: Field, stops: Vec<Self>) -> Result<Self> {
        let (by, paints) = (field.clone(), stops.clone());
        Self::new(move |curve, context| {
            let stops = paints.iter().map(|stop| stop.at_points(curve, context));
            let stops = stops.collect::<Result<Vec<_>>>()?;
            let blend = |(i, t): (usize, f64)| {
                let (stop, share) = between_stops(t, stops.len());
                stops[stop][i].lerp(stops[stop + 1][i], share as f32)
            };
            Ok(by
                .at_points(curve, context)?
                .into_iter()
                .enumerate()
                .map(blend)
                .collect())
        })
        .built_on(&stops, &[field])
    }

    /// The first of `paints` where `field` is 1, the second where it is 2, and round again.
    pub fn palette(field: Field, paints: Vec<Self>) -> Result<Self> {
        let (by, choices) = (field.clone(), paints.clone());
        Self::new(move |curve, context| {
            let choices = choices.iter().map(|paint| paint.at_points(curve, context));
            let choices = choices.collect::<Result<Vec<_>>>()?;
            let choose = |(i, number): (usize, f64)| {
                choices[(number.floor() - 1.0).rem_euclid(choices.len() as f64) as usize][i]
            };
            Ok(by
                .at_points(curve, context)?
                .into_iter()
                .enumerate()
                .map(choose)
                .collect())
        })
        .built_on(&paints, &[field])
    }

    pub fn of_channels(channels: [Field; 3]) -> Result<Self> {
        let [red, green, blue] = channels.clone();
        Self::new(move |curve, context| {
            let [r, g, b] = [&red, &green, &blue].map(|channel| channel.at_points(curve, context));
            let color =
                |((r, g), b): ((f64, f64), f64)| Vec4::new(r as f32, g as f32, b as f32, 1.0);
            Ok(r?.into_iter().zip(g?).zip(b?).map(color).collect())
        })
        .built_on(&[], &channels)
    }

    /// Multiplies its alpha.
    pub fn dilute(&self, strength: f32) -> Result<Self> {
        let paint = self.clone();
        Self::new(move |curve, context| {
            let colors = paint.at_points(curve, context)?.into_iter();
            Ok(colors
                .map(|color| color.with_w(color.w * strength))
                .collect())
        })
        .built_on(std::slice::from_ref(self), &[])
    }

    /// Changes perceived lightness, from 0 to 1, and keeps the hue.
    pub fn relight(&self, change: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Result<Self> {
        let paint = self.clone();
        Self::new(move |curve, context| {
            let mut last = (Vec4::NAN, Vec4::NAN);
            let relit = |color: Vec4| {
                if color != last.0 {
                    let lab = to_oklab(color.truncate());
                    last = (
                        color,
                        from_oklab(lab.with_x(change(lab.x).clamp(0.0, 1.0))).extend(color.w),
                    );
                }
                last.1
            };
            Ok(paint
                .at_points(curve, context)?
                .into_iter()
                .map(relit)
                .collect())
        })
        .built_on(std::slice::from_ref(self), &[])
    }
}

/// Björn Ottosson's Oklab: from linear sRGB to cone responses, and from their cube roots to Lab.
const TO_CONES: Mat3 = Mat3::from_cols_array(&[
    0.412_221_5,
    0.211_903_5,
    0.088_302_46,
    0.536_332_5,
    0.680_699_5,
    0.281_718_8,
    0.051_445_99,
    0.107_397,
    0.629_978_7,
]);
const TO_LAB: Mat3 = Mat3::from_cols_array(&[
    0.210_454_3,
    1.977_998_5,
    0.025_904_04,
    0.793_617_8,
    -2.428_592_2,
    0.782_771_8,
    -0.004_072_047,
    0.450_593_7,
    -0.808_675_8,
]);
const GAMMA: f32 = 2.2;

fn to_oklab(color: Vec3) -> Vec3 {
    TO_LAB * (TO_CONES * color.max(Vec3::ZERO).powf(GAMMA)).map(f32::cbrt)
}

fn from_oklab(lab: Vec3) -> Vec3 {
    let roots = TO_LAB.inverse() * lab;
    (TO_CONES.inverse() * (roots * roots * roots))
        .clamp(Vec3::ZERO, Vec3::ONE)
        .powf(1.0 / GAMMA)
}
