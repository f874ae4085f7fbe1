use std::fs;
use std::path::{Component, Path, PathBuf};

/// The system gives up on a chain of links at about this length, too.
const MOST_LINKS: usize = 40;

/// Where `path` leads: the links on the way, then the file, which need not exist. These are the
/// names that events come by, and a change to any of them changes what `path` reads.
pub(super) fn route(path: &Path) -> Vec<PathBuf> {
    let mut stops = Vec::new();
    let mut here = PathBuf::new();
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    follow(&absolute, &mut here, &mut stops);
    stops.push(here);
    stops
}

fn follow(path: &Path, here: &mut PathBuf, links: &mut Vec<PathBuf>) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = here.pop(),
            _ => here.push(component),
        }
        if let Ok(target) = fs::read_link(&here)
            && links.len() < MOST_LINKS
        {
            links.push(here.clone());
            here.pop();
            follow(&target, here, links);
        }
    }
}
