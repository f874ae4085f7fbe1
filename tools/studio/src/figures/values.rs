//! From a TOML value to an option's.

use std::path::{Path, PathBuf};

use super::toml_text::{Entry, Toml, suggestion};
use crate::options::{OptionGroup, OptionInfo};
use crate::{DrawingOptions, Result, named_styles};

pub(super) fn option_named(key: &str) -> Option<&'static OptionInfo> {
    let usual = DrawingOptions::default();
    let mut infos = usual.fields().into_iter().map(|(info, _)| info);
    infos.find(|info| info.name() == key)
}

/// Whether this value of an option is a path, which counts from the figure file's folder.
pub(super) fn names_file(info: &OptionInfo, text: &str) -> bool {
    let is_style_file = info.id == "style"
        && !named_styles().any(|(name, _)| name == text)
        && text.contains(['.', '/']);
    is_style_file || info.value_name == "FILE"
}

/// Gives an option the value of `entry`.
pub(super) fn set(
    (toml, folder): (&Toml, &Path),
    info: &OptionInfo,
    entry: Entry,
    options: &mut DrawingOptions,
) -> Result<()> {
    let value = entry.value.get_ref();
    if value.as_bool() == Some(false) {
        options.reset(info.id);
        return Ok(());
    }
    let field = options
        .field_mut(info.id)
        .expect("the option is its group's");
    let syntax = field.syntax();
    let mut texts: Vec<String> = Vec::new();
    if value.is_table() && info.value_name.contains('=') {
        // Its pairs join those that the figure has from the defaults.
        texts = field.texts();
        let pairs = match info.id {
            "per_view" => view_settings((toml, folder), entry)?,
            _ => {
                let pair = |own: Entry| Ok((own.key.into(), vec![toml.joined(own)?]));
                toml.table(entry)?
                    .into_iter()
                    .map(pair)
                    .collect::<Result<_>>()?
            }
        };
        for (name, values) in pairs {
            let start = format!("{name}=");
            let place = texts.iter().position(|known| known.starts_with(&start));
            texts.retain(|known| !known.starts_with(&start));
            let place = place.unwrap_or(texts.len());
            texts.splice(
                place..place,
                values.iter().map(|own| format!("{start}{own}")),
            );
        }
    } else if let (Some(implied), Some(true)) = (syntax.implied, value.as_bool()) {
        texts.push(implied.into());
    } else if let (true, Some(list)) = (syntax.has_commas, value.as_str()) {
        texts.extend(list.split(',').map(|own| own.trim().to_owned()));
    } else if syntax.repeats {
        let elements = toml.elements(entry).into_iter();
        texts = elements
            .map(|own| toml.joined(own))
            .collect::<Result<_>>()?;
    } else {
        texts.push(toml.joined(entry)?);
    }
    field.clear();
    for text in texts {
        let given = match names_file(info, &text) {
            true => folder.join(&text),
            false => PathBuf::from(&text),
        };
        let outcome = field
            .set(given.as_os_str())
            .and_then(|()| info.check(field));
        outcome.map_err(|cause| {
            let hint = suggestion(&text, syntax.choices.iter().map(|choice| choice.0));
            let cause = format!("{} cannot be {text:?}: {cause}{hint}", entry.key);
            toml.fault(entry.line, cause)
        })?;
    }
    Ok(())
}

/// Each `VIEW.OPTION` in a table of views, with its values. A view's keys are read as a figure's are.
fn view_settings(
    (toml, folder): (&Toml, &Path),
    entry: Entry,
) -> Result<Vec<(String, Vec<String>)>> {
    let mut settings = Vec::new();
    for view in toml.table(entry)? {
        for own in toml.table(view)? {
            let info =
                option_named(own.key).filter(|info| DrawingOptions::can_be_per_view(info.id));
            let info = info.ok_or_else(|| {
                let usual = DrawingOptions::default();
                let names = usual.fields().into_iter().map(|(info, _)| info.name());
                let hint = match option_named(own.key) {
                    Some(_) => "; it is one for the whole figure".into(),
                    None => suggestion(own.key, names),
                };
                toml.fault(own.line, format!("a view has no key {:?}{hint}", own.key))
            })?;
            let mut options = DrawingOptions::default();
            set((toml, folder), info, own, &mut options)?;
            let mut values = options.texts(info.id);
            values.extend(values.is_empty().then(|| "false".into()));
            settings.push((format!("{}.{}", view.key, own.key), values));
        }
    }
    Ok(settings)
}
