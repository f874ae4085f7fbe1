//! What a file looks like from its first bytes, to explain why it is not what its name says.

use crate::error::Fault;
use crate::{EXTENSIONS, stl, text};

/// Enough to reach past an exporter's opening comments.
const START: usize = 4096;

/// By how they begin, in lower case: a description, and the extensions that suit it.
const BEGINNINGS: [(&[u8], &str, &[&str]); 24] = [
    (b"ply\n", "a PLY", &["ply"]),
    (b"ply\r", "a PLY", &["ply"]),
    (b"gltf", "a binary glTF", &["glb", "gltf"]),
    (b"kaydara fbx", "an FBX", &["fbx"]),
    (b"; fbx", "an FBX", &["fbx"]),
    (b"off", "an OFF", &["off"]),
    (b"coff", "an OFF", &["off"]),
    (b"noff", "an OFF", &["off"]),
    (b"iso-10303", "a STEP file", &["step", "stp", "stpz"]),
    (
        b"<!doctype html",
        "a web page, as when a download fetched the page and not the file",
        &[],
    ),
    (
        b"<html",
        "a web page, as when a download fetched the page and not the file",
        &[],
    ),
    (
        b"blender",
        "a Blender file, which must be exported first",
        &["blend"],
    ),
    (
        b"pxr-usdc",
        "a USD file, which must be exported in another format",
        &["usd", "usdc"],
    ),
    (
        b"#usda",
        "a USD file, which must be exported in another format",
        &["usd", "usda"],
    ),
    (
        b"#vrml",
        "a VRML file, which must be exported in another format",
        &["wrl"],
    ),
    (b"\x89png", "a PNG picture", &["png"]),
    (b"\xff\xd8\xff", "a JPEG picture", &["jpg", "jpeg"]),
    (b"%pdf", "a PDF", &["pdf"]),
    (b"rar!", "a RAR archive, which must be unpacked first", &[]),
    (
        b"7z\xbc\xaf",
        "a 7-Zip archive, which must be unpacked first",
        &[],
    ),
    (b"\xfd7zxz", "xz data, which must be unpacked first", &[]),
    (b"bzh9", "bzip2 data, which must be unpacked first", &[]),
    (
        b"\x28\xb5\x2f\xfd",
        "Zstandard data, which must be unpacked first",
        &[],
    ),
    (b"newmtl", "a material library, whose OBJ is the model", &[]),
];

/// A fault that says what the file seems to be, if that is not what `extension` promises.
pub fn mismatch(bytes: &[u8], extension: &str) -> Option<Fault> {
    let (description, extensions) = identify(bytes)?;
    if extensions.contains(&extension) {
        return None;
    }
    let readable = extensions.first().filter(|own| EXTENSIONS.contains(own));
    let advice = readable.map_or(String::new(), |own| format!(": rename it to end in .{own}"));
    Some(Fault::whole(format!(
        "this looks like {description}{advice}"
    )))
}

fn identify(bytes: &[u8]) -> Option<(&'static str, &'static [&'static str])> {
    // A binary STL may begin with anything, but its length is no accident.
    if stl::has_binary_length(bytes) {
        return Some(("a binary STL", &["stl"]));
    }
    let start = text::decode(&bytes[..bytes.len().min(START)]).to_ascii_lowercase();
    let start = start.trim_ascii_start();
    let holds = |word: &[u8]| memchr::memmem::find(start, word).is_some();
    let mut known = BEGINNINGS.iter();
    if let Some(&(_, description, extensions)) = known.find(|kind| start.starts_with(kind.0)) {
        Some((description, extensions))
    } else if start.starts_with(b"pk\x03\x04") {
        // The names are listed at the end of an archive.
        let names = &bytes[bytes.len().saturating_sub(16 * START)..];
        let holds = |word: &[u8]| memchr::memmem::find(names, word).is_some();
        if holds(b".model") || holds(b".rels") {
            Some(("a 3MF", &["3mf"]))
        } else if holds(b".stp") || holds(b".step") {
            Some(("a zipped STEP file", &["stpz", "step", "stp"]))
        } else {
            // One that is cut short lists nothing, and may be a 3MF after all.
            holds(b"PK\x05\x06").then_some(("a zip archive, which must be unpacked first", &[]))
        }
    } else if start.starts_with(b"solid") && holds(b"facet") {
        Some(("an ASCII STL", &["stl"]))
    } else if start.starts_with(b"{") && (holds(b"\"asset\"") || holds(b"\"accessors\"")) {
        Some(("a glTF", &["gltf", "glb"]))
    } else if holds(b"<collada") {
        Some((
            "a COLLADA file, which must be exported in another format",
            &["dae"],
        ))
    } else if start.starts_with(b"v ") || holds(b"\nv ") {
        Some(("an OBJ", &["obj"]))
    } else {
        None
    }
}
