//! Everything that a rule or a shader may consult while a style is drawn.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use drypoint_marks::noise::hash;
use drypoint_marks::{Mark, luma};
use drypoint_viewmap::DirectedEdge;
use glam::Vec2;
use rayon::prelude::*;
use rayon::vec::Drain;

use crate::bridge::Bridge;
use crate::causal::CausalDensity;
use crate::curve::{Curve, DEFAULT_STEP};
use crate::edge_chain::EdgeChain;
use crate::error::{Fault, Result, fault};
use crate::field::Requirements;
use crate::limits::{Allowance, Limits};
use crate::noise::solid;
use crate::plan::Plan;
use crate::scaled_map::{Location, ScaledMap};
use crate::silhouettes::Silhouettes;
use crate::source::Source;

/// Style units that a stroke's middle moves over the model before its random number is another.
/// Most strokes have an id that tells them from their neighbours. A dot has only its place.
const RANDOM_WAVELENGTH: f32 = 240.0;
const RANDOM_WAVELENGTH_OF_DOT: f32 = 4.0;

/// Work goes to other threads in batches of at least and at most so many items, and in about so
/// many batches for each thread, since one stroke may be a hundred times as long as another.
const BATCH_SIZES: [usize; 2] = [16, 2048];
const BATCHES_A_THREAD: usize = 16;

/// One thread's.
pub(crate) struct Context<'a> {
    pub scaled: Arc<ScaledMap<'a>>,
    /// Only the style's own thread has one.
    bridge: Option<Bridge>,
    pub limits: Rc<Limits>,
    pub causal: RefCell<CausalDensity>,
    /// The lightness of the paper, if ink is to be recorded in `causal`.
    pub ink_against: Option<f32>,
    /// Whether the style asked for importance and verdicts before the view map was built.
    pub has_verdicts: bool,
    /// The pixels that the rasteriser will visit for the strokes drawn so far.
    pub inked: Cell<f64>,
    seed: u32,
    layer: Cell<u32>,
    silhouettes: Arc<OnceLock<Silhouettes>>,
}

impl<'a> Context<'a> {
    pub fn new(
        scaled: ScaledMap<'a>,
        bridge: Bridge,
        limits: Rc<Limits>,
        plan: &Plan,
        seed: u64,
    ) -> Self {
        Self {
            causal: RefCell::new(CausalDensity::new(scaled.page)),
            scaled: scaled.into(),
            bridge: Some(bridge),
            limits,
            ink_against: plan.may_read_ink().then(|| luma(plan.paper.into())),
            has_verdicts: plan.verdicts,
            inked: Cell::new(0.0),
            seed: hash(seed as u32, (seed >> 32) as u32),
            layer: Cell::new(0),
            silhouettes: Arc::default(),
        }
    }

    pub fn bridge(&self) -> Result<&Bridge> {
        let elsewhere = || fault("a function was called off the style's own thread");
        self.bridge.as_ref().map_or_else(elsewhere, Ok)
    }

    /// All that `work` makes of the `items`, in their order. It runs on all threads, unless its
    /// rules, which have these requirements, are serial.
    pub fn for_each<T: Send, U: Send>(
        &self,
        requires: Requirements,
        items: Vec<T>,
        work: impl Fn(T, &Context, &mut Vec<U>) -> Result<()> + Sync,
    ) -> Result<Vec<U>> {
        let run = |items: Vec<T>, context: &Context| {
            let mut made = Vec::with_capacity(items.len());
            for item in items {
                context.limits.check_time()?;
                work(item, context, &mut made)?;
            }
            Ok(made)
        };
        let [least, most] = BATCH_SIZES;
        if requires.is_serial || items.len() <= least {
            return run(items, self);
        }
        if requires.tone {
            self.scaled.tone();
        }
        let batch_count = BATCHES_A_THREAD * rayon::current_num_threads();
        let size = items.len().div_ceil(batch_count).clamp(least, most);
        let (scaled, silhouettes, layer) = (&self.scaled, &self.silhouettes, self.layer.get());
        let (ink_against, has_verdicts, seed) = (self.ink_against, self.has_verdicts, self.seed);
        let run_round = |items: Drain<T>, allowance: &Arc<Allowance>| {
            let batches = items.chunks(size);
            let run_batch = |batch| {
                let context = Context {
                    scaled: scaled.clone(),
                    bridge: None,
                    limits: Limits::within(allowance.clone())?.into(),
                    causal: CausalDensity::new(scaled.page).into(),
                    ink_against,
                    has_verdicts,
                    inked: Cell::new(0.0),
                    seed,
                    layer: layer.into(),
                    silhouettes: silhouettes.clone(),
                };
                Ok((run(batch, &context)?, context.causal.into_inner()))
            };
            batches.with_max_len(1).map(run_batch).collect()
        };
        // In rounds, so that a million results are not all held twice, in their batches and together.
        let mut all = Vec::new();
        let (mut items, mut round) = (items.into_iter(), Vec::new());
        while items.len() > 0 {
            round.extend(items.by_ref().take(size * batch_count));
            let batches: Vec<std::result::Result<_, Fault>> =
                (self.limits).share(|allowance| run_round(round.par_drain(..), allowance));
            let made: usize = batches.iter().flatten().map(|own| own.0.len()).sum();
            // Most work makes one result of each item, or none.
            all.reserve(made + items.len());
            for batch in batches {
                let (mut made, ink) = batch?;
                all.append(&mut made);
                self.causal.borrow_mut().append(ink);
            }
        }
        Ok(all)
    }

    pub fn start_layer(&self, index: usize) {
        self.layer.set(index as u32);
    }

    /// A plain stroke along one or more `walks`.
    pub fn curve_along(&self, walks: Vec<DirectedEdge>, pass: u32) -> Result<Curve> {
        let (chain, points) = EdgeChain::new(walks, &self.scaled);
        let mut curve = Curve {
            points,
            source: Arc::new(Source::Edges(chain)),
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
