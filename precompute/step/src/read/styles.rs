//! The colours of surfaces. Exporters are careless with styles, so one that is at fault is ignored.

use rustc_hash::FxHashMap;

use crate::Color;
use crate::exchange::{Entity, Values};

/// From a style assignment to its colour is six entities, and each lists a few others.
const MOST_VISITS: usize = 64;

#[derive(Default)]
pub struct Styles {
    /// By the entity that has the colour: an item, a representation, or what stands for one use of a part.
    colors: FxHashMap<u64, Color>,
}

impl Styles {
    pub fn new(styled_items: &[Entity]) -> Self {
        let mut styles = Self::default();
        let is_overriding = |item: &&Entity| item.names().any(|name| name.contains("OVER_RIDING"));
        let plain = styled_items.iter().filter(|item| !is_overriding(item));
        for &item in plain.chain(styled_items.iter().filter(is_overriding)) {
            styles.add(item);
        }
        styles
    }

    pub fn of(&self, entity: Entity) -> Option<Color> {
        self.colors.get(&entity.id).copied()
    }

    fn add(&mut self, styled: Entity) -> Option<()> {
        const IN_CONTEXT: &str = "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM";
        let mut values = styled.attributes("STYLED_ITEM", 1);
        let (assignments, mut target) = (values.entities().ok()?, values.entity().ok()?);
        if styled.is(IN_CONTEXT) {
            // Only a whole part is coloured by its use, and only by the use that places it directly.
            let path = styled.attributes(IN_CONTEXT, 4).entities().ok()?;
            let is_face = target.name().ends_with("FACE");
            target = *path.first().filter(|_| path.len() == 1 && !is_face)?;
        }
        for assignment in assignments {
            let context = assignment.is("PRESENTATION_STYLE_BY_CONTEXT");
            let context = context.then(|| assignment.values().after(1).entity().ok());
            let context = context
                .flatten()
                .filter(|context| context.is("SHAPE_REPRESENTATION"));
            let color = assignment.values().list().ok().and_then(surface_color);
            self.colors
                .extend(color.map(|color| (context.unwrap_or(target).id, color)));
        }
        Some(())
    }
}

/// The first colour that some styles give to surfaces.
fn surface_color(styles: Values) -> Option<Color> {
    let (mut pending, mut color, mut transparency) = (Vec::from_iter(styles), None, 0.0);
    pending.reverse();
    for _ in 0..MOST_VISITS {
        let Some(value) = pending.pop() else { break };
        let Ok(entity) = value.entity() else {
            pending.extend(value.list().into_iter().flatten());
            continue;
        };
        match entity.name() {
            "SURFACE_STYLE_TRANSPARENT" => transparency = entity.values().number().ok()?,
            "SURFACE_STYLE_USAGE"
            | "SURFACE_SIDE_STYLE"
            | "SURFACE_STYLE_FILL_AREA"
            | "FILL_AREA_STYLE"
            | "FILL_AREA_STYLE_COLOUR"
            | "SURFACE_STYLE_RENDERING"
            | "SURFACE_STYLE_RENDERING_WITH_PROPERTIES" => pending.extend(entity.values()),
            _ => color = color.or_else(|| rgb(entity)),
        }
    }
    let [red, green, blue] = color?;
    Some([red, green, blue, 1.0 - transparency].map(|share| (share * 255.0).round() as u8))
}

fn rgb(entity: Entity) -> Option<[f64; 3]> {
    if entity.is("COLOUR_RGB") {
        let mut values = entity.attributes("COLOUR_RGB", 1);
        return Some([
            values.number().ok()?,
            values.number().ok()?,
            values.number().ok()?,
        ]);
    }
    // In this order, a name's bits are its red, green and blue.
    const NAMES: [&str; 8] = [
        "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
    ];
    let name = entity
        .is("DRAUGHTING_PRE_DEFINED_COLOUR")
        .then(|| entity.attributes("PRE_DEFINED_ITEM", 0).text())?;
    let bits = NAMES
        .iter()
        .position(|known| known.eq_ignore_ascii_case(&name))?;
    Some([0, 1, 2].map(|bit| (bits >> bit & 1) as f64))
}
