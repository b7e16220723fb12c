//! A JSON Schema as tables: one for each object, with a row for each key.

use serde_json::Value;

use super::markdown::{Page, code, link, with_commas};

/// The objects that have a table, by its heading. One that comes again is linked to.
#[derive(Default)]
pub struct Tables(Vec<(String, Value)>);

impl Tables {
    /// Writes the table of the object at `path`, and then those of the objects in it.
    pub fn write(&mut self, page: &mut Page, path: &str, object: &Value) {
        let (mut rows, mut inner) = (Vec::new(), Vec::new());
        for (key, schema) in object["properties"].as_object().into_iter().flatten() {
            let (mut kind, (words, default)) = (kind_of(schema), split_default(description(schema)));
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            let name = match object_in(path, schema) {
                None => code(key),
                Some((path, object)) => {
                    let known = self.0.iter().find(|(_, keys)| *keys == object["properties"]);
                    let heading = known.map_or_else(|| path.clone(), |(heading, _)| heading.clone());
                    if known.is_none() {
                        self.0.push((path.clone(), object["properties"].clone()));
                        inner.push((path, object));
                    }
                    kind = link(&kind, &heading);
                    link(&code(key), &heading)
                }
            };
            rows.push([name, kind, default.to_owned(), words.to_owned()]);
        }
        page.table(["Key", "Type", "Default", "Meaning"], rows);
        for (path, object) in inner {
            page.heading(if path.matches('.').count() > 1 { 3 } else { 2 }, &code(&path));
            self.write(page, &path, object);
        }
    }
}

pub fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

/// A description ends with "Required.", or with "Default: " and the default, if it has either.
fn split_default(description: &str) -> (&str, &str) {
    match description.strip_suffix(" Required.") {
        Some(words) => (words, "required"),
        None => description
            .rsplit_once(" Default: ")
            .map_or((description, ""), |(words, default)| (words, default.trim_end_matches('.'))),
    }
}

/// The object with fixed keys that this is, or is a list or a map of, and its path.
fn object_in(path: String, schema: &Value) -> Option<(String, &Value)> {
    match schema {
        _ if schema["properties"].is_object() => Some((path, schema)),
        _ if schema["items"].is_object() => object_in(path + "[]", &schema["items"]),
        _ if schema["additionalProperties"].is_object() => {
            object_in(path + ".NAME", &schema["additionalProperties"])
        }
        _ => None,
    }
}

pub fn choices(schema: &Value) -> impl Iterator<Item = &str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub fn kind_of(schema: &Value) -> String {
    let bound = |name: &str| schema[name].as_u64().map(with_commas);
    let kind = match schema["type"].as_str().unwrap_or_default() {
        _ if schema["enum"].is_array() => Vec::from_iter(choices(schema).map(code)).join(", "),
        "string" => "text".into(),
        "boolean" => "true or false".into(),
        "number" => "number".into(),
        "integer" => match (bound("minimum").unwrap_or("0".into()), bound("maximum")) {
            (least, Some(most)) => format!("{least} to {most}"),
            (least, None) => format!("{least} or more"),
        },
        "array" => format!("list of {}", kind_of(&schema["items"])),
        "object" if schema["properties"].is_object() => "object".into(),
        "object" => format!("map to {}", kind_of(&schema["additionalProperties"])),
        _ => "any JSON".into(),
    };
    match (schema["x-or-word"].as_str(), schema["x-shorthand"].as_str()) {
        (Some(word), _) => format!("{kind}, or `{word}`"),
        (_, Some(key)) => format!("{kind}, or a text for its `{key}`"),
        _ if schema["x-switch"] == true => format!("{kind}, or true"),
        _ => kind,
    }
}
