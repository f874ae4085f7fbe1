//! Turns the system's events into changes of the watched files. An event is only a hint to look:
//! what is announced follows from the files' stamps, so a lost event is mended by looking at all.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use crossbeam::channel::{Receiver, Sender, at, never, select};
use notify::RecursiveMode;

use super::folders::Folders;
use super::queue::Queue;
use super::route::route;
use super::save::{Saves, Sign, Verdict};
use super::{Cause, Change, Handler, Notice, WatchOptions};
use crate::Cancel;
use crate::find::{find_files, is_hidden};
use crate::stamp::may_have_changed;

/// A burst of events is taken this many at a time, so that it starves no other file.
const EVENTS_AT_ONCE: usize = 4096;

pub(super) enum Message {
    Event(notify::Result<notify::Event>),
    SideFiles {
        path: PathBuf,
        sides: Vec<PathBuf>,
        read_after: SystemTime,
    },
    Stop,
}

/// A path that the user named: a file, a folder, or neither as yet.
struct Root {
    path: PathBuf,
    route: Vec<PathBuf>,
}

struct Tracked {
    saves: Saves,
    /// The routes of all its files.
    stops: Vec<PathBuf>,
}

pub(super) struct Tracker {
    roots: Vec<Root>,
    options: WatchOptions,
    folders: Option<Folders>,
    files: BTreeMap<PathBuf, Tracked>,
    /// Each stop with the file that goes by it. Those below a folder are adjacent.
    stops: BTreeSet<(PathBuf, PathBuf)>,
    due: BTreeMap<PathBuf, Instant>,
    troubles: BTreeSet<String>,
    inbox: Sender<Message>,
    queue: Arc<Queue>,
    handler: Handler,
}

impl Tracker {
    pub fn new(
        paths: &[PathBuf],
        options: WatchOptions,
        inbox: Sender<Message>,
        queue: Arc<Queue>,
        handler: Handler,
    ) -> notify::Result<Self> {
        let events = inbox.clone();
        let forward = move |event| _ = events.send(Message::Event(event));
        let folders = options.poll.is_none().then(|| Folders::new(forward));
        let roots = paths.iter().cloned().map(|path| Root {
            route: route(&path),
            path,
        });
        Ok(Self {
            roots: roots.collect(),
            options,
            folders: folders.transpose()?,
            files: BTreeMap::new(),
            stops: BTreeSet::new(),
            due: BTreeMap::new(),
            troubles: BTreeSet::new(),
            inbox,
            queue,
            handler,
        })
    }

    pub fn run(mut self, messages: &Receiver<Message>) {
        self.scan_all(Cause::Found);
        let poll = self.options.poll;
        let schedule_poll = || poll.map(|interval| Instant::now() + interval);
        let mut next_poll = schedule_poll();
        loop {
            self.look_at_due();
            let wake = self.due.values().copied().chain(next_poll).min();
            let first = select! {
                recv(messages) -> message => message.ok(),
                recv(wake.map_or_else(never, at)) -> _ => None,
            };
            let burst = first.into_iter().chain(messages.try_iter());
            for message in burst.take(EVENTS_AT_ONCE) {
                match message {
                    Message::Event(Ok(event)) => self.hear(&event),
                    Message::Event(Err(error)) => self.complain(&error),
                    Message::SideFiles {
                        path,
                        sides,
                        read_after,
                    } => self.set_side_files(&path, sides, read_after),
                    Message::Stop => return,
                }
            }
            if next_poll.is_some_and(|time| time <= Instant::now()) {
                self.scan_all(Cause::Saved);
                next_poll = schedule_poll();
            }
        }
    }

    fn hear(&mut self, event: &notify::Event) {
        if event.need_rescan() {
            for top in self.tops() {
                self.folders
                    .iter_mut()
                    .for_each(|folders| folders.forget(&top));
            }
            self.scan_all(Cause::Saved);
        } else if let Some(sign) = Sign::of(event.kind) {
            event.paths.iter().for_each(|path| self.hear_of(path, sign));
        }
    }

    /// The roots of the file systems in use.
    fn tops(&self) -> BTreeSet<PathBuf> {
        let routes = self.roots.iter().flat_map(|root| &root.route);
        let stops = routes.chain(self.stops.iter().map(|(stop, _)| stop));
        let tops = stops.filter_map(|stop| stop.ancestors().last());
        tops.map(Path::to_owned).collect()
    }

    fn hear_of(&mut self, place: &Path, sign: Sign) {
        if sign.moves_names() {
            self.folders
                .iter_mut()
                .for_each(|folders| folders.forget(place));
            for root in 0..self.roots.len() {
                self.scan_if_within(root, place);
            }
        }
        let from_here = self.stops.range((place.to_owned(), PathBuf::new())..);
        let concerned = from_here
            .take_while(|(stop, _)| stop == place || sign.moves_names() && stop.starts_with(place));
        for (stop, path) in concerned.cloned().collect::<Vec<_>>() {
            if sign.moves_names() {
                self.reroute(&path);
            }
            // What is in a new folder may still be being written.
            let sign = if stop == place { sign } else { Sign::Replaced };
            self.tell(&path, sign, &stop);
        }
    }

