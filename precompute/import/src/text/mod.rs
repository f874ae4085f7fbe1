//! Words and numbers in lines of text.

mod chunks;
mod digits;

use std::borrow::Cow;

use glam::DVec3;

pub(crate) use self::chunks::parse_each;
use crate::error::{Fault, Parsed, quoted};

/// Text without its byte-order mark, and as UTF-8 if it was UTF-16.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        None => bytes.into(),
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
    }
}

/// A place in text. Lines end in LF, CRLF or CR, or go on after a backslash; `#` begins a comment.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    /// From the start of the file to the end of the chunk.
    text: &'a [u8],
    pub at: usize,
}

fn is_break(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// The next byte, and a line break at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    /// Calls a rare step on a copy, so that a hot loop's own cursor can stay in registers.
    #[inline(always)]
    pub fn aside<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let result = step(&mut copy);
        self.at = copy.at;
        result
    }

    /// Moves to the next word, on whichever line. False at the end.
    #[inline(always)]
    pub fn next_record(&mut self) -> bool {
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                b'#' => self.skip_line(),
                ..=b' ' => self.at += 1,
                _ => return true,
            }
        }
        false
    }

    /// Moves to the next word of this line. False if there is none.
    #[inline(always)]
    pub fn more(&mut self) -> bool {
        match self.rest() {
            [b'$'..=b'[', ..] => true,
            [b' ', b'$'..=b'[', ..] => {
                self.at += 1;
                true
            }
            [b'\n' | b'\r', ..] => false,
            _ => self.aside(Self::more_after_blanks),
        }
    }

    fn more_after_blanks(&mut self) -> bool {
        loop {
            match self.peek() {
                b' ' => self.at += 1,
                b'\n' | b'\r' | b'#' => return false,
                b'\\' if self.continue_line() => {}
                ..b' ' => self.at += 1,
                _ => return true,
            }
        }
    }

    #[cold]
    fn continue_line(&mut self) -> bool {
        let after = &self.rest()[1..];
        let gap = after.iter().take_while(|b| b" \t".contains(b)).count();
        let length = match after[gap..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return false,
        };
        self.at += 1 + gap + length;
        true
    }

    /// Moves to the end of the line.
    #[inline(always)]
    pub fn skip_line(&mut self) {
        // Many writers end each line with one.
        self.at += usize::from(self.peek() == b' ');
        if !is_break(self.peek()) {
            let rest = self.rest();
            self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        }
    }

    /// The rest of the line, trimmed. A name may hold spaces and `#`.
    pub fn line(&mut self) -> &'a [u8] {
        let start = self.at;
        self.skip_line();
        self.text[start..self.at].trim_ascii()
    }

    /// The next word of this line; empty if there is none.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.more();
        let start = self.at;
        while !matches!(self.peek(), 0..=b' ' | b'#') {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    #[inline]
    pub fn at_word_end(&self) -> bool {
        matches!(self.peek(), 0..=b' ' | b'#' | b'\\')
    }

    #[inline(always)]
    pub fn number(&mut self) -> Parsed<f64> {
        self.more();
        if let Some(bytes) = self.rest().first_chunk()
            && let Some((value, length)) = digits::plain_decimal(bytes)
        {
            self.at += length;
            return Ok(value);
        }
        self.aside(Self::any_number)
    }

    #[inline(never)]
    fn any_number(&mut self) -> Parsed<f64> {
        if let Ok((value, length)) = fast_float2::parse_partial(self.rest())
            && self.rest().get(length).is_none_or(|&next| next <= b' ')
        {
            self.at += length;
            return Ok(value);
        }
        self.unusual_number()
    }

    #[cold]
    fn unusual_number(&mut self) -> Parsed<f64> {
        let mut start = *self;
        let word = self.word();
        let word = word.strip_suffix(b"\\").unwrap_or(word);
        self.at = start.at + word.len();
        // How Microsoft's C library prints what is not a number: 1.#QNAN, -1.#IND, -nan(ind).
        let marks: [&[u8]; 3] = [b"#QNAN", b"#IND", b"#INF"];
        let is_marked = word.ends_with(b"1.") && marks.iter().any(|m| self.rest().starts_with(m));
        if is_marked || word.ends_with(b"nan(ind)") {
            self.at += self.rest().iter().take_while(|&&byte| byte > b' ').count();
            return Ok(f64::NAN);
        }
        if let Ok(value) = fast_float2::parse(word) {
            return Ok(value);
        }
        let Some(comma) = memchr::memchr(b',', word) else {
            return Err(start.expected("a number"));
        };
        let mut pointed = word.to_vec();
        pointed[comma] = b'.';
        match fast_float2::parse(pointed) {
            Ok(value) if comma + 1 < word.len() && !start.is_near_point() => Ok(value),
            _ => Err(start.fault(format!(
                "{} has a comma: write decimal points or decimal commas, not both, with only spaces between numbers",
                quoted(word)
            ))),
        }
    }

    /// Whether a number nearby on this line has a decimal point, so that a comma cannot be one.
    fn is_near_point(&self) -> bool {
        let is_data = |&&byte: &&u8| !is_break(byte) && byte != b'#';
        let before = self.text[..self.at].iter().rev().take(80);
        let after = self.rest().iter().take(80).take_while(is_data);
        before.take_while(is_data).chain(after).any(|&b| b == b'.')
    }

    #[inline(always)]
    pub fn point(&mut self) -> Parsed<DVec3> {
        Ok(DVec3::new(self.number()?, self.number()?, self.number()?))
    }

    /// A whole number that begins just here, whatever follows it.
    #[inline(always)]
    pub fn digits(&mut self) -> Option<i64> {
        match self.rest().first_chunk().copied().map(digits::leading) {
            Some((value, length @ 1..8)) => {
                self.at += length;
                Some(value as i64)
            }
            _ if self.peek() == b'/' => None,
            _ => self.aside(Self::any_digits),
        }
    }

    #[inline(never)]
    fn any_digits(&mut self) -> Option<i64> {
        let sign = self.peek();
        let start = self.at + usize::from(sign == b'-' || sign == b'+');
        let (mut end, mut value) = (start, 0i64);
        while let Some(digit @ b'0'..=b'9') = self.text.get(end) {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            end += 1;
        }
        (1..=18).contains(&(end - start)).then(|| {
            self.at = end;
            if sign == b'-' { -value } else { value }
        })
    }

    #[inline(always)]
    pub fn integer(&mut self) -> Parsed<i64> {
        self.more();
        let start = self.at;
        match self.digits() {
            Some(value) if self.at_word_end() => Ok(value),
            _ => {
                self.at = start;
                self.aside(Self::unusual_integer)
            }
        }
    }

    /// Numerical libraries print whole numbers as 3.0 or 3e0.
    #[cold]
    fn unusual_integer(&mut self) -> Parsed<i64> {
        let mut start = *self;
        match fast_float2::parse::<f64, _>(self.word()) {
            Ok(value) if value.fract() == 0.0 => Ok(value as i64),
            _ => Err(start.expected("a whole number")),
        }
    }

    pub fn count(&mut self) -> Parsed<usize> {
        let mut start = *self;
        usize::try_from(self.integer()?).map_err(|_| start.expected("a count"))
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::at(self.at, cause)
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> Fault {
        let found = match self.word() {
            [] if self.rest().is_empty() => "the file ends: it may be cut short".to_owned(),
            [] => "the line ends".to_owned(),
            word => format!("found {}", quoted(word)),
        };
        self.fault(format!("expected {what}, but {found}"))
    }
}
