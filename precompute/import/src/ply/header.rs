//! A PLY's header: its elements, and what each of their properties means to us.

use crate::error::{Fault, Parsed, quoted};
use crate::limits;
use crate::text::Cursor;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Ascii,
    Little,
    Big,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Scalar {
    fn named(word: &[u8]) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_slice() {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" | b"uint64" => Self::I64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return None,
        })
    }

    fn read(cursor: &mut Cursor) -> Parsed<Self> {
        let mut start = *cursor;
        Self::named(cursor.word()).ok_or_else(|| start.expected("a type such as `float` or `int`"))
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    /// The value of a colour channel at its brightest.
    pub fn full(self) -> f64 {
        match self {
            Self::F32 | Self::F64 => 1.0,
            Self::U16 => 65535.0,
            _ => 255.0,
        }
    }
}

/// Where a row's values are put while it is read: three for a position (or two for an edge's ends),
/// three for a normal, four for a colour, and one for everything else.
pub const POSITION: usize = 0;
pub const NORMAL: usize = 3;
pub const COLOR: usize = 6;
pub const UNUSED: usize = 10;

#[derive(Clone, Copy)]
pub enum Property {
    Value {
        of: Scalar,
        slot: usize,
    },
    List {
        count: Scalar,
        of: Scalar,
        is_corners: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Vertex,
    Face,
    Strips,
    Edge,
    Other,
}

pub struct Element {
    pub kind: Kind,
    /// Quoted, for messages.
    pub name: String,
    /// The byte at which it is declared.
    pub at: usize,
    pub rows: usize,
    pub properties: Vec<Property>,
    /// The type of each slot that a property fills.
    pub slots: [Option<Scalar>; UNUSED + 1],
}

impl Element {
    pub fn has_three(&self, first: usize) -> bool {
        self.slots[first..first + 3].iter().all(Option::is_some)
    }

    /// Whether a row holds just a position or just corners, as in most scans.
    pub fn is_plain(&self) -> bool {
        let slots = self.properties.iter().map(|property| match *property {
            Property::Value { slot, .. } => slot,
            Property::List { .. } => UNUSED,
        });
        match self.kind {
            Kind::Vertex => slots.eq(POSITION..POSITION + 3),
            _ => slots.count() == 1,
        }
    }

    fn read(cursor: &mut Cursor) -> Parsed<Self> {
        let name = cursor.word();
        Ok(Self {
            kind: match name.to_ascii_lowercase().as_slice() {
                b"vertex" => Kind::Vertex,
                b"face" => Kind::Face,
                b"tristrips" => Kind::Strips,
                b"edge" => Kind::Edge,
                _ => Kind::Other,
            },
            name: quoted(name),
            at: cursor.at,
            rows: cursor.count()?,
            properties: Vec::new(),
            slots: Default::default(),
        })
    }

    fn read_property(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        if { *cursor }.word().eq_ignore_ascii_case(b"list") {
            cursor.word();
            let (count, of) = (Scalar::read(cursor)?, Scalar::read(cursor)?);
            let is_corners = matches!(self.kind, Kind::Face | Kind::Strips)
                && cursor
                    .word()
                    .to_ascii_lowercase()
                    .starts_with(b"vertex_ind");
            self.properties.push(Property::List {
                count,
                of,
                is_corners,
            });
            return Ok(());
        }
        let of = Scalar::read(cursor)?;
        let name = cursor.word().to_ascii_lowercase();
        let slot = match name.strip_prefix(b"diffuse_").unwrap_or(&name) {
            b"x" | b"vertex1" => POSITION,
            b"y" | b"vertex2" => POSITION + 1,
            b"z" => POSITION + 2,
            b"nx" | b"normal_x" => NORMAL,
            b"ny" | b"normal_y" => NORMAL + 1,
            b"nz" | b"normal_z" => NORMAL + 2,
            b"red" | b"r" => COLOR,
            b"green" | b"g" => COLOR + 1,
            b"blue" | b"b" => COLOR + 2,
            b"alpha" | b"a" => COLOR + 3,
            _ => UNUSED,
        };
        self.slots[slot] = Some(of);
        self.properties.push(Property::Value { of, slot });
        Ok(())
    }

