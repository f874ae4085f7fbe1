use std::fmt;
use std::path::{Path, PathBuf};

/// Why a model could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{place}: {cause}", path.display())]
pub struct ImportError {
    pub path: PathBuf,
    pub place: Place,
    pub cause: String,
}

/// Where in a file a fault lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Whole,
    /// From 1.
    Line(usize),
    /// From 0.
    Byte(usize),
    /// Something that the format names or numbers, such as "accessor 3".
    Item(String),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole => Ok(()),
            Self::Line(line) => write!(f, ", line {line}"),
            Self::Byte(byte) => write!(f, ", byte {byte}"),
            Self::Item(item) => write!(f, ", {item}"),
        }
    }
}

/// An [`ImportError`] that does not know its file yet. Boxed, to keep results small in hot loops.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<(Place, String)>);

pub(crate) type Parsed<T> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(place: Place, cause: impl fmt::Display) -> Self {
        Self(Box::new((place, cause.to_string())))
    }

    pub fn whole(cause: impl fmt::Display) -> Self {
        Self::new(Place::Whole, cause)
    }

    pub fn at(byte: usize, cause: impl fmt::Display) -> Self {
        Self::new(Place::Byte(byte), cause)
    }

    pub fn item(kind: &str, name: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(Place::Item(format!("{kind} {name}")), cause)
    }

    pub fn point_cloud(points: usize) -> Self {
        Self::whole(format!(
            "the file holds {points} points but no faces: a point cloud must be meshed before it can be drawn"
        ))
    }

    /// Gives a place to a fault that has none.
    pub fn or_place(mut self, place: Place) -> Self {
        if self.0.0 == Place::Whole {
            self.0.0 = place;
        }
        self
    }

    /// Says which item the fault's place is within.
    pub fn within(mut self, kind: &str, name: impl fmt::Display) -> Self {
        self.0.0 = Place::Item(format!("{kind} {name}{}", self.0.0));
        self
    }

    /// Turns a byte of `text` into its line. Parsers deal in bytes, so that only a fault pays for counting.
    pub fn in_text(mut self, text: &[u8]) -> Self {
        if let Place::Byte(byte) = self.0.0 {
            self.0.0 = Place::Line(line_of(text, byte));
        }
        self
    }

    pub fn in_file(self, path: &Path) -> ImportError {
        let (place, cause) = *self.0;
        ImportError {
            path: path.to_owned(),
            place,
            cause,
        }
    }
}

fn line_of(text: &[u8], byte: usize) -> usize {
    // The end of the file belongs to its last line.
    let before = &text[..byte.min(text.len().saturating_sub(1))];
    let ends_line = |&at: &usize| text[at] == b'\n' || text[at + 1] != b'\n';
    let breaks = memchr::memchr2_iter(b'\n', b'\r', before);
    1 + breaks.filter(ends_line).count()
}

/// Text from a file, short and safe to print on a terminal.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 120;
    let text = text.as_ref();
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    let shown = shown.replace(char::is_control, "\u{fffd}");
    let more = if text.len() > LONGEST { "..." } else { "" };
    format!("`{shown}{more}`")
}
