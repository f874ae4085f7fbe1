//! Calls a style's own functions. `bridge.luau` is the other half.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec4};
use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Buffer, FromLuaMulti, Function, IntoLuaMulti, Lua, RegistryKey, Table, Vector};

use crate::curve::Curve;
use crate::error::{BRIDGE_CHUNK, Result, fault};
use crate::point::Point;

/// The registry's name for the table of functions that `bridge.luau` calls.
pub(crate) const HOST: &str = "host";
/// A function may ask for a rule that calls another function, but not without end.
const DEEPEST: u32 = 4;

/// A point as the two sides exchange it.
type Packed = [f32; 9];

static BYTECODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let compiled = Compiler::new()
        .set_optimization_level(2)
        .compile(include_str!("bridge.luau"));
    compiled.expect("the bridge compiles")
});

/// One of a style's own functions. Any thread may hold it, but only a [`Bridge`] can call it.
#[derive(Clone)]
pub(crate) struct Callback(Arc<RegistryKey>);

impl Callback {
    pub fn new(function: &Function) -> Result<Self> {
        let lua = function.weak_lua().upgrade();
        Ok(Self(lua.create_registry_value(function)?.into()))
    }
}

pub(crate) struct Bridge {
    lua: Lua,
    /// Loaded when a function is first called, so that a style of built-ins never pays for it.
    functions: OnceCell<Table>,
    /// The curves that Luau may ask about, each with its handle, in rising order.
    lent: RefCell<Vec<(u64, Rc<Curve>)>>,
    next_handle: Cell<u64>,
    depth: Cell<u32>,
}

impl Bridge {
    pub fn new(lua: &Lua) -> Self {
        Self {
            lua: lua.clone(),
            functions: OnceCell::new(),
            lent: RefCell::default(),
            next_handle: Cell::new(0),
            depth: Cell::new(0),
        }
    }

    fn functions(&self) -> Result<&Table> {
        if let Some(functions) = self.functions.get() {
            return Ok(functions);
        }
        let [host, its, is] =
            [HOST, "its", "is"].map(|name| self.lua.named_registry_value::<Table>(name));
        let chunk = self
            .lua
            .load(&BYTECODE[..])
            .set_mode(ChunkMode::Binary)
            .set_name(format!("={BRIDGE_CHUNK}"));
        // Not the style's own globals, which it may have changed.
        let functions = chunk
            .set_environment(self.lua.named_registry_value("globals")?)
            .call((
                host?,
                its?,
                is?,
                self.lua.named_registry_value::<Function>("pcall")?,
            ))?;
        Ok(self.functions.get_or_init(|| functions))
    }

    /// Lends `curves` for one call of the bridge's function `name`, which gets the first's handle.
    fn call<R: FromLuaMulti>(
        &self,
        name: &str,
        function: &Callback,
        curves: impl IntoIterator<Item = Curve>,
        rest: impl IntoLuaMulti,
    ) -> Result<R> {
        if self.depth.get() == DEEPEST {
            return fault("functions and the rules that they get are nested too deeply");
        }
        let (first, before) = (self.next_handle.get(), self.lent.borrow().len());
        self.lent
            .borrow_mut()
            .extend((first..).zip(curves.into_iter().map(Rc::new)));
        self.next_handle
            .set(first + (self.lent.borrow().len() - before) as u64);
        self.depth.set(self.depth.get() + 1);
        let result = self
            .functions()?
            .raw_get::<Function>(name)?
            .call((&*function.0, first, rest));
        self.depth.set(self.depth.get() - 1);
        self.lent.borrow_mut().truncate(before);
        result
    }

    pub fn curve(&self, handle: u64) -> Result<Rc<Curve>> {
        let lent = self.lent.borrow();
        match lent.binary_search_by_key(&handle, |loan| loan.0) {
            Ok(index) => Ok(lent[index].1.clone()),
            Err(_) => {
                fault("a curve or a point can be used only inside the call that was given it")
            }
        }
    }

    pub fn over(&self, rule: &Callback, curve: Curve) -> Result<f64> {
        self.call("over", rule, [curve], ())
    }

    pub fn at_points(&self, rule: &Callback, curve: &Curve) -> Result<Vec<f64>> {
        let values: Buffer = self.call("at_points", rule, [curve.clone()], ())?;
        Ok(bytemuck::pod_collect_to_vec(&values.to_vec()))
    }

    pub fn colors(&self, paint: &Callback, curve: &Curve) -> Result<Vec<Vec4>> {
        let points = unpack(&self.call("colors", paint, [curve.clone()], ())?, curve)?;
        Ok(points.into_iter().map(|point| point.color).collect())
    }

    pub fn shade(&self, shader: &Callback, curve: &Curve) -> Result<Vec<Point>> {
        match self.call::<Option<Buffer>>("shade", shader, [curve.clone()], ())? {
            Some(points) => unpack(&points, curve),
            None => Ok(curve.points.clone()),
        }
    }

    /// The indices of `curves`, sorted.
    pub fn order(&self, goes_before: &Callback, curves: Vec<Curve>) -> Result<Vec<usize>> {
        let count = curves.len();
        self.call("order", goes_before, curves, count)
    }

    /// `curves` are the edge that arrives and then the candidates, each of which has one of the
    /// `joints`: its turn in degrees, and whether it meets the first in space.
    pub fn choose(
        &self,
        rule: &Callback,
        curves: Vec<Curve>,
        joints: Vec<(f64, bool)>,
    ) -> Result<Option<usize>> {
        let (turns, meets): (Vec<_>, Vec<_>) = joints.into_iter().unzip();
        self.call("choose", rule, curves, (turns, meets))
    }
}

pub(crate) fn pack(curve: &Curve) -> Vec<Packed> {
    let arc = curve.arc();
    let length = arc[arc.len() - 1].max(1e-12);
    let packed = |(point, s): (&Point, f32)| {
        let Point {
            position,
            thickness,
            color,
            ..
        } = *point;
        [
            position.x,
            position.y,
            thickness.x,
            thickness.y,
            color.x,
            color.y,
            color.z,
            color.w,
            s / length,
        ]
    };
    curve.points.iter().zip(arc).map(packed).collect()
}

/// The colour of all of a curve's points, if they have but one.
pub(crate) fn one_color(curve: &Curve) -> Option<Vector> {
    let rgb = curve.points[0].color.truncate();
    curve
        .points
        .iter()
        .all(|point| point.color.truncate() == rgb)
        .then(|| Vector::new(rgb.x, rgb.y, rgb.z))
}

fn unpack(buffer: &Buffer, curve: &Curve) -> Result<Vec<Point>> {
    let bytes = buffer.to_vec();
    let mut points = Vec::with_capacity(bytes.len() / size_of::<Packed>());
    for packed in bytes
        .chunks_exact(size_of::<Packed>())
        .map(bytemuck::pod_read_unaligned::<Packed>)
    {
        let index = packed[8].to_bits().cast_signed();
        let Some(origin) = curve
            .points
            .get((index.unsigned_abs() as usize).wrapping_sub(1))
        else {
            return fault(
                "a point was set to nil or its index was changed; remove points with table.remove",
            );
        };
        let rgb = if index < 0 {
            curve.points[0].color
        } else {
            Vec4::from_slice(&packed[4..])
        };
        points.push(Point {
            position: Vec2::from_slice(&packed),
            thickness: Vec2::from_slice(&packed[2..]),
            color: rgb.with_w(packed[7]),
            site: origin.site,
        });
    }
    Ok(points)
}
