//! The colours in an OBJ's material libraries. Nothing here stops a drawing.

use std::collections::{HashMap, HashSet};

use crate::error::quoted;
use crate::files::Folder;
use crate::piece::{material_color, with_opacity};
use crate::text::{self, Cursor};
use crate::textures::in_mtl;

#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub color: Option<[f32; 4]>,
    pub is_textured: bool,
}

/// By name, as bytes: an OBJ and its library share an encoding, whichever it is.
type Looks = HashMap<Vec<u8>, Look>;

/// Reads the libraries that `mtllib` lines name.
pub(crate) fn read_libraries(
    mut lines: Vec<&[u8]>,
    folder: &mut Folder,
    warnings: &mut Vec<String>,
    textures: &mut Vec<String>,
) -> Looks {
    let mut seen = HashSet::new();
    lines.retain(|&line| seen.insert(line));
    let mut looks = Looks::new();
    for line in lines {
        for name in names(&String::from_utf8_lossy(line)) {
            // A path from the exporter's machine: the library has usually travelled with the model.
            let file_name = name.rsplit(['/', '\\']).next().filter(|last| *last != name);
            let bytes = folder.read(name).or_else(|error| match file_name {
                Some(file_name) => folder.read(file_name).map_err(|_| error),
                None => Err(error),
            });
            match bytes {
                Ok(bytes) => {
                    let text = text::decode(&bytes);
                    read_looks(&text, &mut looks);
                    textures.extend(in_mtl(&text, name));
                }
                Err(error) => warnings.push(format!(
                    "material library {} was not read, so its materials have no colours: {error}",
                    quoted(name)
                )),
            }
        }
    }
    looks
}

/// Spaces part names, but also occur within them: a name ends at its extension.
fn names(line: &str) -> Vec<&str> {
    let lower = line.to_ascii_lowercase();
    let ends = lower.match_indices(".mtl").map(|(at, _)| at + ".mtl".len());
    let ends = ends.filter(|&end| line[end..].starts_with([' ', '\t', '"']));
    let mut start = 0;
    ends.chain([line.len()])
        .map(|end| line[std::mem::replace(&mut start, end)..end].trim_matches([' ', '\t', '"']))
        .take_while(|name| !name.is_empty() && !name.starts_with('#'))
        .collect()
}

fn read_looks(text: &[u8], looks: &mut Looks) {
    // The format names no colour space. Most programs write what they show, but Blender writes linear light.
    let is_linear = text.starts_with(b"# Blender");
    let color = if is_linear {
        material_color
    } else {
        with_opacity
    };
    let mut cursor = Cursor::new(text);
    let (mut name, mut diffuse, mut dissolve, mut transparency) = (&b""[..], None, None, 0.0);
    while cursor.next_record() {
        match cursor.word().to_ascii_lowercase().as_slice() {
            b"newmtl" => (name, diffuse, dissolve, transparency) = (cursor.line(), None, None, 0.0),
            b"kd" => {
                // One number is a grey.
                let grey = { cursor }.number().map(glam::DVec3::splat);
                diffuse = cursor.point().or(grey).ok().map(Into::into);
            }
            b"map_kd" => looks.entry(name.to_vec()).or_default().is_textured = true,
            b"d" => dissolve = cursor.number().ok(),
            b"tr" => transparency = cursor.number().unwrap_or(0.0),
            _ => {}
        }
        // Writers disagree on which way `Tr` runs, so `d` wins, and a `Tr` of 1 may well mean solid.
        let opacity = dissolve.unwrap_or(if transparency < 1.0 {
            1.0 - transparency
        } else {
            1.0
        });
        if let Some(look) = looks.get_mut(name) {
            look.color = color(diffuse, opacity);
        } else if !name.is_empty() {
            looks.insert(name.to_vec(), Look::default());
        }
        cursor.skip_line();
    }
}
