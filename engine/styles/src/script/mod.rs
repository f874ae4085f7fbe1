//! The Luau side of a style: its sandbox, and the vocabulary that builds its plan.

mod args;
mod declarations;
mod define;
mod host;
mod labels;
mod layers;
mod mistakes;
mod properties;
mod rules;
mod session;
mod shaders;
mod tone;

use std::cell::{Cell, Ref, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

use drypoint_marks::Drawing;
use drypoint_tone::{Lighting, Sampling};
use drypoint_viewmap::ViewMap;
use glam::DVec3;
use mlua::{Function, Lua, LuaOptions, MultiValue, StdLib, Table, Value};

use self::define::names_in;
use self::session::Session;
use crate::bridge::Bridge;
use crate::context::Context;
use crate::error::{Result, STYLE_CHUNK, at_line, fault, not_among, printable, suggestion};
use crate::limits::Limits;
use crate::pipeline;
use crate::plan::Plan;
use crate::scaled_map::ScaledMap;
use crate::settings::Settings;

/// What Luau leaves in its sandbox and a style must not have. Without `pcall`, nothing can catch
/// the error that enforces a limit.
const WITHHELD: [&str; 9] = [
    "require",
    "loadstring",
    "collectgarbage",
    "gcinfo",
    "getfenv",
    "setfenv",
    "newproxy",
    "pcall",
    "xpcall",
];
/// Lines that `print` writes in one run.
const MOST_PRINTED: u32 = 200;

/// A style's script that has run.
pub(crate) struct Script {
    lua: Lua,
    session: Rc<Session>,
}

impl Script {
    pub fn run(source: &str, folder: Option<PathBuf>, settings: &Settings) -> Result<Self> {
        let libraries = StdLib::TABLE
            | StdLib::STRING
            | StdLib::UTF8
            | StdLib::BIT
            | StdLib::MATH
            | StdLib::BUFFER
            | StdLib::VECTOR;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        let session = Rc::new(Session {
            plan: RefCell::new(Plan::new(settings.lines)),
            sealed: Cell::new(false),
            limits: Rc::new(Limits::start(&lua, settings)?),
            values: settings.values.clone(),
            refused: RefCell::default(),
            folder,
            images: RefCell::default(),
        });
        lua.set_app_data(session.clone());
        install_vocabulary(&lua, settings.seed)?;
        lua.sandbox(true)?;
        mistakes::check(source)?;
        // Bytecode is not checked, so it must never be taken from a stranger.
        lua.load(source)
            .set_mode(mlua::chunk::ChunkMode::Text)
            .set_name(format!("={STYLE_CHUNK}"))
            .exec()?;
        session.sealed.set(true);
        let script = Self { lua, session };
        script.check_layers()?;
        Ok(script)
    }

    pub fn plan(&self) -> Ref<'_, Plan> {
        self.session.plan.borrow()
    }

    fn check_layers(&self) -> Result<()> {
        let plan = self.plan();
        if let Some(layer) = plan.layers.iter().find(|layer| !layer.drawn) {
            let message = format!(
                "the layer '{}' is never drawn; end it with :draw()",
                layer.name
            );
            return fault(message).map_err(|error| at_line(error, layer.line));
        }
        if plan.layers.is_empty() && plan.fills.is_empty() {
            return fault(
                "the style has no layer; the simplest is layer(\"lines\"):select(is.visible):chain():draw()",
            );
        }
        Ok(())
    }

    /// Whether every value in the settings named a parameter and suited it.
    pub fn check_settings(&self) -> std::result::Result<(), String> {
        let plan = self.plan();
        let names: Vec<&str> = plan
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .collect();
        let unknown = self
            .session
            .values
            .iter()
            .find(|(name, _)| !names.contains(&name.as_str()));
        let unknown = unknown.map(|(name, _)| not_among("parameter", name, &names));
        self.session.refused.take().or(unknown).map_or(Ok(()), Err)
    }

    pub fn draw(&self, map: &ViewMap, settings: &Settings) -> Result<Drawing> {
        let plan = self.plan();
        let size = map.view().size;
        self.session.limits.allow_for(map.points().len());
        let scale = settings
            .scale
            .filter(|scale| scale.is_normal() && *scale > 0.0)
            .unwrap_or_else(|| drypoint_lines::unit_of(size));
        let bridge = Bridge::new(&self.lua);
        let lighting = Lighting {
            direction: settings.light.normalize_or(DVec3::Z),
            ..plan.lighting
        };
        let sampling = Sampling {
            pitch: plan.sample_pitch() * scale,
            flat: map.finder().is_flat(),
            cache: settings.tone_cache.clone(),
        };
        let context = Context::new(
            ScaledMap::new(map, scale, lighting, sampling),
            bridge,
            self.session.limits.clone(),
            &plan,
            plan.boil.seed(settings.seed, settings.frame),
        );
        let (regions, layers) = host::serve(&self.lua, &context, || {
            pipeline::run(&plan, settings.cuts_at_parts, &context)
        })?;
        Ok(Drawing {
            size,
            paper: plan.paper,
            canvas: drypoint_marks::Canvas {
                scale,
                ..plan.canvas.clone()
            },
            regions,
            layers,
            part_names: map
                .model()
                .instances
                .iter()
                .map(|instance| instance.name.clone())
                .collect(),
            ..Drawing::default()
        })
    }
}

