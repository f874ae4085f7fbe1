//! The pictures that a model names. None is read: they are listed so that no output replaces one.
//!
//! A name too many does no harm, so where a file can be understood in several ways, all are listed.

use std::collections::BTreeSet;

use serde_json::Value;

/// In bytes: no system has a longer path.
const LONGEST_NAME: usize = 4096;

/// From a material library, which the model calls `library`.
pub(crate) fn in_mtl(text: &[u8], library: &str) -> Vec<String> {
    let folder = library.trim_end_matches(|c| c != '/' && c != '\\');
    let mut names = Vec::new();
    for line in String::from_utf8_lossy(text).split(['\n', '\r']) {
        let line = line.trim().trim_end_matches('"');
        let keyword = line.get(..4).unwrap_or_default().to_ascii_lowercase();
        let is_map = ["map_", "bump", "disp", "deca", "refl", "norm"].contains(&&*keyword);
        if is_map && line.len() <= LONGEST_NAME {
            // Options come first, and the name may hold spaces.
            let ends = line.match_indices([' ', '\t']);
            let ends = ends.map(|(at, _)| line[at + 1..].trim_start_matches('"'));
            names.extend(ends.flat_map(|name| [name.to_owned(), format!("{folder}{name}")]));
        }
    }
    names
}

/// From the comments that MeshLab and the photogrammetry programs write.
pub(crate) fn in_ply(header: &[u8]) -> Vec<String> {
    let name = |line: &str| {
        let (keyword, name) = line.strip_prefix("comment ")?.split_once(' ')?;
        (keyword.eq_ignore_ascii_case("TextureFile")).then(|| name.trim().to_owned())
    };
    let header = String::from_utf8_lossy(header);
    header.split(['\n', '\r']).filter_map(name).collect()
}

pub(crate) fn in_gltf(images: &Value) -> Vec<String> {
    let images = images.as_array().into_iter().flatten();
    let uris = images.filter_map(|image| image["uri"].as_str());
    uris.filter(|uri| !uri.starts_with("data:"))
        .map(|uri| percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
        .map(String::from)
        .collect()
}

pub(crate) fn in_fbx(file: &ufbx::Scene) -> Vec<String> {
    let textures = file.texture_files.iter();
    let names = textures.flat_map(|file| [&file.relative_filename, &file.absolute_filename]);
    names.map(|name| name.to_string()).collect()
}

/// Each name as it stands, and beside the model: where a picture goes that was named by a path on
/// the exporter's machine.
pub(crate) fn places(names: &[String]) -> Vec<String> {
    let mut places = BTreeSet::new();
    for name in names.iter().map(|name| name.replace('\\', "/")) {
        places.extend(name.rsplit('/').next().map(str::to_owned));
        // Windows opens a network share for a path that begins with two slashes.
        places.extend(Some(name).filter(|name| !name.starts_with("//")));
    }
    places.into_iter().collect()
}
