//! 3MF: a zip of XML parts, with components, materials, beams, boolean shapes and the production
//! extension, and with what slicers add to it.

mod boolean;
mod model;
mod objects;
mod slicer;
mod xml;

use std::collections::{BTreeSet, HashMap};
use std::io::{Cursor, Read};

use drypoint_cache::UpAxis;
use zip::ZipArchive;

use crate::error::{Fault, Parsed, quoted};
use crate::{RawScene, limits, text};
use model::Model;
use objects::Objects;

pub(crate) fn parse(bytes: &[u8]) -> Parsed<RawScene> {
    let package = Package::open(bytes)?;
    let root = package.root_part()?;
    let mut parts = vec![(root.clone(), package.read(&root, Model::parse)?)];
    // Only the root part may refer to others.
    let model = &parts[0].1;
    let references = model
        .objects
        .iter()
        .flat_map(|o| &o.components)
        .chain(&model.build);
    let others: BTreeSet<_> = references.filter_map(|r| r.path.clone()).collect();
    let others: Vec<_> = others.into_iter().filter(|path| *path != root).collect();
    parts.extend(text::parse_each(&others, |path| {
        Ok((path.clone(), package.read(path, Model::parse)?))
    })?);

    let mut scene = RawScene {
        format: "3MF".to_owned(),
        up: UpAxis::Z,
        unit_mm: parts[0].1.unit_mm,
        ..RawScene::default()
    };
    let mut objects = Objects::link(parts, &mut scene.materials)?;
    objects.evaluate_booleans()?;
    slicer::apply(&package, &mut objects)?;
    objects.place(&mut scene)?;
    Ok(scene)
}

/// Names of parts are compared with no leading slash, no escapes and no case.
fn part_name(path: &str) -> String {
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    path.replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    entries: HashMap<String, usize>,
}

impl<'a> Package<'a> {
    fn open(bytes: &'a [u8]) -> Parsed<Self> {
        let damaged = |error| {
            Fault::whole(format!(
                "this is not a whole zip archive, as a 3MF must be: it may be cut short ({error})"
            ))
        };
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut entries, mut size) = (HashMap::new(), 0u64);
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(damaged)?;
            size = size.saturating_add(entry.size());
            entries.insert(part_name(&String::from_utf8_lossy(entry.name_raw())), index);
        }
        limits::unpacked_bytes(bytes.len(), limits::ZIP_RATIO).check(size)?;
        Ok(Self { archive, entries })
    }

    fn root_part(&self) -> Parsed<String> {
        let target = |text: &str| {
            Ok(xml::items(text)?.iter().find_map(|item| match item {
                xml::Item::Tag(tag) if tag.get("Type")?.ends_with("/3dmodel") => {
                    Some(part_name(&tag.get("Target")?))
                }
                _ => None,
            }))
        };
        let has_relationships = self.entries.contains_key("_rels/.rels");
        let named = has_relationships
            .then(|| self.read("_rels/.rels", target))
            .transpose()?;
        Ok(named
            .flatten()
            .unwrap_or_else(|| "3d/3dmodel.model".to_owned()))
    }

    fn read<T>(&self, path: &str, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<T> {
        let unpack = || -> std::io::Result<Vec<u8>> {
            let index = self
                .entries
                .get(path)
                .ok_or(std::io::Error::other("it is not in the archive"))?;
            let mut archive = self.archive.clone();
            let entry = archive.by_index(*index)?;
            let (size, mut bytes) = (entry.size(), Vec::new());
            bytes.try_reserve_exact(size as usize + 1)?;
            // Reading to the end verifies the checksum; a byte more shows that the size was false.
            match entry.take(size + 1).read_to_end(&mut bytes)? as u64 {
                read if read == size => Ok(bytes),
                _ => Err(std::io::Error::other(
                    "it does not unpack to its declared size",
                )),
            }
        };
        let parsed = unpack().map_err(Fault::whole).and_then(|bytes| {
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            parse(&text).map_err(|fault| fault.in_text(text.as_bytes()))
        });
        parsed.map_err(|fault| fault.within("part", quoted(path)))
    }
}
