//! The tables of a shape, in version 1 of the format that `BinTools::Write` gives.

use glam::{DAffine3, DMat3, DVec3};

use super::geometry::{StoredCurve, StoredSurface};
use super::input::{Input, damaged, entry};
use crate::error::Result;
use crate::geometry::Range;

const SIGNATURE: &str = "Open CASCADE Topology V1";
/// No location is repeated more often than this. It bounds the work.
const MOST_POWER: u32 = 1 << 10;
/// The bytes of an index and of a real number, and the flags that end every shape.
const INDEX: usize = 4;
const REAL: usize = 8;
const FLAGS: usize = 7;

/// Indices into the other tables count from 1. Location 0 moves nothing.
pub struct Tables {
    locations: Vec<DAffine3>,
    pub flat_curves: Vec<StoredCurve>,
    pub curves: Vec<StoredCurve>,
    pub surfaces: Vec<StoredSurface>,
    pub meshes: Vec<Triangles>,
    /// Each comes after all that it holds.
    pub shapes: Vec<Shape>,
}

pub struct Triangles {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

pub struct Shape {
    pub kind: Kind,
    children: Vec<Use>,
}

pub enum Kind {
    Compound,
    Solid,
    Shell,
    /// With its surface's index and location, or with its mesh's index if it has no surface.
    Face([usize; 2], Option<usize>),
    Wire,
    /// An edge at a pole has no path.
    Edge(Option<Path>),
    Vertex(DVec3),
}

pub struct Path {
    pub curve: usize,
    /// If there is one, the curve lies in its parameters.
    pub surface: Option<usize>,
    pub location: usize,
    pub range: Range,
}

/// One use of a shape.
#[derive(Clone, Copy)]
pub struct Use {
    /// Index into [`Tables::shapes`], from 0.
    pub shape: usize,
    pub place: DAffine3,
    pub is_forward: bool,
    /// Whether it is of the boundary of what holds it, and does not only lie inside or outside.
    pub bounds: bool,
}

impl Tables {
    /// Also gives the whole shape.
    pub fn read(bytes: &[u8]) -> Result<(Self, Use)> {
        let input = &mut Input(bytes);
        if !input.line()?.starts_with(SIGNATURE) {
            return Err(damaged("it is not in version 1 of the binary format"));
        }
        let mut locations = Vec::new();
        input.table("Locations", |input| {
            location(input, &locations).map(|own| locations.push(own))
        })?;
        let flat_curves = input.table("Curve2ds", |input| StoredCurve::read(input, false, 0))?;
        let curves = input.table("Curves", |input| StoredCurve::read(input, true, 0))?;
        for name in ["Polygon3D", "PolygonOnTriangulations"] {
            input.table::<()>(name, |_| Err(damaged("it was written with its meshes")))?;
        }
        let mut tables = Self {
            locations,
            flat_curves,
            curves,
            surfaces: input.table("Surfaces", |input| StoredSurface::read(input, 0))?,
            meshes: input.table("Triangulations", triangles)?,
            shapes: Vec::new(),
        };
        // Uses count shapes back from the last, which is not known until the heading is read.
        let mut stored = input.table("TShapes", |input| {
            let kind = kind(input)?;
            input.skip(FLAGS)?;
            let uses = std::iter::from_fn(|| stored_use(input).transpose());
            Ok((kind, uses.collect::<Result<Vec<_>>>()?))
        })?;
        let whole = stored_use(input)?.ok_or_else(|| damaged("it holds nothing"))?;
        let count = stored.len();
        for (kind, uses) in stored.drain(..) {
            let children = uses.into_iter().map(|own| tables.resolve(own, count));
            let children = children.collect::<Result<_>>()?;
            tables.shapes.push(Shape { kind, children });
        }
        let whole = tables.resolve(whole, count)?;
        Ok((tables, whole))
    }

    pub fn location(&self, number: usize) -> Result<DAffine3> {
        match number {
            0 => Ok(DAffine3::IDENTITY),
            _ => entry(&self.locations, number).copied(),
        }
    }

    /// Only a shape that has been added already can be used, so none holds itself.
    fn resolve(&self, (sense, from_last, location): StoredUse, count: usize) -> Result<Use> {
        let shape = count.wrapping_sub(from_last);
        entry(&self.shapes, shape.wrapping_add(1))?;
        Ok(Use {
            shape,
            place: self.location(location)?,
            is_forward: sense != 1,
            bounds: sense < 2,
        })
    }

    pub fn kind(&self, own: &Use) -> &Kind {
        &self.shapes[own.shape].kind
    }

