//! Reads doc comments, fields and constants out of the repository's Rust files.

use syn::visit::Visit;
use syn::{Attribute, BinOp, Expr, ExprLit, Fields, Item, Lit, Meta};

pub struct Source {
    path: String,
    file: syn::File,
}

/// A type, a variant or a field, under the name that it has in JSON.
pub struct Part {
    pub name: String,
    pub docs: String,
    /// Only a field has one.
    pub kind: Option<syn::Type>,
    /// Its fields or variants, without the hidden ones.
    pub parts: Vec<Part>,
    /// For an enum, the field that names the variant.
    pub tag: Option<String>,
    /// For a field, whether its own fields stand in its place.
    pub is_flattened: bool,
}

impl Source {
    /// `path` starts at the repository's top.
    pub fn read(path: &str) -> Self {
        let text = std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR")));
        let text = text.unwrap_or_else(|error| panic!("{path}: {error}"));
        Self { path: path.to_owned(), file: syn::parse_file(&text).unwrap() }
    }

    /// `module` is a path in this crate's `src/`, without `.rs`.
    pub fn core(module: &str) -> Self {
        Self::read(&format!("core/src/{module}.rs"))
    }

    pub fn docs(&self) -> String {
        docs(&self.file.attrs)
    }

    /// The module's comment without its first paragraph, which is about the file.
    pub fn details(&self) -> String {
        let docs = self.docs();
        docs.split_once("\n\n").unwrap_or_else(|| self.lacks("second paragraph")).1.to_owned()
    }

    pub fn types(&self) -> impl Iterator<Item = Part> {
        self.file.items.iter().filter_map(type_in)
    }

    /// Its types that programs see.
    pub fn public_types(&self) -> impl Iterator<Item = Part> {
        let is_public = |item: &&Item| match item {
            Item::Struct(syn::ItemStruct { vis, attrs, .. })
            | Item::Enum(syn::ItemEnum { vis, attrs, .. }) => {
                matches!(vis, syn::Visibility::Public(_)) && !is_hidden(attrs)
            }
            _ => false,
        };
        self.file.items.iter().filter(is_public).filter_map(type_in)
    }

    pub fn get(&self, name: &str) -> Part {
        self.types().find(|part| part.name == name).unwrap_or_else(|| self.lacks(name))
    }

    /// The doc comment of a function or a method.
    pub fn function(&self, name: &str) -> String {
        struct Search<'a>(&'a str, Option<String>);
        impl Visit<'_> for Search<'_> {
            fn visit_item_fn(&mut self, item: &syn::ItemFn) {
                self.1 = self.1.take().or((item.sig.ident == self.0).then(|| docs(&item.attrs)));
            }
            fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
                self.1 = self.1.take().or((item.sig.ident == self.0).then(|| docs(&item.attrs)));
            }
        }
        let mut search = Search(name, None);
        search.visit_file(&self.file);
        search.1.filter(|docs| !docs.is_empty()).unwrap_or_else(|| self.lacks(name))
    }

    pub fn constants(&self) -> impl Iterator<Item = &syn::ItemConst> {
        self.file.items.iter().filter_map(|item| if let Item::Const(it) = item { Some(it) } else { None })
    }

    pub fn constant(&self, name: &str) -> &syn::ItemConst {
        self.constants().find(|it| it.ident == name).unwrap_or_else(|| self.lacks(name))
    }

    /// The value of arithmetic on this file's constants, and on those in `base/limits.rs`.
    pub fn number(&self, expr: &Expr) -> u64 {
        match expr {
            Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().unwrap(),
            Expr::Cast(cast) => self.number(&cast.expr),
            Expr::Path(name) => match self.constants().find(|it| name.path.is_ident(&it.ident)) {
                Some(own) => self.number(&own.expr),
                None => {
                    let limits = Self::core("base/limits");
                    limits.number(&limits.constant(&name.path.require_ident().unwrap().to_string()).expr)
                }
            },
            Expr::Binary(both) => match (self.number(&both.left), both.op, self.number(&both.right)) {
                (left, BinOp::Mul(_), right) => left * right,
                (left, BinOp::Add(_), right) => left + right,
                (left, BinOp::Sub(_), right) => left - right,
                (left, BinOp::Shl(_), right) => left << right,
                _ => self.lacks("simple arithmetic"),
            },
            _ => self.lacks("simple arithmetic"),
        }
    }

    fn lacks(&self, what: &str) -> ! {
        panic!("The reference needs a documented {what} in {}.", self.path)
    }
}