    fn tell(&mut self, path: &Path, sign: Sign, stop: &Path) {
        if let Some(file) = self.files.get_mut(path) {
            if file.saves.hear(sign, stop) {
                self.queue.cancel(path);
            }
            self.due.insert(path.to_owned(), Instant::now());
        }
    }

    /// Looks for what a new name at `place` may have brought to a root.
    fn scan_if_within(&mut self, root: usize, place: &Path) {
        let Root { path, route } = &self.roots[root];
        if route.iter().any(|stop| stop.starts_with(place)) {
            return self.scan(root, Cause::Saved);
        }
        let relative = route.last().and_then(|top| place.strip_prefix(top).ok());
        let Some(path) = relative.filter(|r| !is_hidden(r)).map(|r| path.join(r)) else {
            return;
        };
        if path.is_dir() && !path.is_symlink() {
            self.folders
                .iter_mut()
                .for_each(|folders| folders.catch_up());
            self.track_below(&path, Cause::Saved);
        } else if (self.options.accept)(&path) && path.is_file() {
            self.track(path, Cause::Saved);
        }
    }

    fn scan_all(&mut self, cause: Cause) {
        for path in self.files.keys().cloned().collect::<Vec<_>>() {
            self.reroute(&path);
            self.due.insert(path, Instant::now());
        }
        let files = self.files.values_mut();
        files.for_each(|file| file.saves.forget_writers());
        (0..self.roots.len()).for_each(|root| self.scan(root, cause));
    }

    /// Watching begins before the listing, so that nothing falls between them.
    fn scan(&mut self, root: usize, cause: Cause) {
        let path = self.roots[root].path.clone();
        let stops = route(&path);
        for stop in &stops {
            self.with_folders(|folders| folders.watch_above(stop));
        }
        if let Some(top) = stops.last().filter(|top| top.is_dir()) {
            self.with_folders(|folders| folders.watch(top, RecursiveMode::Recursive));
            self.track_below(&path, cause);
        } else if cause == Cause::Found || path.exists() {
            self.track(path, cause);
        }
        self.roots[root].route = stops;
    }

    fn track_below(&mut self, folder: &Path, cause: Cause) {
        for path in find_files(folder, self.options.accept) {
            self.track(path, cause);
        }
    }

    fn track(&mut self, path: PathBuf, cause: Cause) {
        if !self.files.contains_key(&path) {
            let saves = Saves::new(path.clone(), cause, self.options.poll);
            let stops = Vec::new();
            self.files.insert(path.clone(), Tracked { saves, stops });
            self.reroute(&path);
            self.due.insert(path, Instant::now());
        }
    }

    fn untrack(&mut self, path: &Path) -> Option<Tracked> {
        let mut file = self.files.remove(path)?;
        for stop in file.stops.drain(..) {
            self.stops.remove(&(stop, path.to_owned()));
        }
        Some(file)
    }

    /// Finds anew where a file and its side files lead, and watches there.
    fn reroute(&mut self, path: &Path) {
        if self.folders.is_some()
            && let Some(mut file) = self.untrack(path)
        {
            file.stops = file.saves.files().iter().flat_map(|f| route(f)).collect();
            for stop in &file.stops {
                self.with_folders(|folders| folders.watch_above(stop));
                self.stops.insert((stop.clone(), path.to_owned()));
            }
            self.files.insert(path.to_owned(), file);
        }
    }

    fn set_side_files(&mut self, path: &Path, sides: Vec<PathBuf>, read_after: SystemTime) {
        let Some(file) = self.files.get_mut(path) else {
            return;
        };
        let new = file.saves.set_side_files(sides);
        self.reroute(path);
        // No one was watching these when they were read.
        if let Some(side) = new.iter().find(|side| may_have_changed(side, read_after)) {
            self.tell(path, Sign::Replaced, side);
        }
    }

    fn look_at_due(&mut self) {
        let now = Instant::now();
        let due: Vec<_> = self.due.extract_if(.., |_, time| *time <= now).collect();
        for (path, _) in due {
            // A root that was missing has turned out to be a folder.
            if path.is_dir() {
                self.untrack(&path);
            }
            match self.files.get_mut(&path).map(|file| file.saves.look()) {
                None | Some(Verdict::Unchanged) => {}
                Some(Verdict::AskAgainIn(wait)) => _ = self.due.insert(path, now + wait),
                Some(Verdict::Changed(cause)) => self.queue.push(Change {
                    path,
                    cause,
                    noticed: now,
                    cancel: Cancel::default(),
                    read_after: SystemTime::now(),
                    tracker: self.inbox.clone(),
                }),
                Some(Verdict::Removed) => {
                    self.queue.cancel(&path);
                    // A link is still there, and what it leads to may come back.
                    if !path.is_symlink() {
                        self.untrack(&path);
                    }
                    (self.handler)(Notice::Removed(&path));
                }
            }
        }
    }

    fn with_folders(&mut self, act: impl FnOnce(&mut Folders) -> notify::Result<()>) {
        if let Some(Err(error)) = self.folders.as_mut().map(act) {
            self.complain(&error);
        }
    }

    /// Each trouble is told once.
    fn complain(&mut self, error: &notify::Error) {
        if self.troubles.insert(error.to_string()) {
            (self.handler)(Notice::Trouble(&super::WatchError::from(error)));
        }
    }
}
