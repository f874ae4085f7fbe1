use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// The system gives up on a chain of links at about this length, too.
const MOST_LINKS: usize = 40;

/// Where `path` leads: the links on the way, then the file, which need not exist. These are the
/// names that events come by, and a change to any of them changes what `path` reads.
pub(super) fn route(path: &Path) -> Vec<PathBuf> {
    route_spelled(path, stored_name)
}

/// The name of a file as its folder holds it, and so as events give it.
type Spelling = fn(&Path) -> Option<OsString>;

/// macOS and Windows find a file by its name in any letter case.
fn stored_name(path: &Path) -> Option<OsString> {
    let stored = cfg!(any(target_os = "macos", windows)).then(|| fs::canonicalize(path).ok())??;
    stored.file_name().map(OsString::from)
}

fn route_spelled(path: &Path, spelling: Spelling) -> Vec<PathBuf> {
    let mut stops = Vec::new();
    let mut here = PathBuf::new();
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    follow(&absolute, &mut here, &mut stops, spelling);
    stops.push(here);
    stops
}

fn follow(path: &Path, here: &mut PathBuf, links: &mut Vec<PathBuf>, spelling: Spelling) {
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
            follow(&target, here, links, spelling);
        } else if matches!(component, Component::Normal(_))
            && let Some(name) = spelling(here)
        {
            here.set_file_name(name);
        }
    }
}

#[test]
fn a_route_has_the_names_as_they_are_stored() {
    let in_lower_case: Spelling = |path| Some(path.file_name()?.to_ascii_lowercase());
    let stops = route_spelled(Path::new("No Such Folder/Part.STL"), in_lower_case);
    assert!(stops[stops.len() - 1].ends_with("no such folder/part.stl"));
}
