//! The names, arguments and defaults of the built-in shaders.

use drypoint_marks::{Cap, Mark, Medium, PenChoice, Texture};
use mlua::{Lua, Table, UserData};

use super::args::{Args, LENGTHS};
use super::declarations::png_beside;
use super::define::{Builtin, invoke};
use crate::error::{Result, not_among};
use crate::field::Field;
use crate::shaders::displace::Pivot;
use crate::shaders::{Shader, attributes, displace, ends, figures, fit, hatch, smooth};
use crate::texture::{GENERATED, generated};

impl UserData for Shader {}

pub(super) fn install(lua: &Lua, globals: &Table) -> Result<()> {
    for &(name, builtin) in SHADERS {
        let with_requirements = move |args: &mut Args| {
            let mut shader = builtin(args)?;
            shader.requires = args.requires;
            Ok(shader)
        };
        globals.raw_set(
            name,
            lua.create_function(move |lua, values| invoke(lua, name, values, with_requirements))?,
        )?;
    }
    Ok(())
}

const SHADERS: &[(&str, Builtin<Shader>)] = &[
    ("thickness", |args| {
        let first = args.need("the thickness")?;
        Ok(match args.maybe("the thickness on the right")? {
            Some(right) => attributes::sided_thickness(first, right),
            None => attributes::thickness(first),
        })
    }),
    ("thicken", |args| {
        Ok(attributes::thicken(args.need("the factor")?))
    }),
    ("calligraphic", |args| {
        let (thin, thick) = (
            args.field_or("the thin width", 1.0)?,
            args.field_or("the thick width", 8.0)?,
        );
        attributes::calligraphic(
            thin,
            thick,
            args.number("the nib's angle", 45.0, -360.0..=360.0)?,
        )
    }),
    ("taper", |args| {
        let [start, end] = args.both_ends(30.0)?;
        attributes::taper(
            start,
            end,
            args.number("the share left at the tip", 0.1, 0.0..=1.0)?,
        )
    }),
    ("color", |args| {
        Ok(attributes::color(args.need("the colour")?))
    }),
    ("alpha", |args| {
        Ok(attributes::alpha(args.need("the alpha")?))
    }),
    ("fade", |args| {
        Ok(attributes::fade(args.need("the factor")?))
    }),
    ("resample", |args| {
        let step = args.number("the spacing", 2.5, LENGTHS)?;
        Ok(Shader::new(move |curve, context| {
            curve.step = step;
            curve.resample(step, &context.limits).map(drop)
        }))
    }),
    ("reverse", |_| {
        Ok(Shader::new(|curve, _| {
            curve.points.reverse();
            for point in &mut curve.points {
                point.thickness = glam::Vec2::new(point.thickness.y, point.thickness.x);
            }
            Ok(())
        }))
    }),
    ("wobble", |args| {
        let (amount, wavelength) = (
            args.field_or("the amount", 1.5)?,
            args.number("the wavelength", 80.0, LENGTHS)?,
        );
        Ok(displace::wobble(
            amount,
            wavelength,
            args.number("the number of octaves", 1.0, 1.0..=8.0)? as u32,
        ))
    }),
    ("wave", |args| {
        Ok(displace::wave(
            args.field_or("the amount", 3.0)?,
            args.number("the wavelength", 24.0, LENGTHS)?,
        ))
    }),
    ("offset", |args| {
        Ok(displace::offset(args.need("the distance")?))
    }),
    ("shift", |args| {
        Ok(displace::shift(args.need("x")?, args.need("y")?))
    }),
    ("transform", transform),
    ("smooth", |args| {
        Ok(smooth::smooth(
            args.number("the radius", 3.0, 0.0..=1e3)?,
            args.number("the corner angle", 180.0, 0.0..=180.0)?,
        ))
    }),
    ("diffuse", |args| {
        Ok(smooth::diffuse(
            args.number("the number of rounds", 60.0, 0.0..=1e5)? as u32,
            args.number("the edge radius", 4.0, 0.0..=1e5)?,
        ))
    }),
    ("bezier", |args| {
        Ok(fit::bezier(args.number("the tolerance", 4.0, LENGTHS)?))
    }),
    ("polygonalize", |args| {
        Ok(fit::polygonalize(args.number(
            "the tolerance",
            8.0,
            LENGTHS,
        )?))
    }),
    ("simplify", |args| {
        Ok(fit::simplify(args.number("the tolerance", 1.0, LENGTHS)?))
    }),
    ("guide", |args| {
        Ok(figures::guide(args.number(
            "the offset",
            1.0,
            -10.0..=10.0,
        )?))
    }),
    ("circle", |args| round_figure(args, true)),
    ("ellipse", |args| round_figure(args, false)),
    ("square", |args| {
        Ok(figures::square(args.number(
            "the overshoot",
            12.0,
            0.0..=1e5,
        )?))
    }),
    ("stretch", |args| Ok(ends::stretch(args.both_ends(10.0)?))),
    ("trim", |args| {
        let [start, end] = args
            .both_ends(4.0)?
            .map(|length| length.map(|length| -length));
        Ok(ends::stretch([start?, end?]))
    }),
    ("halo", |args| {
        Ok(ends::halo(args.number("the gap", 8.0, 0.05..=200.0)?))
    }),
    ("hatch", |args| {
        let (length, spacing) = (
            args.field_or("the length", 24.0)?,
            args.number("the spacing", 6.0, 0.5..=1e5)?,
        );
        Ok(hatch::hatch(
            length,
            spacing,
            args.angle_if_any("the angle")?,
        ))
    }),
    ("dashes", |args| {
        let lengths: Vec<f64> = args.rest("a length", 1)?;
        let pattern = lengths
            .iter()
            .cycle()
            .take(lengths.len() * (1 + lengths.len() % 2));
        Ok(ends::dashes(
            pattern
                .map(|&length| args.within("a length", length, &LENGTHS))
                .collect::<Result<_>>()?,
        ))
    }),
    ("stitches", |args| {
        let dash = args.number("the length", 9.0, LENGTHS)?;
        Ok(ends::stitches(dash, args.number("the gap", dash, LENGTHS)?))
    }),
    ("cap", |args| {
        let cap = args.choice(
            "cap",
            &[
                ("round", Cap::Round),
                ("butt", Cap::Butt),
                ("square", Cap::Square),
            ],
        )?;
        Ok(marking(move |mark| mark.cap = cap))
    }),
    ("medium", |args| {
        let medium = args.choice(
            "medium",
            &[
                ("thick", Medium::Thick),
                ("wet", Medium::Wet),
                ("dry", Medium::Dry),
            ],
        )?;
        Ok(marking(move |mark| mark.medium = medium))
    }),
    ("grain", |args| {
        let grain = args.number("the amount", 0.6, 0.0..=1.0)?;
        Ok(marking(move |mark| mark.grain = grain))
    }),
    ("pen", |args| {
        let number: Field = args.need("the pen's number")?;
        Ok(Shader::new(move |curve, context| {
            curve.mark.pen = match number.amount(curve, context)?.round() as u8 {
                0 => PenChoice::None,
                number => PenChoice::Number(number),
            };
            Ok(())
        }))
    }),
    ("texture", texture),
    ("when", |args| {
        Shader::when(args.need("the rule")?, args.rest("each later argument", 1)?)
    }),
];

