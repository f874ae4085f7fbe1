//! Cuts the text of an exchange file into statements, and an entity's statement into tokens.

use memchr::{memchr, memchr3, memmem};

/// A run of bytes within a statement.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }
}

/// Values lie flat, in the order of the text, so that no nesting can overflow the stack.
#[derive(Clone, Copy, Debug)]
pub enum Token {
    Number(f64),
    Reference(u64),
    /// Between the quotes, not decoded.
    Text(Span),
    /// Between the dots of `.T.` or `.MILLI.`.
    Word(Span),
    /// `$` or `*`, or a binary value, which no shape has.
    Unset,
    /// The name of an entity or a type. A list follows.
    Name(Span),
    /// How many of the tokens that follow are within it.
    List(u32),
}

/// The length of the statement that `text` starts with, up to its semicolon.
pub fn statement_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr3(b';', b'\'', b'/', &text[at..])?;
        match &text[at..] {
            [b';', ..] => return Some(at),
            [b'\'', rest @ ..] => at += string_length(rest)? + 2,
            [b'/', b'*', rest @ ..] => at += memmem::find(rest, b"*/")? + 4,
            _ => at += 1,
        }
    }
}

/// Up to the closing quote. Exporters fail to double the apostrophe of a name such as `Bob's part`,
/// so a quote closes only if what may follow a value follows it.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr(b'\'', &text[at..])?;
        let after = &text[at + 1..];
        if after.first() == Some(&b'\'') {
            at += 2;
        } else if let [b',' | b')' | b';', ..] | [b'/', b'*', ..] = after.trim_ascii_start() {
            return Some(at);
        } else {
            at += 1;
        }
    }
}

/// Without the blanks and comments that it starts with.
pub fn skip_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        let Some(comment) = text.strip_prefix(b"/*") else {
            return text;
        };
        text = memmem::find(comment, b"*/").map_or(&[], |end| &comment[end + 2..]);
    }
}

/// The whole number that `text` starts with, and the rest.
pub fn digits(text: &[u8]) -> Option<(u64, &[u8])> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let add = |sum: u64, digit: &u8| sum.checked_mul(10)?.checked_add(u64::from(digit - b'0'));
    let number = text[..length].iter().try_fold(0, add)?;
    (length > 0).then_some((number, &text[length..]))
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_!".contains(byte)
}

/// Adds the tokens of what follows an entity's `=`: a name and a list for each of its records.
pub fn tokenize(text: &[u8], tokens: &mut Vec<Token>) -> Result<(), &'static str> {
    u32::try_from(text.len()).or(Err("it is too long"))?;
    let span = |rest: &[u8], length: usize| {
        let start = (text.len() - rest.len()) as u32;
        let end = start + length as u32;
        Span { start, end }
    };
    let mut rest = skip_blanks(text);
    let is_complex = rest.first() == Some(&b'(');
    rest = &rest[usize::from(is_complex)..];
    // Until a list is closed, its token holds the place of the list that it is in.
    let (first, mut open, mut depth, mut follows_value) = (tokens.len(), 0, 0usize, false);
    loop {
        rest = skip_blanks(rest);
        let Some((&byte, after)) = rest.split_first() else {
            return match depth == 0 && !is_complex && tokens.len() > first {
                true => Ok(()),
                false => Err("it is incomplete"),
            };
        };
        let follows_name = matches!(tokens[first..].last(), Some(Token::Name(_)));
        if follows_name && byte != b'(' {
            return Err("a name has no brackets after it");
        }
        if depth == 0 && !follows_name {
            if is_complex && byte == b')' && tokens.len() > first && skip_blanks(after).is_empty() {
                return Ok(());
            }
            if !is_complex && tokens.len() > first {
                return Err("it does not end with a semicolon");
            }
            if !byte.is_ascii_alphabetic() && byte != b'!' {
                return Err("it has no name");
            }
            follows_value = false;
        }
        if follows_value && !b",)".contains(&byte) {
            return Err("a value is malformed, or a comma is missing");
        }
        let (token, after) = match byte {
            b',' => {
                // Some exporters write nothing for a value that they do not have.
                tokens.extend((!follows_value).then_some(Token::Unset));
                (rest, follows_value) = (after, false);
                continue;
            }
            b')' => {
                let (list, within) = (first + open as usize, tokens.len() - first - 1);
                let closed = Token::List(within as u32 - open);
                if let Token::List(outer) = std::mem::replace(&mut tokens[list], closed) {
                    open = outer;
                }
                (rest, depth, follows_value) = (after, depth - 1, true);
                continue;
            }
            b'(' => {
                let outer = std::mem::replace(&mut open, (tokens.len() - first) as u32);
                depth += 1;
                (Token::List(outer), after)
            }
            b'#' => {
                let (number, after) = digits(after).ok_or("a `#` has no number")?;
                (Token::Reference(number), after)
            }
            b'\'' => {
                let length = string_length(after).ok_or("a string is not closed")?;
                (Token::Text(span(after, length)), &after[length + 1..])
            }
            b'"' => {
                let length = memchr(b'"', after).ok_or("a binary value is not closed")?;
                (Token::Unset, &after[length + 1..])
            }
            b'$' | b'*' => (Token::Unset, after),
            b'.' if !after.first().is_some_and(u8::is_ascii_digit) => {
                let length = memchr(b'.', after).ok_or("a word has no dot after it")?;
                (Token::Word(span(after, length)), &after[length + 1..])
            }
            b'0'..=b'9' | b'-' | b'+' | b'.' => match fast_float2::parse_partial::<f64, _>(rest) {
                Ok((number, length)) => (Token::Number(number), &rest[length..]),
                Err(_) => return Err("a number is malformed"),
            },
            _ => match rest.iter().take_while(|byte| is_in_name(byte)).count() {
                0 => return Err("it holds a character that has no meaning there"),
                length => (Token::Name(span(rest, length)), &rest[length..]),
            },
        };
        follows_value = !matches!(token, Token::Name(_) | Token::List(_));
        tokens.push(token);
        rest = after;
    }
}
