//! A subset of the font that a browser accepts.
//!
//! `subsetter` cuts the glyphs, but leaves out the two tables that PDF has no use for, so they are
//! put back here. `font-subset`, which would do it all, refuses the version of DejaVu's OS/2 table.

use std::collections::{BTreeMap, BTreeSet};

use skrifa::{FontRef, MetadataProvider, Tag};
use subsetter::GlyphRemapper;

use super::Font;

/// What the sum of a whole TrueType file must come to.
const FILE_SUM: u32 = 0xb1b0_afba;

fn checksum(bytes: &[u8]) -> u32 {
    let words = bytes.as_chunks().0.iter();
    words.fold(0, |sum, &word| u32::from_be_bytes(word).wrapping_add(sum))
}

impl Font {
    /// A TrueType file with these of its letters, and no rules for kerning or joining them.
    pub fn for_web(&self, letters: &BTreeSet<char>) -> Vec<u8> {
        const SOUND: &str = "the embedded font is sound";
        let (mut remapper, mut groups) = (GlyphRemapper::new(), Vec::new());
        for &letter in letters {
            if let Some(glyph) = self.tables.charmap().map(letter) {
                groups.push([
                    letter.into(),
                    letter.into(),
                    remapper.remap(glyph.to_u32() as u16).into(),
                ]);
            }
        }
        // One subtable, for Windows and all of Unicode, in format 12.
        let count = groups.len() as u32;
        let head = [1, 3 << 16 | 10, 12, 12 << 16, 16 + 12 * count, 0, count];
        let cmap = head
            .iter()
            .chain(groups.as_flattened())
            .flat_map(|word| word.to_be_bytes());

        let subset = subsetter::subset(self.bytes, 0, &remapper).expect(SOUND);
        let subset = FontRef::new(&subset).expect(SOUND);
        let table = |font: &FontRef, tag: Tag| {
            (
                tag.to_be_bytes(),
                font.table_data(tag).expect(SOUND).as_bytes().to_vec(),
            )
        };
        let records = subset.table_directory.table_records().iter();
        let mut tables: BTreeMap<_, _> =
            records.map(|record| table(&subset, record.tag())).collect();
        tables.extend([
            table(&self.tables, Tag::new(b"OS/2")),
            (*b"cmap", cmap.collect()),
        ]);
        file_of(tables)
    }
}

fn file_of(tables: BTreeMap<[u8; 4], Vec<u8>>) -> Vec<u8> {
    let count = tables.len() as u16;
    let (levels, start) = (count.ilog2() as u16, 12 + 16 * tables.len());
    let head = [
        1,
        0,
        count,
        16 << levels,
        levels,
        16 * count - (16 << levels),
    ];
    let (mut file, mut body, mut adjustment) = (head.map(u16::to_be_bytes).concat(), Vec::new(), 0);
    for (tag, mut table) in tables {
        let (offset, length) = (start + body.len(), table.len());
        table.resize(length.next_multiple_of(4), 0);
        if &tag == b"head" {
            table[8..12].fill(0);
            adjustment = offset + 8;
        }
        file.extend(tag);
        file.extend(
            [checksum(&table), offset as u32, length as u32]
                .map(u32::to_be_bytes)
                .concat(),
        );
        body.extend(table);
    }
    file.extend(body);
    let rest = FILE_SUM.wrapping_sub(checksum(&file));
    file[adjustment..][..4].copy_from_slice(&rest.to_be_bytes());
    file
}

#[test]
fn the_subset_has_its_letters_and_no_others() {
    let file = Font::get(true).for_web(&"Aé螺".chars().collect());
    let font = FontRef::new(&file).unwrap();
    let has = |letter: char| {
        font.charmap()
            .map(letter)
            .and_then(|id| font.outline_glyphs().get(id))
            .is_some()
    };
    assert_eq!(['A', 'é', 'B', '螺'].map(has), [true, true, false, false]);
    assert_eq!(checksum(&file), FILE_SUM);
}
