//! The figure file's JSON schema, made from the declarations of the options.

use serde_json::{Map, Value, json};

use crate::DrawingOptions;
use crate::options::{CameraOptions, Field, OptionGroup, OptionInfo};

/// The JSON schema that lets an editor complete and check a figure file.
pub fn figure_file_schema() -> String {
    let model = json!({"type": "string", "description": "A model's file, or sample:NAME"});
    let out = json!({
        "type": ["string", "array"], "items": {"type": "string"},
        "description": "The files to write for a figure; {figure} stands for its name",
    });
    let mut figure = properties(&DrawingOptions::default());
    let name = json!({"type": "string", "description": "What {figure} stands for"});
    figure.extend(
        [("name", &name), ("model", &model), ("out", &out)]
            .map(|(key, own)| (key.into(), own.clone())),
    );
    let mut step = figure.clone();
    let add = json!({"type": ["string", "array"], "items": {"type": "string"}, "description": "The parts that it adds"});
    step.insert("add".into(), add);
    let mut step = table(step);
    step["required"] = json!(["add"]);
    let mut view = properties(&DrawingOptions::default());
    view.retain(|key, _| DrawingOptions::can_be_per_view(&key.replace('-', "_")));
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A drypoint figure file",
        "type": "object",
        "additionalProperties": false,
        "definitions": {"options": table(properties(&DrawingOptions::default())), "view": table(view)},
        "properties": {
            "title": {"type": "string", "description": "The PDF's title"},
            "model": model,
            "pdf": {
                "anyOf": [{"type": "string"}, {"const": false}],
                "description": "The PDF of all figures, or false for none [default: named as this file is]",
            },
            "out": out,
            "defaults": {"$ref": "#/definitions/options"},
            "step-defaults": {"$ref": "#/definitions/options"},
            "cameras": {"type": "object", "additionalProperties": table(properties(&CameraOptions::default()))},
            "figure": {"type": "array", "items": table(figure)},
            "step": {"type": "array", "items": step},
        },
    });
    format!("{schema:#}\n")
}

fn table(properties: Map<String, Value>) -> Value {
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn properties(usual: &impl OptionGroup) -> Map<String, Value> {
    usual
        .fields()
        .into_iter()
        .map(|(info, field)| (info.name(), property(info, field)))
        .collect()
}

fn property(info: &OptionInfo, field: &dyn Field) -> Value {
    let syntax = field.syntax();
    if syntax.is_switch {
        return json!({"type": "boolean", "description": info.help()});
    }
    let one = match (syntax.choices, &info.range) {
        ([], Some(range)) => {
            json!({"type": ["number", "string"], "minimum": range.start(), "maximum": range.end()})
        }
        ([], None) => json!({"type": ["number", "string", "array"]}),
        (choices, _) => json!({"enum": Vec::from_iter(choices.iter().map(|choice| choice.0))}),
    };
    // `false` gives any option its default again.
    let truths = if syntax.implied.is_some() {
        json!({"type": "boolean"})
    } else {
        json!({"const": false})
    };
    let mut forms = vec![one.clone(), truths];
    forms.extend(
        syntax
            .repeats
            .then(|| json!({"type": "array", "items": one})),
    );
    forms.extend(syntax.has_commas.then(|| json!({"type": "string"})));
    forms.extend(info.value_name.contains('=').then(|| match info.id {
        "per_view" => {
            json!({"type": "object", "additionalProperties": {"$ref": "#/definitions/view"}})
        }
        _ => json!({"type": "object"}),
    }));
    json!({"anyOf": forms, "description": info.help()})
}

#[test]
fn the_schema_has_every_key_with_its_range_or_its_choices() {
    let schema: Value = serde_json::from_str(&figure_file_schema()).unwrap();
    let top = schema["properties"].as_object().unwrap();
    assert!(
        super::file::FILE_KEYS
            .iter()
            .all(|&key| top.contains_key(key))
    );
    let step = &top["step"]["items"]["properties"];
    assert_eq!(
        step.as_object().unwrap().len(),
        DrawingOptions::default().fields().len() + 4
    );
    assert_eq!(step["hidden"]["anyOf"][0]["enum"][1], "dashed");
    assert_eq!(step["explode"]["anyOf"][0]["maximum"], 100.0);
}
