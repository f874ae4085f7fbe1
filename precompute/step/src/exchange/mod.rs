//! The exchange structure of ISO 10303-21: numbered entities with lists of values. It knows no schema.

mod entity;
mod text;
mod tokens;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::entity::{Entity, Value, Values};
use self::tokens::{Token, digits, skip_blanks, statement_length, tokenize};
use crate::error::{Error, Result};

/// How many entities one thread tokenizes at a time.
const BLOCK: usize = 2048;

/// Line breaks mean nothing, and some exporters put them within numbers and names.
pub fn without_line_breaks(bytes: &[u8]) -> Vec<u8> {
    let (mut text, mut start) = (Vec::with_capacity(bytes.len()), 0);
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        text.extend_from_slice(&bytes[start..end]);
        start = end + 1;
    }
    text
}

struct Statement<'a> {
    id: u64,
    /// What follows the `=`.
    text: &'a [u8],
}

#[derive(Default)]
struct Block {
    tokens: Vec<Token>,
    /// Where each entity's tokens start, and then their end.
    starts: Vec<usize>,
}

pub struct File<'a> {
    /// In upper case.
    pub schema: String,
    statements: Vec<Statement<'a>>,
    blocks: Vec<Block>,
    places: FxHashMap<u64, usize>,
}

impl<'a> File<'a> {
    /// `text` has no line breaks.
    pub fn parse(text: &'a [u8]) -> Result<Self> {
        let (schema, statements) = split(text)?;
        let (blocks, places) = rayon::join(
            || Vec::from_par_iter(statements.par_chunks(BLOCK).map(tokenize_block)),
            || index(&statements),
        );
        Ok(Self {
            schema,
            blocks: blocks.into_iter().collect::<Result<_>>()?,
            places: places?,
            statements,
        })
    }

    fn at(&self, place: usize) -> Entity<'_> {
        let (block, within) = (&self.blocks[place / BLOCK], place % BLOCK);
        Entity {
            file: self,
            id: self.statements[place].id,
            text: self.statements[place].text,
            tokens: &block.tokens[block.starts[within]..block.starts[within + 1]],
        }
    }

    pub fn entity(&self, id: u64) -> Option<Entity<'_>> {
        self.places.get(&id).map(|&place| self.at(place))
    }

    /// In the file's order.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        (0..self.statements.len()).map(|place| self.at(place))
    }
}

/// The schema that the header names, and the entities.
fn split(text: &[u8]) -> Result<(String, Vec<Statement<'_>>)> {
    let mut rest = skip_blanks(text);
    if !rest.starts_with(b"ISO-10303-21") {
        let cause = "this is not a STEP file: it does not begin with ISO-10303-21";
        return Err(Error::new(None, cause));
    }
    let (mut schema, mut statements) = (String::new(), Vec::<Statement>::new());
    let mut is_in_data = false;
    while !rest.starts_with(b"END-ISO-10303-21") {
        let last = statements.last().map(|statement| statement.id);
        let numbered = rest.strip_prefix(b"#").and_then(digits);
        let Some(length) = statement_length(rest) else {
            return Err(match numbered.filter(|(_, after)| !after.is_empty()) {
                Some((id, _)) => Error::new(Some(id), "the file is cut short within it"),
                None if last.is_some() => Error::new(last, "the file is cut short after it"),
                None => Error::new(None, "the file is cut short before its first entity"),
            });
        };
        let statement = &rest[..length];
        if let Some((id, after)) = numbered.filter(|_| is_in_data) {
            let after = skip_blanks(&statement[rest.len() - after.len()..]);
            let text = after.strip_prefix(b"=");
            let text = text.ok_or_else(|| Error::new(Some(id), "its `=` is missing"))?;
            statements.push(Statement { id, text });
        } else if statement.starts_with(b"ENDSEC") {
            is_in_data = false;
        } else if is_in_data && !statement.is_empty() {
            return Err(Error::new(last, "what follows it is not an entity"));
        } else if statement.starts_with(b"DATA") {
            is_in_data = true;
        } else if statement.starts_with(b"FILE_SCHEMA") {
            schema = String::from_utf8_lossy(statement).to_uppercase();
        }
        rest = skip_blanks(&rest[length + 1..]);
    }
    Ok((schema, statements))
}

fn tokenize_block(statements: &[Statement]) -> Result<Block> {
    let mut block = Block::default();
    block.starts.push(0);
    for &Statement { id, text } in statements {
        tokenize(text, &mut block.tokens).map_err(|cause| Error::new(Some(id), cause))?;
        block.starts.push(block.tokens.len());
    }
    Ok(block)
}

fn index(statements: &[Statement]) -> Result<FxHashMap<u64, usize>> {
    let mut places = FxHashMap::with_capacity_and_hasher(statements.len(), Default::default());
    for (place, &Statement { id, text }) in statements.iter().enumerate() {
        let earlier = places.insert(id, place);
        if earlier.is_some_and(|earlier| statements[earlier].text != text) {
            return Err(Error::new(Some(id), "two entities have this number"));
        }
    }
    Ok(places)
}
