use std::fmt;
use std::str::FromStr;

use glam::DVec2;

use super::values::{Length, positive};
use super::{DetailView, SectionView, ViewSetting, choices, options, text_values};

options! {
    /// The sheet, the scale and the pens.
    pub struct PageOptions under "Page and pens" {
        /// Draw on a sheet of paper: a0 to a6, letter, legal, tabloid, or a size such as 120x80mm
        page: Option<Paper> = None, "PAPER";
        /// Lay the sheet with its long side across
        landscape: bool = false;
        /// The clear border of the sheet
        margin: Length = Length(10.0), "LENGTH";
        /// Pixels to an inch: of a page's PNG [default: 300], or of --size when printed [default: 96]
        dpi: Option<f64> = None, "N" in 1.0..=9600.0;
        /// Draw true to size, in parallel: 1:2, 5:1, or `auto` for the largest usual scale that fits.
        /// With no --page, the page is cut to fit
        scale: Option<Scale> = None, "A:B|auto";
        /// What one of the file's units is [default: what the file says, else mm]
        units: Option<Unit> = None, "UNIT";
        /// Add a scale bar; the view is then parallel
        scale_bar: bool = false;
        /// Put the views of --view on one sheet, aligned in first- or third-angle projection
        sheet: Option<Sheet> = None, "ANGLE";
        /// Add a section to the sheet, with its cutting line in another view: A=x, or any plane
        /// that --section takes. Give it again for more
        section_view: Vec<SectionView> = Vec::new(), "NAME=PLANE";
        /// Add a magnified circle of one of the sheet's views, round a point or a part: B=front,0,0,40,12
        /// or B=iso,nut. Give it again for more
        detail_view: Vec<DetailView> = Vec::new(), "NAME=VIEW,X,Y,Z,RADIUS|PART";
        /// Set an option for one of the sheet's views, such as iso.style=ink, A.uncut=shaft or
        /// B.scale=5:1. Give it again for more
        per_view: Vec<ViewSetting> = Vec::new(), "VIEW.OPTION=VALUE";
        /// Pen widths, heaviest first, such as 0.5mm,0.25mm [default: the style's own; 0.3mm for --plot]
        pen: Vec<Length> = Vec::new(), "WIDTHS" in 0.02..=50.0;
        /// For a plotter or laser: centre lines, a layer per pen, nothing retraced, short travel
        /// [default page: a4]
        plot: bool = false;
    }
}

text_values!(Paper, Scale);

/// A sheet's width and height in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paper(pub DVec2);

impl Paper {
    pub const A4: Self = Self::new(210.0, 297.0);
    const NAMED: [(&str, Self); 10] = [
        ("a0", Self::new(841.0, 1189.0)),
        ("a1", Self::new(594.0, 841.0)),
        ("a2", Self::new(420.0, 594.0)),
        ("a3", Self::new(297.0, 420.0)),
        ("a4", Self::A4),
        ("a5", Self::new(148.0, 210.0)),
        ("a6", Self::new(105.0, 148.0)),
        ("letter", Self::new(215.9, 279.4)),
        ("legal", Self::new(215.9, 355.6)),
        ("tabloid", Self::new(279.4, 431.8)),
    ];

    const fn new(width: f64, height: f64) -> Self {
        Self(DVec2::new(width, height))
    }
}

impl FromStr for Paper {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        if let Some((_, paper)) = Self::NAMED.into_iter().find(|(name, _)| *name == text) {
            return Ok(paper);
        }
        let (width, height) = text
            .split_once(['x', '×'])
            .ok_or("give a0 to a6, letter, legal, tabloid, or a size such as 120x80mm")?;
        // One unit at the end serves both sides.
        let unit = height.trim_start_matches(|c: char| !c.is_alphabetic());
        let unit = if width.ends_with(char::is_alphabetic) {
            ""
        } else {
            unit
        };
        let sides = [format!("{width}{unit}").parse::<Length>()?, height.parse()?];
        Ok(Self::new(sides[0].0, sides[1].0))
    }
}

impl fmt::Display for Paper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMED.into_iter().find(|(_, paper)| paper == self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "{}x{}mm", self.0.x, self.0.y),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Auto,
    /// A length on the page, and the length in the world that it stands for.
    Ratio(f64, f64),
}

impl FromStr for Scale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some((drawn, real)) => Ok(Self::Ratio(positive(drawn)?, positive(real)?)),
            None if text == "auto" => Ok(Self::Auto),
            None => Err("give a ratio such as 1:2 (half size) or 5:1, or auto".into()),
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Ratio(drawn, real) => write!(f, "{drawn}:{real}"),
        }
    }
}

choices! {
    pub enum Unit {
        Um = "um",
        Mm = "mm",
        Cm = "cm",
        M = "m",
        In = "in",
        Ft = "ft",
    }
}

impl Unit {
    pub fn mm(self) -> f64 {
        match self {
            Self::Um => 1e-3,
            Self::Mm => 1.0,
            Self::Cm => 10.0,
            Self::M => 1e3,
            Self::In => 25.4,
            Self::Ft => 304.8,
        }
    }
}

choices! {
    pub enum Sheet {
        /// As in Europe: the top view lies below the front view
        FirstAngle = "first-angle",
        /// As in America: the top view lies above the front view
        ThirdAngle = "third-angle",
    }
}
