//! Files that were never written whole. A downloader or a file system reserves the full length first,
//! so what did not arrive reads as zero bytes, which most formats would take for blanks or numbers.

use crate::error::{Fault, Parsed};

/// A file that cannot be read and ends in this many zeros is taken to have been left unfinished.
pub const UNWRITTEN_END: usize = 32;
/// In text that has no counts and no end mark, so many zeros are more than the end of a C string.
pub const FEWEST_IN_TEXT: usize = 4;
/// Longer than any padded name or the footer of an FBX, and shorter than a block of a disk.
pub const HOLE: usize = 256;

pub fn unwritten(at: usize) -> Fault {
    let cause = "zero (NUL) bytes stand where the model's data should be, as after a download \
        or a copy that stopped: fetch the file again";
    Fault::at(at, cause)
}

/// Where the zeros at the end begin.
pub fn written_length(bytes: &[u8]) -> usize {
    let last = bytes.iter().rposition(|&byte| byte != 0);
    last.map_or(0, |last| last + 1)
}

/// Refuses a file that ends in `least` zeros.
pub fn check_end(bytes: &[u8], least: usize) -> Parsed<()> {
    match written_length(bytes) {
        length if bytes.len() - length >= least => Err(unwritten(length)),
        _ => Ok(()),
    }
}

/// Refuses text that holds `least` zeros in a row.
pub fn check_text(text: &[u8], least: usize) -> Parsed<()> {
    let mut from = 0;
    while let Some(start) = memchr::memchr(0, &text[from..]).map(|gap| from + gap) {
        let zeros = text[start..].iter().take(least).take_while(|&&b| b == 0);
        from = start + zeros.count();
        if from - start == least {
            return Err(unwritten(start));
        }
    }
    Ok(())
}

/// For text with counts or an end mark, which tell whether zeros at its end are only padding.
pub fn check_counted_text(text: &[u8]) -> Parsed<()> {
    let written = &text[..written_length(text)];
    // The last number may have lost its last digits.
    let is_mid_number = written.last().is_some_and(u8::is_ascii_digit);
    check_text(if is_mid_number { text } else { written }, HOLE)
}

/// Whether what follows a file's data is only what writers and transfers pad with.
pub fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte <= b' ' || byte == 0xff)
}

pub fn left_over(at: usize, count: usize) -> Fault {
    let cause = format!(
        "{count} more bytes follow the data that the header declares: \
        the file has a wrong count, or is two files joined"
    );
    Fault::at(at, cause)
}
