/// A way in which people and programs save a text mesh, none of which changes what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    DecimalCommas,
    UpperCase,
    Comments,
    BlankLines,
    Padded,
    Tabs,
    NoLastNewline,
    Crlf,
    Cr,
    ByteOrderMark,
    Utf16,
}

impl Spelling {
    /// In the order in which they are applied.
    pub const ALL: [Self; 11] = [
        Self::DecimalCommas,
        Self::UpperCase,
        Self::Comments,
        Self::BlankLines,
        Self::Padded,
        Self::Tabs,
        Self::NoLastNewline,
        Self::Crlf,
        Self::Cr,
        Self::ByteOrderMark,
        Self::Utf16,
    ];

    /// A clean file, with all of `spellings` at once.
    pub fn apply(spellings: &[Self], clean: &[u8]) -> Vec<u8> {
        let mut text = String::from_utf8_lossy(clean).into_owned();
        for spelling in Self::ALL.into_iter().filter(|s| spellings.contains(s)) {
            text = match spelling {
                Self::DecimalCommas => text.replace('.', ","),
                Self::UpperCase => text.to_uppercase(),
                Self::Comments => text.replace('\n', " # v 1.5, 2\n# résumé 模型\n"),
                Self::BlankLines => text.replace('\n', "\n\n \n"),
                Self::Padded => text.replace(' ', "   ").replace('\n', " \n  "),
                Self::Tabs => text.replace(' ', "\t"),
                Self::NoLastNewline => text.trim_end().to_owned(),
                Self::Crlf => text.replace('\n', "\r\n"),
                Self::Cr => text.replace('\n', "\r"),
                Self::ByteOrderMark | Self::Utf16 => {
                    format!("\u{feff}{}", text.trim_start_matches('\u{feff}'))
                }
            };
        }
        match spellings.contains(&Self::Utf16) {
            true => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            false => text.into_bytes(),
        }
    }
}
