//! Decodes the strings of an exchange file.

use encoding_rs::{Encoding, WINDOWS_1252};

/// The standard allows only ASCII and escapes, but exporters write UTF-8 and Latin-1 too.
pub fn decode(bytes: &[u8]) -> String {
    let text = match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    };
    let text = text.replace("''", "'");
    let (mut decoded, mut rest, mut page) = (String::new(), &text[..], WINDOWS_1252);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        decoded += plain;
        let (meaning, after) = escape(escaped, &mut page).unwrap_or(("\\".into(), escaped));
        decoded += &meaning;
        rest = after;
    }
    decoded + rest
}

/// What follows a backslash, and the text after that. `None` for a plain backslash, as in a path.
fn escape<'a>(text: &'a str, page: &mut &'static Encoding) -> Option<(String, &'a str)> {
    match *text.as_bytes() {
        [b'\\', ..] => Some(("\\".into(), &text[1..])),
        [b'X', b'\\', ..] => {
            let code = u8::from_str_radix(text.get(2..4)?, 16).ok()?;
            Some((char::from(code).into(), &text[4..]))
        }
        [b'X', width @ (b'2' | b'4'), b'\\', ..] => {
            let digits = text[3..].bytes().take_while(u8::is_ascii_hexdigit).count();
            let (hex, after) = text[3..].split_at(digits);
            let after = after.strip_prefix("\\X0\\")?;
            let codes = hex.as_bytes().chunks(2 * usize::from(width - b'0'));
            let codes = codes.map(|code| u32::from_str_radix(str::from_utf8(code).ok()?, 16).ok());
            let codes: Vec<u32> = codes.collect::<Option<_>>()?;
            let meaning = match width {
                b'2' => {
                    let units: Vec<u16> = codes.iter().map(|&code| code as u16).collect();
                    String::from_utf16_lossy(&units)
                }
                _ => codes
                    .into_iter()
                    .map(char::from_u32)
                    .collect::<Option<_>>()?,
            };
            Some((meaning, after))
        }
        [b'S', b'\\', low @ 32..127, ..] => {
            let high = [low + 128];
            Some((page.decode_without_bom_handling(&high).0.into(), &text[3..]))
        }
        [b'P', part @ b'A'..=b'I', b'\\', ..] => {
            *page = Encoding::for_label(format!("iso-8859-{}", part - b'A' + 1).as_bytes())?;
            Some((String::new(), &text[3..]))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_escape_is_decoded() {
        for (stored, meant) in [
            (&br"Bob''s \\ bolt"[..], r"Bob's \ bolt"),
            (br"Geh\X\E4use", "Gehäuse"),
            (br"\X2\87BA6BCD\X0\ M4", "螺母 M4"),
            (br"\X2\D83DDD29\X0\\X4\0001F529\X0\", "🔩🔩"),
            (br"\S\D \PE\\S\0", "Ä А"),
            (br"C:\parts\X1", r"C:\parts\X1"),
            ("Gehäuse".as_bytes(), "Gehäuse"),
            (b"Geh\xe4use", "Gehäuse"),
        ] {
            assert_eq!(decode(stored), meant);
        }
    }
}
