//! The views of a sheet, each with its own options: whole views, then sections, then details.

use drypoint_cache::Model;
use glam::DVec3;

use crate::options::{
    AnnotationOptions, Around, Cut, Hidden, InkOptions, OptionGroup, PartOptions, Place, Scale,
    ViewSetting,
};
use crate::{DrawingOptions, Error, NamedView, Result};

/// What a view may set besides the groups for ink, parts and annotation, and what it may not of those.
const OF_A_VIEW: &[&str] = &[
    "style",
    "set",
    "style_time_limit",
    "lines",
    "tangent_edges",
    "hidden",
    "flat",
    "light",
    "seed",
    "scale",
];
const OF_THE_SHEET: &[&str] = &[
    "title",
    "caption",
    "footer",
    "title_block",
    "text_size",
    "parts_list",
    "keep_whole",
    "show",
    "pipeline",
];

#[derive(Clone, Debug)]
pub(crate) struct SheetView {
    pub name: String,
    pub kind: ViewKind,
    /// The sheet's or its parent's, under its own.
    pub options: DrawingOptions,
    /// The ids of the options that were given for this view.
    pub own: Vec<&'static str>,
    /// Its own scale, as a length on the page and the length that it stands for.
    pub scale: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub(crate) enum ViewKind {
    Whole(NamedView),
    /// Its plane is the first of its options' sections too.
    Section(Cut),
    /// With the index of its parent.
    Detail(usize, Around),
}

impl DrawingOptions {
    /// Whether one view of a sheet can have its own value of the option with this id.
    pub fn can_be_per_view(id: &str) -> bool {
        let is_in_group = InkOptions::has(id) || PartOptions::has(id) || AnnotationOptions::has(id);
        OF_A_VIEW.contains(&id) || is_in_group && !OF_THE_SHEET.contains(&id)
    }

    /// The direction that is up in the views of `model`.
    pub fn up(&self, model: &Model) -> DVec3 {
        self.camera.up.map_or(model.up.vector(), |up| up.0)
    }

    /// There are none without a sheet.
    pub(crate) fn sheet_views(&self) -> Result<Vec<SheetView>> {
        if self.page.sheet.is_none() {
            return Ok(Vec::new());
        }
        let (page, mut shared, mut views) = (&self.page, self.clone(), Vec::new());
        for id in ["sheet", "section_view", "detail_view", "per_view"] {
            shared.reset(id);
        }
        let view = |name: &str, kind, options| {
            let mut view = SheetView {
                name: name.into(),
                kind,
                options,
                own: Vec::new(),
                scale: None,
            };
            for own in page.per_view.iter().filter(|own| own.view == name) {
                (view.set(own))
                    .map_err(|cause| Error::Usage(format!("--per-view {own}: {cause}")))?;
            }
            Ok::<_, Error>(view)
        };
        for &named in &self.camera.view {
            let kind = ViewKind::Whole(named);
            views.push(view(&named.to_string(), kind, shared.clone())?);
        }
        for section in &page.section_view {
            let mut options = shared.clone();
            options.parts.section.clear();
            // By custom, a section has no hidden lines.
            (options.parts.cutaway, options.hidden) = (false, Hidden::None);
            options.annotation.view_labels = true;
            let mut view = view(&section.name, ViewKind::Section(section.cut), options)?;
            view.options.parts.section.insert(0, section.cut);
            add_named(&mut views, view, "--section-view")?;
        }
        for detail in &page.detail_view {
            let parent = find(&views, &detail.parent)
                .map_err(|cause| Error::Usage(format!("--detail-view {detail}: {cause}")))?;
            let mut options = views[parent].options.clone();
            options.annotation.view_labels = true;
            let kind = ViewKind::Detail(parent, detail.around.clone());
            let view = view(&detail.name, kind, options)?;
            add_named(&mut views, view, "--detail-view")?;
        }
        for own in &page.per_view {
            find(&views, &own.view)
                .map_err(|cause| Error::Usage(format!("--per-view {own}: {cause}")))?;
        }
        Ok(views)
    }

