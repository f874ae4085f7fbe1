use std::fmt;
use std::str::FromStr;

use super::{Length, Pattern, Setting, Syntax, options, text_values};

options! {
    /// The words and measures on a drawing.
    pub struct AnnotationOptions under "Annotation" {
        /// A heading above the drawing
        title: Option<String> = None, "TEXT";
        /// Text below the drawing, wrapped to its width
        caption: Option<String> = None, "TEXT";
        /// A small line at the very foot
        footer: Option<String> = None, "TEXT";
        /// Write each view's name below it
        view_labels: bool = false;
        /// Text with a leader that points at a part. Give it again for more notes
        note: Vec<Note> = Vec::new(), "NAME=TEXT";
        /// A field of the title block, such as Material=Steel; {scale} stands for the scale.
        /// Give it again for more fields
        title_block: Vec<Setting> = Vec::new(), "NAME=TEXT";
        /// Mark the centres and axes of holes and round parts, in views that look along or across them
        centre_lines: bool = false;
        /// Give the overall sizes and the diameters of holes in millimetres, in views along an axis
        dimensions: bool = false;
        /// The size of the font
        text_size: Length = Length(3.5), "LENGTH" in 1.0..=50.0;
    }
}

text_values!(
    Note = Syntax {
        has_commas: false,
        ..Syntax::PLAIN
    }
);

/// Text that points at a part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub of: Pattern,
    pub text: String,
}

impl FromStr for Note {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, text) = text
            .split_once('=')
            .ok_or("give a part's name, = and the text")?;
        Ok(Self {
            of: Pattern(name.into()),
            text: text.into(),
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.of, self.text)
    }
}