fn install_vocabulary(lua: &Lua, seed: u64) -> Result<()> {
    let globals = lua.globals();
    lua.set_named_registry_value("pcall", globals.raw_get::<Function>("pcall")?)?;
    for name in WITHHELD {
        globals.raw_set(name, Value::Nil)?;
    }
    let math: Table = globals.raw_get("math")?;
    math.raw_get::<Function>("randomseed")?
        .call::<()>((seed ^ seed >> 31) as u32 >> 1)?;
    math.raw_set("randomseed", Value::Nil)?;
    globals.raw_set("print", print(lua)?)?;
    declarations::install(lua, &globals)?;
    layers::install(lua, &globals)?;
    tone::install(lua, &globals)?;
    rules::install(lua, &globals)?;
    properties::install(lua, &globals)?;
    shaders::install(lua, &globals)?;
    host::install(lua, &globals)?;
    for name in ["its", "is", "by", "math"] {
        make_strict(lua, &globals.raw_get(name)?, name)?;
    }
    make_strict(lua, &globals, "")
}

/// Writes to standard error, since standard output is for results.
fn print(lua: &Lua) -> Result<Function> {
    let printed = Cell::new(0);
    lua.create_function(move |_, values: MultiValue| {
        if printed.get() < MOST_PRINTED {
            printed.set(printed.get() + 1);
            let texts = values
                .iter()
                .take(16)
                .map(|value| value.to_string().map(|text| printable(&text)));
            let line = texts.collect::<Result<Vec<_>>>()?.join("\t");
            std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes()).ok();
        }
        Ok(())
    })
}

/// Makes reading a name that `table` lacks an error that suggests the nearest in the vocabulary.
fn make_strict(lua: &Lua, table: &Table, prefix: &'static str) -> Result<()> {
    let dotted = |prefix: &str, name: &str| {
        if prefix.is_empty() {
            name.to_owned()
        } else {
            format!("{prefix}.{name}")
        }
    };
    let missing = lua.create_function(move |lua, (table, name): (Table, Value)| -> Result<()> {
        let name = name.to_string()?;
        if prefix.is_empty()
            && (WITHHELD.contains(&name.as_str())
                || ["os", "io", "debug", "coroutine"].contains(&name.as_str()))
        {
            return fault(format!("a style cannot use '{name}'"));
        }
        let mut known: Vec<String> = names_in(&table)
            .iter()
            .map(|name| dotted(prefix, name))
            .collect();
        for other in ["by", "is", "its"]
            .into_iter()
            .filter(|other| *other != prefix)
        {
            if let Value::Table(table) = lua.globals().get(other)?
                && !table.raw_get::<Value>(name.as_str())?.is_nil()
            {
                known = vec![dotted(other, &name)];
            }
        }
        fault(format!(
            "nothing is called '{}'{}",
            dotted(prefix, &name),
            suggestion(&name, known)
        ))
    })?;
    table.set_metatable(Some(lua.create_table_from([("__index", missing)])?))
}