    /// For each view of a sheet whose model is `drawn`, the options to arrange the model by, if
    /// they would not arrange it as the sheet's do.
    pub fn view_arrangements(&self, drawn: &Model) -> Result<Vec<Option<Self>>> {
        let mut arrangements: Vec<Self> = Vec::new();
        for view in self.sheet_views()? {
            let mut options = view.options;
            match view.kind {
                ViewKind::Whole(named) => options.camera.view = vec![named],
                ViewKind::Section(cut) => {
                    let (cut, named) = self.section_of(cut, drawn);
                    (options.parts.section[0], options.camera.view) = (cut, vec![named]);
                }
                ViewKind::Detail(parent, _) => {
                    options.camera = arrangements[parent].camera.clone();
                    if !view.own.contains(&"section") {
                        options.parts.section = arrangements[parent].parts.section.clone();
                    }
                }
            }
            arrangements.push(options);
        }
        // These name parts, which may have to be separated for it.
        let named = |own: &Self| (own.ink.part_weight.clone(), own.annotation.note.clone());
        let if_own =
            |own: Self| (own.parts != self.parts || named(&own) != named(self)).then_some(own);
        Ok(arrangements.into_iter().map(if_own).collect())
    }

    /// A section view's plane with its side and its distance settled, and the view that faces it.
    /// Unless a side is named, it is seen from the front, the right or above.
    pub(crate) fn section_of(&self, cut: Cut, drawn: &Model) -> (Cut, NamedView) {
        let up = self.up(drawn);
        let facing = -cut.axis.dot(NamedView::THREE_QUARTER.directions(up).0);
        let side = cut.side.unwrap_or(facing.signum());
        let settled = Cut {
            side: Some(side),
            place: Place::Distance(cut.offset(drawn)),
            ..cut
        };
        (settled, NamedView::seen_from(cut.axis * side, up))
    }
}

fn find(views: &[SheetView], name: &str) -> Result<usize, String> {
    views
        .iter()
        .position(|view| view.name == name)
        .ok_or_else(|| {
            let names: Vec<&str> = views.iter().map(|view| &view.name[..]).collect();
            format!(
                "the sheet has no view {name:?}; there are {}",
                names.join(", ")
            )
        })
}

fn add_named(views: &mut Vec<SheetView>, view: SheetView, flag: &str) -> Result<()> {
    if find(views, &view.name).is_ok() {
        let cause = format!(
            "{flag}: the sheet has a view called {:?} already",
            view.name
        );
        return Err(Error::Usage(cause));
    }
    views.push(view);
    Ok(())
}

impl SheetView {
    /// The first value for a list takes the place of the sheet's list, and further ones join it.
    fn set(&mut self, ViewSetting { option, value, .. }: &ViewSetting) -> Result<(), String> {
        let fields = self.options.fields().into_iter();
        let found = fields
            .map(|(info, _)| info)
            .find(|info| info.name() == *option);
        let info = found.ok_or_else(|| format!("there is no option {option:?}"))?;
        if !DrawingOptions::can_be_per_view(info.id) {
            return Err(format!("{option} is one for the whole sheet"));
        }
        if info.id == "scale" {
            let Scale::Ratio(drawn, real) = value.parse()? else {
                return Err("give a view's scale as a ratio, such as 1:2".into());
            };
            (self.scale, self.options.annotation.view_labels) = (Some((drawn, real)), true);
            return Ok(());
        }
        let is_first = !self.own.contains(&info.id);
        self.own.push(info.id);
        if value == "false" {
            self.options.reset(info.id);
            return Ok(());
        }
        let field = self.options.field_mut(info.id).expect("it was just found");
        let syntax = field.syntax();
        if is_first {
            field.clear();
        }
        let value = syntax.implied.filter(|_| value == "true").unwrap_or(value);
        let texts: Vec<&str> = match syntax.has_commas {
            true => value.split(',').collect(),
            false => vec![value],
        };
        for text in texts {
            field.set(text.as_ref())?;
        }
        info.check(field)
    }
}
