//! The XML of a 3MF as a flat list of tags. Vertices and triangles, which are nearly all of it,
//! are parsed in parallel and gathered into runs.

use std::borrow::Cow;

use glam::DVec3;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Fault, Parsed, quoted};
use crate::text;

const CHUNK_BYTES: usize = 256 << 10;

/// A resource's id, and an index within it.
pub type Property = (Option<u32>, Option<u32>);

/// The index of a triangle whose corners have different ones, and so no one colour.
pub const BLENDED: u32 = u32::MAX;

pub enum Item<'a> {
    Vertices(Vec<DVec3>),
    Triangles(Vec<[u32; 3]>, Vec<Property>),
    Tag(Tag<'a>),
    /// Of the root element, without which the part is cut short.
    End,
}

pub struct Tag<'a> {
    start: BytesStart<'a>,
    pub at: usize,
}

impl Tag<'_> {
    /// Without its namespace.
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut attributes = self.start.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let attribute = attributes.find(|a| a.key.local_name().into_inner() == name)?;
        Some(
            attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .unwrap_or(attribute.value),
        )
    }

    pub fn index(&self, name: &str) -> Parsed<u32> {
        self.whole_number(name, self.get(name).as_deref())
    }

    /// Several attributes in one pass, as written.
    #[inline]
    fn raw<const N: usize>(&self, names: [&str; N]) -> [Option<&str>; N] {
        let mut values = [None; N];
        for attribute in self
            .start
            .attributes()
            .with_checks(false)
            .map_while(Result::ok)
        {
            if let Cow::Borrowed(value) = attribute.value
                && let Some(slot) = names.iter().position(|&name| name == attribute.key.0)
            {
                values[slot] = Some(value);
            }
        }
        values
    }

    #[inline]
    fn whole_number(&self, name: &str, value: Option<&str>) -> Parsed<u32> {
        let number = value.and_then(|value| value.trim_ascii().parse().ok());
        number.ok_or_else(|| self.expected("a whole number", name, value))
    }

    #[inline]
    pub fn number(&self, name: &str, value: Option<&str>) -> Parsed<f64> {
        let number = value.and_then(|value| fast_float2::parse(value.trim_ascii()).ok());
        number.ok_or_else(|| match value {
            Some(text) if text.contains(',') => {
                self.expected("a decimal point, not a decimal comma,", name, value)
            }
            _ => self.expected("a number", name, value),
        })
    }

    #[cold]
    pub fn expected(&self, what: &str, name: &str, value: Option<&str>) -> Fault {
        let (tag, found) = (self.name(), value.map_or("nothing".to_owned(), quoted));
        Fault::at(
            self.at,
            format!("expected {what} in `{name}` of <{tag}>, but found {found}"),
        )
    }
}

pub fn items(text: &str) -> Parsed<Vec<Item<'_>>> {
    let bytes = text.as_bytes();
    let mut starts = vec![0];
    // Outside comments and CDATA, every `<` begins a tag.
    let from = memchr::memmem::rfind(bytes, b"-->").max(memchr::memmem::rfind(bytes, b"]]>"));
    let mut at = from.unwrap_or(0) + CHUNK_BYTES;
    while let Some(gap) = bytes.get(at..).and_then(|rest| memchr::memchr(b'<', rest)) {
        starts.push(at + gap);
        at += gap + CHUNK_BYTES;
    }
    starts.push(text.len());
    let spans: Vec<[usize; 2]> = starts.array_windows().copied().collect();
    let chunks = text::parse_each(&spans, |&[start, end]| read_chunk(&text[start..end], start))?;
    Ok(chunks.into_iter().flatten().collect())
}

fn read_chunk(text: &str, offset: usize) -> Parsed<Vec<Item<'_>>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().trim_text_start = true;
    let mut items = Vec::new();
    loop {
        let event = reader.read_event();
        let at = offset + (reader.buffer_position() as usize).saturating_sub(1);
        match event.map_err(|error| Fault::at(at, format!("the XML is damaged: {error}")))? {
            Event::Start(start) | Event::Empty(start) => add(Tag { start, at }, &mut items)?,
            Event::End(end) if end.local_name().into_inner() == "model" => items.push(Item::End),
            Event::Eof => return Ok(items),
            _ => {}
        }
    }
}

#[inline]
fn add<'a>(tag: Tag<'a>, items: &mut Vec<Item<'a>>) -> Parsed<()> {
    match tag.name() {
        "vertex" => {
            let [x, y, z] = tag.raw(["x", "y", "z"]);
            // The slice extension has vertices too, in two dimensions.
            if z.is_none() && tag.start.name().prefix().is_some() {
                return Ok(());
            }
            let vertex = DVec3::new(
                tag.number("x", x)?,
                tag.number("y", y)?,
                tag.number("z", z)?,
            );
            match items.last_mut() {
                Some(Item::Vertices(run)) => run.push(vertex),
                _ => items.push(Item::Vertices(vec![vertex])),
            }
        }
        "triangle" => {
            let [a, b, c, group, p1, p2, p3] = tag.raw(["v1", "v2", "v3", "pid", "p1", "p2", "p3"]);
            let corners = [
                tag.whole_number("v1", a)?,
                tag.whole_number("v2", b)?,
                tag.whole_number("v3", c)?,
            ];
            let parsed = |value: Option<&str>| value?.parse().ok();
            let is_even = p2.or(p1) == p1 && p3.or(p1) == p1;
            let index = if is_even { parsed(p1) } else { Some(BLENDED) };
            let property = (parsed(group), index);
            match items.last_mut() {
                Some(Item::Triangles(run, properties)) => {
                    run.push(corners);
                    properties.push(property);
                }
                _ => items.push(Item::Triangles(vec![corners], vec![property])),
            }
        }
        _ => items.push(Item::Tag(tag)),
    }
    Ok(())
}