    /// What a use holds, placed and turned by it.
    pub fn children(&self, parent: Use) -> impl DoubleEndedIterator<Item = Use> {
        let children = self.shapes[parent.shape].children.iter();
        children.map(move |child| Use {
            place: parent.place * child.place,
            is_forward: parent.is_forward == child.is_forward,
            ..*child
        })
    }
}

/// Its orientation, its shape and its location.
type StoredUse = (u8, usize, usize);

/// `None` at the end of a list.
fn stored_use(input: &mut Input) -> Result<Option<StoredUse>> {
    match input.byte()? {
        b'*' => Ok(None),
        sense => Ok(Some((sense, input.number()?, input.number()?))),
    }
}

/// A matrix, or a product of powers of `earlier` ones.
fn location(input: &mut Input, earlier: &[DAffine3]) -> Result<DAffine3> {
    if input.byte()? == 1 {
        let rows = input.list(3, |input| Ok((input.vector(true)?, input.real()?)))?;
        let matrix = DMat3::from_cols(rows[0].0, rows[1].0, rows[2].0).transpose();
        let translation = DVec3::new(rows[0].1, rows[1].1, rows[2].1);
        return Ok(DAffine3::from_mat3_translation(matrix, translation));
    }
    let mut product = DAffine3::IDENTITY;
    while let number @ 1.. = input.number()? {
        let (factor, power) = (*entry(earlier, number)?, input.integer()?);
        if power.unsigned_abs() > MOST_POWER {
            return Err(damaged("a location is repeated too often"));
        }
        let factor = if power < 0 { factor.inverse() } else { factor };
        (0..power.unsigned_abs()).for_each(|_| product = factor * product);
    }
    Ok(product)
}

fn triangles(input: &mut Input) -> Result<Triangles> {
    let (vertices, count, has_parameters) = (input.number()?, input.number()?, input.flag()?);
    input.skip(REAL)?;
    let positions = input.list(vertices, |input| input.vector(true))?;
    input.skip(usize::from(has_parameters) * vertices * 2 * REAL)?;
    let corner = |input: &mut Input| {
        let number = input.number()?;
        entry(&positions, number).map(|_| number as u32 - 1)
    };
    let triangles = input.list(count, |input| {
        Ok([corner(input)?, corner(input)?, corner(input)?])
    })?;
    Ok(Triangles {
        positions,
        triangles,
    })
}

/// Every vertex, edge and face begins with its tolerance, which is passed over.
fn kind(input: &mut Input) -> Result<Kind> {
    Ok(match input.byte()? {
        0 | 1 => Kind::Compound,
        2 => Kind::Solid,
        3 => Kind::Shell,
        4 => {
            input.skip(1 + REAL)?;
            let surface = [input.number()?, input.number()?];
            let mesh = (input.byte()? == 2).then(|| input.number()).transpose()?;
            Kind::Face(surface, mesh.filter(|_| surface[0] == 0))
        }
        5 => Kind::Wire,
        6 => Kind::Edge(path(input)?),
        7 => {
            input.skip(REAL)?;
            let position = input.vector(true)?;
            // Then come its parameters on curves and on surfaces.
            loop {
                match input.byte()? {
                    0 => break Kind::Vertex(position),
                    1 => input.skip(REAL + 2 * INDEX)?,
                    2 => input.skip(REAL + 3 * INDEX)?,
                    _ => input.skip(2 * REAL + 2 * INDEX)?,
                }
            }
        }
        _ => return Err(damaged("it holds a shape of no known kind")),
    })
}

/// An edge's curve in space if it has one, and else its first on a surface.
fn path(input: &mut Input) -> Result<Option<Path>> {
    input.skip(REAL + 2)?;
    let (is_at_pole, mut best) = (input.flag()?, None::<Path>);
    loop {
        let form = input.byte()?;
        let (curve, surface) = match form {
            0 => return Ok(best.filter(|_| !is_at_pole)),
            1 => (input.number()?, None),
            2 | 3 => {
                let curve = input.number()?;
                // A seam has a second curve, and its continuity.
                input.skip(usize::from(form == 3) * (INDEX + 1))?;
                (curve, Some(input.number()?))
            }
            4 => {
                input.skip(1 + 4 * INDEX)?;
                continue;
            }
            _ => return Err(damaged("it was written with its meshes")),
        };
        let path = Path {
            curve,
            surface,
            location: input.number()?,
            range: input.pair()?,
        };
        if best.is_none() || surface.is_none() {
            best = Some(path);
        }
    }
}
