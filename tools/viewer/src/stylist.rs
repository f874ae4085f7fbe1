//! Whatever the real-time passes cannot draw, drawn by a studio on a thread of its own: styles,
//! hidden lines, fills and ghosts.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use drypoint_cache::Model;
use drypoint_lines::View;
use drypoint_service::{Notice, WatchOptions, Watcher};
use drypoint_studio::options::Setting;
use drypoint_studio::{DrawingOptions, Result, Studio, StyleFacts};

use crate::lane::Lane;
use crate::news::{News, Post, Trouble};
use crate::prepare::Shown;

/// A style that is quicker than this follows the camera itself.
const KEEPS_UP: Duration = Duration::from_millis(80);
/// A slower one begins when the camera has rested for this long.
const REST: Duration = Duration::from_millis(120);

/// All that a styled picture is a function of.
#[derive(Clone, PartialEq)]
struct Order {
    options: DrawingOptions,
    /// How many saves of the style there have been.
    saves: u64,
    edition: u64,
    view: View,
}

impl Order {
    fn has_scene_of(&self, other: &Self) -> bool {
        (self.edition, self.view) == (other.edition, other.view)
    }

    fn has_style_of(&self, other: &Self) -> bool {
        self.saves == other.saves && self.options == other.options
    }
}

pub struct Styled {
    order: Order,
    /// In the last good style, if there is a `fault`.
    pixels: Option<Arc<[u8]>>,
    time: Duration,
    pub fault: Option<String>,
    facts: StyleFacts,
    /// Settings that the style no longer has a parameter for.
    pub outdated: Vec<Setting>,
    pub was_cancelled: bool,
}

/// What to show now.
pub enum Offer {
    Picture(Arc<[u8]>, glam::UVec2, u64),
    StandIn,
}

pub struct Stylist {
    lane: Lane<(Order, Model)>,
    cancel: Arc<AtomicBool>,
    post: Post,
    watching: WatchOptions,
    watcher: Option<(Vec<PathBuf>, Watcher)>,
    pub facts: StyleFacts,
    saves: u64,
    /// With the time at which its scene last changed.
    wanted: Option<(Order, Instant)>,
    /// With the time at which it began.
    under_way: Option<(Order, Instant)>,
    done: Option<Styled>,
}

impl Stylist {
    pub fn new(studio: Studio, watching: WatchOptions, post: &Post) -> Self {
        let (cancel, facts) = (studio.cancel_flag().clone(), studio.style_facts());
        let (mut hand, results) = (
            Hand {
                studio,
                tried: None,
            },
            post.clone(),
        );
        let worker =
            move |(order, model), _| results.send(News::Styled(hand.draw(order, &model).into()));
        Self {
            lane: Lane::new([worker]),
            cancel,
            post: post.clone(),
            watching,
            watcher: None,
            facts,
            saves: 0,
            wanted: None,
            under_way: None,
            done: None,
        }
    }

    pub fn take_save(&mut self) {
        self.saves += 1;
    }

    pub fn take_styled(&mut self, styled: Styled) {
        self.under_way = None;
        if !styled.was_cancelled {
            self.facts = styled.facts.clone();
            self.done = Some(styled);
        }
    }

    pub fn busy(&self) -> Option<Instant> {
        self.under_way.as_ref().map(|(_, since)| *since)
    }

    fn keeps_up(&self) -> bool {
        let is_late = self
            .busy()
            .is_some_and(|since| since.elapsed() > 2 * KEEPS_UP);
        !is_late && self.done.as_ref().is_some_and(|done| done.time < KEEPS_UP)
    }

    pub fn rest(&mut self) {
        self.cancel.store(true, Relaxed);
        (self.wanted, self.done, self.watcher) = (None, None, None);
    }

