//! Rust's types as the JSON that they stand for.

use syn::{GenericArgument, PathArguments, Type};

use super::markdown::{Page, code, link};
use super::source::Part;

/// The types that a page describes, and can link to.
pub struct Types(pub Vec<Part>);

impl Types {
    /// Its comment, and then its fields or its choices. A variant that has fields gets a heading below `level`.
    pub fn write(&self, page: &mut Page, level: usize, part: &Part) {
        page.prose(&part.docs);
        // A comment on each choice would change the schemas that such an enum is in.
        if !part.parts.is_empty() && part.parts.iter().all(|it| it.kind.is_none() && it.docs.is_empty()) {
            let choices = Vec::from_iter(part.parts.iter().map(|choice| code(&choice.name)));
            page.block(&format!("One of {}.", choices.join(", ")));
            return;
        }
        let Some(tag) = &part.tag else { return self.table(page, part) };
        for variant in &part.parts {
            page.heading(level + 1, &code(&format!("\"{tag}\": \"{}\"", variant.name)));
            self.write(page, level + 1, variant);
        }
    }

    pub fn table(&self, page: &mut Page, part: &Part) {
        let fields = part.parts.iter().flat_map(|field| self.flattened(field));
        let kind = |field: &Part| field.kind.as_ref().map(|kind| self.kind_of(kind)).unwrap_or_default();
        let first = if part.parts.iter().any(|it| it.kind.is_some()) { "Field" } else { "Value" };
        page.table([first, "Type", "Meaning"], fields.map(|it| [code(&it.name), kind(it), it.docs.clone()]));
    }

    fn flattened<'a>(&'a self, field: &'a Part) -> Vec<&'a Part> {
        let inner = field.kind.as_ref().filter(|_| field.is_flattened).map(|kind| split(kind).0);
        let inner = inner.and_then(|name| self.0.iter().find(|it| it.name == name));
        inner.map_or_else(|| vec![field], |inner| inner.parts.iter().collect())
    }

    fn kind_of(&self, kind: &Type) -> String {
        if matches!(kind, Type::Tuple(_) | Type::Array(_)) {
            return "list".into();
        }
        let (name, arguments) = split(kind);
        match (name.as_str(), &arguments[..]) {
            ("Option", [inner]) => format!("{}, optional", self.kind_of(inner)),
            ("Box" | "Arc", [inner]) => self.kind_of(inner),
            ("Vec", [inner]) => format!("list of {}", self.kind_of(inner)),
            ("Map" | "BTreeMap" | "IndexMap", [_, inner]) => format!("map to {}", self.kind_of(inner)),
            ("String" | "str" | "Id", _) => "text".into(),
            ("bool", _) => "true or false".into(),
            ("u32" | "u64" | "usize" | "i64" | "f64", _) => "number".into(),
            ("Timestamp", _) => "milliseconds since 1970".into(),
            (name, _) if self.0.iter().any(|it| it.name == name) => link(name, name),
            _ => "JSON".into(),
        }
    }
}

/// The last name in a type's path, and its arguments.
fn split(kind: &Type) -> (String, Vec<&Type>) {
    let last = match kind {
        Type::Reference(reference) => return split(&reference.elem),
        Type::Path(path) => path.path.segments.last().unwrap(),
        _ => return Default::default(),
    };
    let PathArguments::AngleBracketed(list) = &last.arguments else {
        return (last.ident.to_string(), Vec::new());
    };
    let types =
        list.args.iter().filter_map(|it| if let GenericArgument::Type(it) = it { Some(it) } else { None });
    (last.ident.to_string(), types.collect())
}
