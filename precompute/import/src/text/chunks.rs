//! Cuts text into chunks of whole lines, which are parsed in parallel.

use rayon::prelude::*;

use super::{Cursor, is_break};
use crate::error::Parsed;

/// Small enough that a chunk's output stays in the processor's cache until it is used.
const CHUNK_BYTES: usize = 128 << 10;

impl Cursor<'_> {
    /// Cuts the rest into chunks, each beginning with a line that `may_begin` accepts.
    pub fn chunks(mut self, may_begin: impl Fn(Self) -> bool) -> Vec<Self> {
        let mut chunks = Vec::new();
        while self.at < self.text.len() {
            let start = self.at;
            self.at = self.text.len().min(start + CHUNK_BYTES);
            loop {
                self.skip_line();
                let is_continued = self.text[..self.at].trim_ascii_end().ends_with(b"\\");
                if !self.next_line() || (!is_continued && may_begin(self)) {
                    break;
                }
            }
            let text = &self.text[..self.at];
            chunks.push(Self { text, at: start });
        }
        chunks
    }

    fn next_line(&mut self) -> bool {
        self.at = self.text.len() - self.rest().trim_ascii_start().len();
        self.at < self.text.len()
    }

    /// The rest as chunks, each with the number of its first record, and the count of records.
    /// A record is a line that is neither blank nor a comment.
    pub fn records(self) -> (Vec<(Self, usize)>, usize) {
        let chunks = self.chunks(|_| true);
        let counts: Vec<_> = chunks
            .par_iter()
            .map(|chunk| chunk.count_records())
            .collect();
        let mut total = 0;
        let numbered = chunks.into_iter().zip(counts).map(|(chunk, count)| {
            total += count;
            (chunk, total - count)
        });
        (numbered.collect(), total)
    }

    fn count_records(mut self) -> usize {
        let mut records = 0;
        while self.next_record() {
            records += 1 + self.skip_plain_lines();
            self.skip_line();
        }
        records
    }

    /// Moves on into a later line, for as long as each has a word in its first column, and counts
    /// those. It takes no branch within a block, so it becomes vector code.
    fn skip_plain_lines(&mut self) -> usize {
        const BLOCK: usize = 128;
        let (mut lines, mut at) = (0, self.at);
        while let Some(block) = self.text[at..].first_chunk::<{ BLOCK + 1 }>() {
            let (mut starts, mut others) = (0u8, 0u8);
            for (&before, &byte) in block[..BLOCK].iter().zip(&block[1..]) {
                let is_start = is_break(before) & !is_break(byte);
                starts += u8::from(is_start);
                others |= u8::from(is_start & (byte <= b'#'));
            }
            if others != 0 {
                break;
            }
            (lines, at) = (lines + usize::from(starts), at + BLOCK);
        }
        self.at = at;
        lines
    }
}

/// Maps in parallel. Of several faults, gives the first in the file, on any number of threads.
pub(crate) fn parse_each<C: Sync, T: Send>(
    chunks: &[C],
    parse: impl Fn(&C) -> Parsed<T> + Sync + Send,
) -> Parsed<Vec<T>> {
    let results: Vec<_> = chunks.par_iter().map(parse).collect();
    results.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn records_are_the_lines_that_are_neither_blank_nor_comments(
            text in r"(([0-9][0-9 #]{0,20}(\n|\r\n|\r)){0,40}[ \t#\n1]{0,4}){0,6}"
        ) {
            let lines = text.split(['\n', '\r']).map(str::trim);
            let records = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            prop_assert_eq!(Cursor::new(text.as_bytes()).records().1, records.count());
        }
    }
}