    /// Starts or stops a drawing as need be. Gives the time at which to be asked again.
    pub fn advance(
        &mut self,
        options: DrawingOptions,
        shown: &Shown,
        view: View,
    ) -> Option<Instant> {
        self.watch(&options.style);
        let (saves, edition) = (self.saves, shown.edition);
        let order = Order {
            options,
            saves,
            edition,
            view,
        };
        let since = match self.wanted.take() {
            Some((wanted, since)) if wanted.has_scene_of(&order) => since,
            _ => Instant::now(),
        };
        self.wanted = Some((order.clone(), since));

        if let Some((begun, start)) = &self.under_way {
            let is_stale = !begun.has_scene_of(&order)
                || (begun.saves, &begun.options.style) != (saves, &order.options.style);
            if is_stale && !self.keeps_up() {
                self.cancel.store(true, Relaxed);
            }
            return self.keeps_up().then(|| *start + 2 * KEEPS_UP);
        }
        if self.done.as_ref().is_some_and(|done| done.order == order) {
            return None;
        }
        let has_moved = self
            .done
            .as_ref()
            .is_some_and(|done| done.order.view != view);
        if has_moved && !self.keeps_up() && since.elapsed() < REST {
            return Some(since + REST);
        }
        self.cancel.store(false, Relaxed);
        self.under_way = Some((order.clone(), Instant::now()));
        self.lane.start((order, shown.model.clone()));
        Some(Instant::now() + 2 * KEEPS_UP)
    }

    pub fn offer(&self) -> Offer {
        let (Some(done), Some((wanted, _))) = (&self.done, &self.wanted) else {
            return Offer::StandIn;
        };
        match &done.pixels {
            Some(pixels) if done.order.has_scene_of(wanted) || self.keeps_up() => {
                Offer::Picture(pixels.clone(), done.order.view.size, done.order.edition)
            }
            _ => Offer::StandIn,
        }
    }

    /// A style that has never been read has a file to watch all the same.
    fn watch(&mut self, style: &str) {
        let mut files = self.facts.files.clone();
        files.extend(Some(PathBuf::from(style)).filter(|file| file.is_file()));
        files.sort();
        files.dedup();
        if files.is_empty() {
            self.watcher = None;
        } else if self
            .watcher
            .as_ref()
            .is_none_or(|(known, _)| *known != files)
        {
            let post = self.post.clone();
            let watcher = Watcher::start(&files, self.watching, move |notice| match notice {
                Notice::Changed(_) | Notice::Removed(_) => post.send(News::StyleSaved),
                Notice::Trouble(error) => post.fail(Trouble::Watch, error),
            });
            // The model's watcher has had the same trouble, and has told of it.
            self.watcher = watcher.ok().map(|watcher| (files, watcher));
        }
    }
}

/// The worker's side.
struct Hand {
    studio: Studio,
    /// The last order whose style was read, and what was wrong with it.
    tried: Option<(Order, Option<String>)>,
}

impl Hand {
    fn draw(&mut self, order: Order, model: &Model) -> Styled {
        let start = Instant::now();
        let draw = |studio: &Studio| studio.preview(&studio.subject(model.clone())?, &order.view);
        let (mut outdated, mut fresh) = (Vec::new(), None);
        // A style that fails on one view or model may be right for the next.
        let is_settled = |(tried, fault): &(Order, Option<String>)| {
            tried.has_style_of(&order) && fault.is_none()
        };
        if !self.tried.as_ref().is_some_and(is_settled) {
            outdated = self.outdated(&order).unwrap_or_default();
            let mut options = order.options.clone();
            options.set.retain(|setting| !outdated.contains(setting));
            let result = self.studio.try_options(options, draw);
            self.tried = Some((
                order.clone(),
                result.as_ref().err().map(ToString::to_string),
            ));
            fresh = result.ok();
        }
        let pixels = fresh.map_or_else(|| draw(&self.studio), Ok);
        let fault = self.tried.as_ref().and_then(|(_, fault)| fault.clone());
        let fault = fault.or(pixels.as_ref().err().map(ToString::to_string));
        Styled {
            was_cancelled: fault.is_some() && self.studio.cancel_flag().load(Relaxed),
            pixels: pixels.ok().map(Arc::from),
            time: start.elapsed(),
            facts: self.studio.style_facts(),
            fault,
            outdated,
            order,
        }
    }

    /// An edit to the style may take away a parameter that a slider has set, or narrow its range.
    fn outdated(&self, order: &Order) -> Result<Vec<Setting>> {
        let mut options = order.options.clone();
        let mut settings = std::mem::take(&mut options.set);
        if !settings.is_empty() {
            let known = Studio::new(options)?.style_facts().parameters;
            settings.retain(|setting| {
                let parameter = known.iter().find(|known| known.name == setting.name);
                parameter.is_none_or(|known| known.kind.parse(&setting.value).is_err())
            });
        }
        Ok(settings)
    }
}
