//! Which options go together. An option that is given has an effect, or is refused with the reason.

use super::{DrawingOptions, Explode, OptionGroup};
use crate::{Error, Result, StyleInfo};

/// Each option, and those that contradict it.
const CONFLICTS: &[(&str, &[&str])] = &[
    ("transparent", &["background"]),
    ("ortho", &["fov"]),
    ("time", &["fps"]),
    ("view", &["eye"]),
    ("camera", &["eye", "target", "view"]),
    ("random_views", &["eye", "view", "camera", "turntable"]),
    (
        "cameras",
        &["eye", "view", "camera", "turntable", "random_views"],
    ),
    ("size", &["page", "landscape", "margin", "scale"]),
    ("scale", &["fov", "ortho"]),
    ("scale_bar", &["fov"]),
    ("dimensions", &["fov"]),
    ("centre_lines", &["fov"]),
    ("sheet", &["fov", "ortho", "target", "turntable"]),
];

/// Each option that only adjusts others, and those of which it needs one.
const NEEDS: &[(&str, &[&str])] = &[
    ("focus_radius", &["focus"]),
    ("explode_along", &["explode"]),
    ("hatch", &["section", "section_view"]),
    ("uncut", &["section", "section_view"]),
    ("accent", &["highlight"]),
    ("margin", &["page", "landscape", "scale", "plot"]),
    ("units", &["scale", "scale_bar", "dimensions"]),
    ("dimensions", &["view", "ortho", "scale"]),
    ("centre_lines", &["view", "ortho", "scale"]),
    (
        "text_size",
        &[
            "title",
            "caption",
            "footer",
            "view_labels",
            "note",
            "title_block",
            "centre_lines",
            "dimensions",
            "balloons",
            "parts_list",
            "section_view",
            "detail_view",
            "per_view",
        ],
    ),
    ("sheet", &["view"]),
    ("section_view", &["sheet"]),
    ("detail_view", &["sheet"]),
    ("per_view", &["sheet"]),
];

/// Each option that leaves others with nothing to do, those others, and why.
const OVERRULES: &[(&str, &[&str], &str)] = &[
    (
        "plot",
        &[
            "fill",
            "background",
            "transparent",
            "show",
            "outline",
            "taper",
            "thinning",
        ],
        "a plotter draws lines of one width on whatever paper it is given",
    ),
    ("sheet", &["show"], "a sheet has several cameras"),
    (
        "no_eliminate",
        &["detail", "spacing", "least_length", "taper"],
        "every line is then kept whole",
    ),
];

/// The options that steer selection.
const OF_SELECTION: &[&str] = &[
    "detail",
    "smoothing",
    "spacing",
    "least_length",
    "emphasis",
    "painted",
    "no_eliminate",
    "weight",
    "part_weight",
    "focus",
    "focus_radius",
];
/// Those that shape the widths that selection gives.
const OF_INK_WIDTHS: &[&str] = &["outline", "taper", "thinning"];

fn flag(id: &str) -> String {
    format!("--{}", id.replace('_', "-"))
}

