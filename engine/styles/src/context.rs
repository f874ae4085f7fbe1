//! Everything that a rule or a shader may consult while a style is drawn.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use drypoint_marks::noise::hash;
use drypoint_marks::{Color, Mark, luma};
use drypoint_viewmap::DirectedEdge;
use glam::Vec2;

use crate::bridge::Bridge;
use crate::causal::CausalDensity;
use crate::curve::{Curve, DEFAULT_STEP};
use crate::edge_chain::EdgeChain;
use crate::error::Result;
use crate::limits::Limits;
use crate::noise::solid;
use crate::scaled_map::{Location, ScaledMap};
use crate::silhouettes::Silhouettes;
use crate::source::Source;

/// Style units that a stroke's middle moves over the model before its random number is another.
/// Most strokes have an id that tells them from their neighbours. A dot has only its place.
const RANDOM_WAVELENGTH: f32 = 240.0;
const RANDOM_WAVELENGTH_OF_DOT: f32 = 4.0;

pub(crate) struct Context<'a> {
    pub scaled: ScaledMap<'a>,
    pub bridge: Bridge,
    pub limits: Rc<Limits>,
    pub causal: RefCell<CausalDensity>,
    pub paper_lightness: f32,
    /// Whether the style asked for importance and verdicts before the view map was built.
    pub has_verdicts: bool,
    /// The pixels that the rasteriser will visit for the strokes drawn so far.
    pub inked: Cell<f64>,
    seed: u32,
    layer: Cell<u32>,
    silhouettes: OnceCell<Silhouettes>,
}

impl<'a> Context<'a> {
    pub fn new(
        scaled: ScaledMap<'a>,
        bridge: Bridge,
        limits: Rc<Limits>,
        paper: Color,
        has_verdicts: bool,
        seed: u64,
    ) -> Self {
        Self {
            causal: RefCell::new(CausalDensity::new(scaled.page)),
            scaled,
            bridge,
            limits,
            paper_lightness: luma(paper.into()),
            has_verdicts,
            inked: Cell::new(0.0),
            seed: hash(seed as u32, (seed >> 32) as u32),
            layer: Cell::new(0),
            silhouettes: OnceCell::new(),
        }
    }

    pub fn start_layer(&self, index: usize) {
        self.layer.set(index as u32);
    }

    /// A plain stroke along one or more `walks`.
    pub fn curve_along(&self, walks: Vec<DirectedEdge>, pass: u32) -> Result<Curve> {
        let (chain, points) = EdgeChain::new(walks, &self.scaled);
        let mut curve = Curve {
            points,
            source: Rc::new(Source::Edges(chain)),
            id: 0,
            mark: Mark::default(),
            pass,
            step: DEFAULT_STEP,
        };
        curve.densify(&self.limits)?;
        Ok(curve)
    }

    /// Each layer, each pass and each channel has its own randomness.
    pub fn seed(&self, pass: u32, channel: u32) -> u32 {
        hash(hash(hash(self.seed, self.layer.get()), pass), channel)
    }

    /// Two noises from -1 to 1, fixed to the model, whose `wavelength` is in style units.
    pub fn noise_at(&self, location: Location, wavelength: f32, seed: u32) -> Vec2 {
        let depth = self.scaled.depth(location);
        let position = self.scaled.position_at_rest(location) - self.scaled.origin;
        solid(
            seed,
            position,
            f64::from(wavelength) * self.scaled.unit_at(depth),
        )
    }

    pub fn noise(&self, curve: &Curve, wavelength: f32, channel: u32) -> Vec<Vec2> {
        let seed = self.seed(curve.pass, channel);
        let places = curve.source.locations(&curve.points, &self.scaled);
        let mut noise: Vec<Vec2> = places
            .map(|place| self.noise_at(place, wavelength, seed))
            .collect();
        // Where a line dives away from the eye it crosses much noise in few pixels.
        curve.blur(&mut noise, wavelength / 10.0);
        noise
    }

    /// One number from 0 to 1 for a curve, from its id and from where its middle lies on the model.
    pub fn random(&self, curve: &Curve, channel: u32) -> f64 {
        let ([first, last], seed) = (curve.ends(), self.seed(curve.pass, channel));
        let middle = curve
            .source
            .location((first.site + last.site) / 2.0, &self.scaled);
        let wavelength = match (curve.id, curve.source.edges()) {
            (0, None) => RANDOM_WAVELENGTH_OF_DOT,
            _ => RANDOM_WAVELENGTH,
        };
        let drift = f64::from(self.noise_at(middle, wavelength, seed).y);
        // The sum is folded and not wrapped, so that a small move makes a small change.
        let phase = 2.0 * f64::from(hash(seed, self.own_id(curve))) / f64::from(u32::MAX) + drift;
        (phase.rem_euclid(2.0) - 1.0).abs()
    }

    /// Its own id, or else the least name of the places on lines that it passes.
    fn own_id(&self, curve: &Curve) -> u32 {
        match curve.source.edges() {
            Some(chain) if curve.id == 0 => {
                let places = chain.places(&curve.points, &self.scaled);
                places
                    .map(|place| self.scaled.place_name(place))
                    .min()
                    .unwrap_or(0)
            }
            _ => curve.id,
        }
    }

    /// As [`Stroke::id`](drypoint_marks::Stroke::id). It does not change with the seed.
    pub fn stroke_id(&self, curve: &Curve) -> u32 {
        let own = match (curve.id, &*curve.source) {
            (0, Source::Surface(mark)) => hash(mark.samples[0].instance.0, mark.samples[0].face.0),
            _ => self.own_id(curve),
        };
        hash(hash(self.layer.get(), curve.pass), own)
    }

    /// Gives ids to the `pieces` that were made of a stroke whose id was `whole`. Only pieces with one
    /// name are counted, so a piece keeps its id when others come and go.
    pub fn tell_apart(&self, whole: u32, pieces: &mut [Curve]) {
        if pieces.len() < 2 {
            return;
        }
        let mut counts = HashMap::new();
        for piece in pieces.iter_mut().filter(|piece| piece.id == whole) {
            let name = self.own_id(piece);
            let count = counts.entry(name).and_modify(|own| *own += 1).or_insert(0);
            // The first of a name goes by that name, as it would if it were alone.
            if *count > 0 {
                piece.id = hash(name, *count);
            }
        }
    }

    pub fn silhouettes(&self) -> &Silhouettes {
        self.silhouettes
            .get_or_init(|| Silhouettes::new(&self.scaled))
    }

    pub fn clearance(&self, curve: &Curve, radius: f32) -> Result<Vec<f32>> {
        let clearances = self.silhouettes().clearance(curve, radius, &self.scaled);
        clearances
            .map(|clearance| self.limits.check_time().map(|()| clearance))
            .collect()
    }
}