pub fn text(expr: &Expr) -> Option<String> {
    if let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = expr { Some(text.value()) } else { None }
}

pub fn docs(attrs: &[Attribute]) -> String {
    let lines = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => text(&pair.value),
        _ => None,
    });
    Vec::from_iter(lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned())).join("\n")
}

/// The value of an option such as `#[serde(tag = "type")]`, which is empty for a bare word.
fn option(attrs: &[Attribute], owner: &str, name: &str) -> Option<String> {
    type Options = syn::punctuated::Punctuated<Meta, syn::Token![,]>;
    let lists = attrs.iter().filter(|attr| attr.path().is_ident(owner));
    let mut options = lists.filter_map(|attr| attr.parse_args_with(Options::parse_terminated).ok()).flatten();
    let found = options.find(|option| option.path().is_ident(name))?;
    Some(found.require_name_value().ok().and_then(|pair| text(&pair.value)).unwrap_or_default())
}

fn is_hidden(attrs: &[Attribute]) -> bool {
    option(attrs, "doc", "hidden").or(option(attrs, "serde", "skip")).is_some()
}

fn type_in(item: &Item) -> Option<Part> {
    let (attrs, ident) = match item {
        Item::Struct(it) => (&it.attrs, &it.ident),
        Item::Enum(it) => (&it.attrs, &it.ident),
        _ => return None,
    };
    let case = option(attrs, "serde", "rename_all").unwrap_or_default();
    let parts = match item {
        Item::Enum(it) => {
            let shown = it.variants.iter().filter(|variant| !is_hidden(&variant.attrs));
            shown
                .map(|it| Part { parts: fields(&it.fields, ""), ..part(&it.attrs, &it.ident, &case) })
                .collect()
        }
        Item::Struct(it) => fields(&it.fields, &case),
        _ => Vec::new(),
    };
    Some(Part {
        name: ident.to_string(),
        parts,
        tag: option(attrs, "serde", "tag"),
        ..part(attrs, ident, "")
    })
}

fn fields(fields: &Fields, case: &str) -> Vec<Part> {
    let field = |it: &syn::Field| {
        Some(Part { kind: Some(it.ty.clone()), ..part(&it.attrs, it.ident.as_ref()?, case) })
    };
    fields.iter().filter(|field| !is_hidden(&field.attrs)).filter_map(field).collect()
}

fn part(attrs: &[Attribute], ident: &syn::Ident, case: &str) -> Part {
    let name = option(attrs, "serde", "rename").unwrap_or_else(|| in_case(&ident.to_string(), case));
    let is_flattened = option(attrs, "serde", "flatten").is_some();
    Part { name, docs: docs(attrs), kind: None, parts: Vec::new(), tag: None, is_flattened }
}

/// `case` is one of serde's, or empty.
pub fn in_case(name: &str, case: &str) -> String {
    let marked = |(at, c): (usize, char)| if at > 0 && c.is_uppercase() { format!("_{c}") } else { c.into() };
    let snake = String::from_iter(name.char_indices().map(marked)).to_lowercase();
    match case {
        "" => name.to_owned(),
        "snake_case" => snake,
        "SCREAMING_SNAKE_CASE" => snake.to_uppercase(),
        "lowercase" => name.to_lowercase(),
        "camelCase" => {
            let words = snake.split('_').map(str::to_owned);
            words.reduce(|start, word| start + &word[..1].to_uppercase() + &word[1..]).unwrap_or_default()
        }
        _ => panic!("The reference does not know the case {case}."),
    }
}