fn marking(change: impl Fn(&mut Mark) + Send + Sync + 'static) -> Shader {
    Shader::new(move |curve, _| {
        change(&mut curve.mark);
        Ok(())
    })
}

fn round_figure(args: &mut Args, is_circle: bool) -> Result<Shader> {
    let turns = args.number("the number of turns", 1.0, 0.05..=32.0)?;
    Ok(figures::ellipse(
        is_circle,
        turns,
        args.number("how far it strays", 0.0, 0.0..=1e5)?,
    ))
}

fn transform(args: &mut Args) -> Result<Shader> {
    args.unpack_options(&["scale", "scale_y", "rotate", "pivot"])?;
    let scale = args.field_or("scale", 1.0)?;
    let scale_y: Field = args.maybe("scale_y")?.unwrap_or_else(|| scale.clone());
    let degrees = args.field_or("rotate", 0.0)?;
    let pivot = args
        .maybe::<String>("pivot")?
        .unwrap_or_else(|| "centre".into());
    let pivots = [
        ("centre", Pivot::Centre),
        ("start", Pivot::Start),
        ("end", Pivot::End),
        ("page", Pivot::Page),
    ];
    Ok(displace::transform(
        [scale, scale_y],
        degrees,
        args.choose("pivot", &pivot, &pivots)?,
    ))
}

fn texture(args: &mut Args) -> Result<Shader> {
    let name: String = args.need("the texture's name")?;
    let (image, usual_period) = match GENERATED.iter().position(|(known, ..)| *known == name) {
        Some(index) => (generated(index), GENERATED[index].2),
        None if name.contains('.') => (png_beside(args, &name, true)?, None),
        None => {
            return args.fault(not_among(
                "generated texture",
                &name,
                &GENERATED.map(|(name, ..)| name),
            ));
        }
    };
    let period = args
        .maybe("the period")?
        .map(|period| args.within("the period", period, &LENGTHS))
        .transpose()?;
    let texture = Texture {
        image,
        period: period.or(usual_period),
        phase: 0.0,
    };
    Ok(marking(move |mark| mark.texture = Some(texture.clone())))
}