impl DrawingOptions {
    /// The ids of the options that cannot be used with this one.
    pub fn contradicting(id: &str) -> impl Iterator<Item = &'static str> {
        let pairs = CONFLICTS
            .iter()
            .flat_map(|rule| rule.1.iter().map(|&other| [rule.0, other]));
        let pairs = pairs.flat_map(|[a, b]| [[a, b], [b, a]]);
        pairs.filter(move |pair| pair[0] == id).map(|pair| pair[1])
    }

    fn given_ids(&self) -> Vec<&'static str> {
        self.given().iter().map(|(info, _)| info.id).collect()
    }

    /// Refuses values that are out of range, and options that contradict each other.
    pub(crate) fn check_values(&self) -> Result<()> {
        for (info, field) in self.given() {
            info.check(field).map_err(|cause| {
                let (value, flag) = (field.texts().join(","), flag(info.id));
                Error::Usage(format!("invalid value '{value}' for '{flag}': {cause}"))
            })?;
        }
        let given = self.given_ids();
        for (id, others) in CONFLICTS.iter().filter(|rule| given.contains(&rule.0)) {
            if let Some(other) = others.iter().find(|other| given.contains(other)) {
                let cause = format!("{} cannot be used with {}", flag(id), flag(other));
                return Err(Error::Usage(cause));
            }
        }
        Ok(())
    }

    pub(crate) fn refuse_idle(&self, style: &StyleInfo) -> Result<()> {
        self.first_idle(style).map_or(Ok(()), |(id, reason)| {
            Err(Error::Usage(format!(
                "{} would have no effect: {reason}",
                flag(id)
            )))
        })
    }

    /// These options, less those that have no effect in `style`.
    pub fn without_idle(mut self, style: &StyleInfo) -> Self {
        while let Some((id, _)) = self.first_idle(style) {
            self.reset(id);
        }
        self
    }

    fn first_idle(&self, style: &StyleInfo) -> Option<(&'static str, String)> {
        let given = self.given_ids();
        let mut ids = given.iter();
        ids.find_map(|&id| Some((id, self.why_idle(id, &given, style)?)))
    }

    /// Why the option with this id would have no effect in `style`, whatever its value.
    pub fn would_be_idle(&self, id: &str, style: &StyleInfo) -> Option<String> {
        self.why_idle(id, &self.given_ids(), style)
    }

    fn why_idle(&self, id: &str, given: &[&str], style: &StyleInfo) -> Option<String> {
        let (is_given, name) = (|id: &&str| given.contains(id), &self.style);
        let lacks = |rule: &&(&str, &[&str])| rule.0 == id && !rule.1.iter().any(is_given);
        if let Some((_, needed)) = NEEDS.iter().find(lacks) {
            let needed: Vec<String> = needed.iter().map(|id| flag(id)).collect();
            return Some(format!("it needs {}", needed.join(" or ")));
        }
        let overrules = |rule: &&(&str, &[&str], &str)| is_given(&rule.0) && rule.1.contains(&id);
        if let Some((other, _, why)) = OVERRULES.iter().find(overrules) {
            return Some(format!("{} is given, and {why}", flag(other)));
        }
        let is_automatic = self.parts.explode == Some(Explode::Auto);
        Some(match id {
            "explode_only" | "explode_gap" if !is_automatic => "it needs --explode auto".into(),
            "keep_whole" if !(is_automatic || self.parts.balloons || self.parts.parts_list) => {
                "it needs --explode auto, --balloons or --parts-list".into()
            }
            "cutaway" if self.parts.section.len() < 2 => "it needs --section twice or more".into(),
            "explode_along" if is_automatic => "--explode auto finds each part's direction".into(),
            "no_trails" if !is_automatic && !is_given(&"move_part") => {
                "it needs --explode auto or --move-part".into()
            }
            _ if OF_SELECTION.contains(&id) && !style.selects() => {
                format!("the {name} style draws every line, with no selection by importance")
            }
            _ if OF_INK_WIDTHS.contains(&id) && !style.uses_ink_widths => {
                format!("it shapes the ink style's strokes, and the {name} style shapes its own")
            }
            "width" if is_given(&"pen") && !style.selects() => "--pen sets the widths".into(),
            "seed" if !style.is_script && !is_given(&"random_views") => {
                format!("nothing in the {name} style is random, and there are no --random-views")
            }
            "light" if style.uses_ink_widths && is_given(&"plot") => {
                "it shapes the ink style's widths, and a plotter's pen has one width".into()
            }
            "light" if !style.needs.light && !style.uses_ink_widths => {
                format!("nothing in the {name} style follows the light")
            }
            "style_time_limit" if !style.is_script => format!("the {name} style runs no script"),
            _ => return None,
        })
    }
}

#[test]
fn the_rules_name_only_options_that_there_are() {
    let pairs = CONFLICTS.iter().chain(NEEDS).copied();
    let rules = pairs.chain(OVERRULES.iter().map(|rule| (rule.0, rule.1)));
    let named = rules.flat_map(|(id, others)| others.iter().copied().chain([id]));
    for id in named.chain([OF_SELECTION, OF_INK_WIDTHS].concat()) {
        assert!(DrawingOptions::default().field_mut(id).is_some(), "{id}");
    }
}