    /// What the element needs and does not declare.
    fn lack(&self) -> Option<&'static str> {
        let is_corners = |p: &Property| {
            matches!(
                p,
                Property::List {
                    is_corners: true,
                    ..
                }
            )
        };
        match self.kind {
            Kind::Vertex if !self.has_three(POSITION) => Some("the properties x, y and z"),
            Kind::Face | Kind::Strips if !self.properties.iter().any(is_corners) => {
                Some("the list `vertex_indices`")
            }
            _ => None,
        }
    }
}

pub struct Header {
    pub encoding: Encoding,
    /// Those that hold anything.
    pub elements: Vec<Element>,
    pub vertices: usize,
}

impl Header {
    /// Leaves the cursor at the end of the header's last line.
    pub fn read(cursor: &mut Cursor) -> Parsed<Self> {
        cursor.next_record();
        if !{ *cursor }.word().eq_ignore_ascii_case(b"ply") {
            return Err(cursor.expected("the keyword `ply`"));
        }
        let (mut encoding, mut elements) = (None, Vec::<Element>::new());
        loop {
            cursor.skip_line();
            if !cursor.next_record() || cursor.peek().is_ascii_digit() {
                return Err(cursor.expected("`end_header`"));
            }
            match cursor.word().to_ascii_lowercase().as_slice() {
                b"format" => encoding = Some(read_encoding(cursor)?),
                b"element" => elements.push(Element::read(cursor)?),
                b"property" => match elements.last_mut() {
                    Some(element) => element.read_property(cursor)?,
                    None => return Err(cursor.fault("a property comes before any element")),
                },
                b"end_header" => break,
                _ => {}
            }
        }
        cursor.skip_line();
        let encoding = encoding.ok_or_else(|| cursor.fault("the header has no `format` line"))?;
        elements.retain(|element| element.rows > 0);
        let mut vertices = None;
        for element in &elements {
            let fault = |cause: String| Err(Fault::at(element.at, cause));
            if let Some(lack) = element.lack() {
                return fault(format!("element {} lacks {lack}", element.name));
            }
            if element.kind == Kind::Vertex && vertices.replace(element.rows).is_some() {
                return fault("the vertices are declared twice".to_owned());
            }
        }
        elements.retain(|element| !element.properties.is_empty());
        let vertices = vertices.unwrap_or(0);
        let header = Self {
            encoding,
            elements,
            vertices,
        };
        header.check_counts(cursor.rest().len())?;
        Ok(header)
    }

    /// Refuses counts that the body has no room for, and points with nothing between them.
    fn check_counts(&self, body: usize) -> Parsed<()> {
        let least = |property: &Property| match (self.encoding, *property) {
            (Encoding::Ascii, _) => 2,
            (_, Property::Value { of, .. } | Property::List { count: of, .. }) => of.size(),
        };
        let mut left = body;
        for Element {
            name,
            at,
            rows,
            properties,
            ..
        } in &self.elements
        {
            let needed = rows.saturating_mul(properties.iter().map(least).sum());
            left = left.checked_sub(needed).ok_or_else(|| {
                let cause = format!(
                    "{rows} of element {name} are declared, more than the file's {body} bytes of data can hold: it is cut short, or has a wrong count"
                );
                Fault::at(*at, cause)
            })?;
        }
        let is_drawn = |element: &Element| !matches!(element.kind, Kind::Vertex | Kind::Other);
        if self.vertices > 0 && !self.elements.iter().any(is_drawn) {
            return Err(Fault::point_cloud(self.vertices));
        }
        limits::VERTICES.check(self.vertices as u64)
    }
}

fn read_encoding(cursor: &mut Cursor) -> Parsed<Encoding> {
    match { *cursor }.word().to_ascii_lowercase().as_slice() {
        b"ascii" => Ok(Encoding::Ascii),
        b"binary_little_endian" => Ok(Encoding::Little),
        b"binary_big_endian" => Ok(Encoding::Big),
        _ => Err(cursor.expected("`ascii`, `binary_little_endian` or `binary_big_endian`")),
    }
}
