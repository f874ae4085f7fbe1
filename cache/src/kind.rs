use std::fmt;
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};

/// A family of lines.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LineKind {
    Contour,
    Crease,
    Border,
    Intersection,
    Material,
    /// A line that the file holds as a line.
    Wire,
    /// Where a fillet meets its neighbour without a crease.
    Tangent,
    Suggestive,
    Ridge,
    Valley,
    ApparentRidge,
    SuggestiveHighlight,
    PrincipalHighlight,
    Demarcating,
    /// Ruled across a face that a section has cut.
    Hatch,
}

impl LineKind {
    pub const ALL: [Self; 15] = [
        Self::Contour,
        Self::Crease,
        Self::Border,
        Self::Intersection,
        Self::Material,
        Self::Wire,
        Self::Tangent,
        Self::Suggestive,
        Self::Ridge,
        Self::Valley,
        Self::ApparentRidge,
        Self::SuggestiveHighlight,
        Self::PrincipalHighlight,
        Self::Demarcating,
        Self::Hatch,
    ];

    /// As the command line, styles and output files spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Contour => "contour",
            Self::Crease => "crease",
            Self::Border => "border",
            Self::Intersection => "intersection",
            Self::Material => "material",
            Self::Wire => "wire",
            Self::Tangent => "tangent",
            Self::Suggestive => "suggestive",
            Self::Ridge => "ridge",
            Self::Valley => "valley",
            Self::ApparentRidge => "apparent-ridge",
            Self::SuggestiveHighlight => "suggestive-highlight",
            Self::PrincipalHighlight => "principal-highlight",
            Self::Demarcating => "demarcating",
            Self::Hatch => "hatch",
        }
    }
}

impl fmt::Display for LineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for LineKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            format!("no line family is called '{name}'; there are {known}")
        })
    }
}

/// A set of line families: bit `k` stands for the [`LineKind`] numbered `k`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct LineKinds(pub u32);

impl LineKinds {
    /// How many families there is room for.
    pub const MOST: usize = u32::BITS as usize;

    /// The families that need a [`Shape`](crate::Shape).
    pub const CURVATURE: Self = Self::of(&[
        LineKind::Suggestive,
        LineKind::Ridge,
        LineKind::Valley,
        LineKind::ApparentRidge,
        LineKind::SuggestiveHighlight,
        LineKind::PrincipalHighlight,
        LineKind::Demarcating,
    ]);

    /// The families of the `ink` style, in the built-in style and in scripts alike.
    pub const INK: Self = Self::of(&[
        LineKind::Contour,
        LineKind::Crease,
        LineKind::Border,
        LineKind::Intersection,
        LineKind::Material,
        LineKind::Wire,
        LineKind::Tangent,
        LineKind::Suggestive,
        LineKind::Ridge,
        LineKind::Valley,
        LineKind::Hatch,
    ]);

    pub const fn of(kinds: &[LineKind]) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    #[inline]
    pub fn contains(self, kind: LineKind) -> bool {
        self.intersects(kind.into())
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = LineKind> {
        LineKind::ALL
            .into_iter()
            .filter(move |&kind| self.contains(kind))
    }
}

impl From<LineKind> for LineKinds {
    fn from(kind: LineKind) -> Self {
        Self::of(&[kind])
    }
}

impl std::ops::BitOr for LineKinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<LineKind> for LineKinds {
    fn from_iter<I: IntoIterator<Item = LineKind>>(kinds: I) -> Self {
        kinds
            .into_iter()
            .fold(Self::default(), |set, kind| set | kind.into())
    }
}
