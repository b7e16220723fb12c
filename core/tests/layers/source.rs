//! Parses a crate, and notes what each module defines and mentions. Code for tests is left out.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, Meta, Type, UseTree, Visibility};

/// The segments of a path. A module's own begins below `crate`.
pub type Path = Vec<String>;

pub struct Source {
    pub modules: BTreeMap<Path, Module>,
}

#[derive(Default)]
pub struct Module {
    pub defined: BTreeSet<String>,
    /// What each `use` binds its name to, as written.
    pub imported: BTreeMap<String, Path>,
    pub globs: Vec<Path>,
    /// Every path in it, as written.
    pub mentioned: BTreeSet<Path>,
    pub called_methods: BTreeSet<String>,
    pub methods: Vec<Method>,
}

pub struct Method {
    /// The type, as its `impl` names it.
    pub owner: Path,
    pub name: String,
    pub is_crate_wide: bool,
}

type Files<'f> = &'f dyn Fn(&str) -> Option<String>;

impl Source {
    /// Follows the `mod` declarations from `lib.rs`.
    pub fn read(files: Files<'_>) -> Self {
        let mut source = Self { modules: BTreeMap::new() };
        source.add(Path::new(), &items_in(files, &["lib.rs".to_owned()]), files);
        source
    }

    fn add(&mut self, path: Path, items: &[Item], files: Files<'_>) {
        let mut module = Module::default();
        for item in items {
            match item {
                Item::Mod(child) if !is_for_tests(&child.attrs) => {
                    let path = [&path[..], &[child.ident.to_string()]].concat();
                    let stem = path.join("/");
                    let in_file = || items_in(files, &[format!("{stem}.rs"), format!("{stem}/mod.rs")]);
                    let items = child.content.as_ref().map_or_else(in_file, |(_, items)| items.clone());
                    self.add(path, &items, files);
                }
                _ => module.visit_item(item),
            }
        }
        self.modules.insert(path, module);
    }
}

fn items_in(files: Files<'_>, names: &[String]) -> Vec<Item> {
    let text = names.iter().find_map(|name| files(name)).unwrap_or_else(|| panic!("{names:?} is missing"));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{names:?}: {error}")).items
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::Path(path) => path.is_ident("test"),
        Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        Meta::NameValue(_) => false,
    })
}

fn segments(path: &syn::Path) -> Path {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

impl Module {
    fn import(&mut self, mut path: Path, tree: &UseTree) {
        let (ident, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => {
                self.mentioned.insert(path.clone());
                return self.globs.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        self.imported.extend(name.or(path.last().cloned()).map(|name| (name, path.clone())));
        self.mentioned.insert(path);
    }

    /// Macros and attributes have no syntax tree, so their paths are picked out of their tokens.
    fn scan(&mut self, prefix: &[String], tokens: TokenStream) {
        let (mut path, mut colons, mut follows_dot) = (Path::new(), 0, false);
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let goes_on = colons == 2 && !path.is_empty();
            match &token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if goes_on => path.push(name.to_string()),
                TokenTree::Group(group) if goes_on && group.delimiter() == Delimiter::Brace => {
                    self.scan(&std::mem::take(&mut path), group.stream());
                }
                _ => {
                    self.mentioned.insert(std::mem::take(&mut path));
                    match &token {
                        TokenTree::Ident(name) if follows_dot => {
                            let is_call = matches!(tokens.peek(), Some(TokenTree::Group(_)));
                            self.called_methods.extend(is_call.then(|| name.to_string()));
                        }
                        TokenTree::Ident(name) => path = [prefix, &[name.to_string()]].concat(),
                        TokenTree::Group(group) => self.scan(&[], group.stream()),
                        TokenTree::Literal(text) => self.scan_text(&text.to_string()),
                        TokenTree::Punct(_) => {}
                    }
                }
            }
            colons = 0;
            follows_dot = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.');
        }
        self.mentioned.insert(path);
    }

    /// As in `#[serde(default = "crate::base::zero")]`.
    fn scan_text(&mut self, literal: &str) {
        let path = syn::parse_str(literal.trim_matches('"')).ok().map(|path| segments(&path));
        self.mentioned.extend(path.filter(|path| path.len() > 1));
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = match item {
            Item::Const(item) => (&item.attrs, Some(&item.ident)),
            Item::Enum(item) => (&item.attrs, Some(&item.ident)),
            Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
            Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
            Item::Static(item) => (&item.attrs, Some(&item.ident)),
            Item::Struct(item) => (&item.attrs, Some(&item.ident)),
            Item::Trait(item) => (&item.attrs, Some(&item.ident)),
            Item::Type(item) => (&item.attrs, Some(&item.ident)),
            Item::Impl(item) => (&item.attrs, None),
            Item::Mod(item) => (&item.attrs, None),
            Item::Use(item) => (&item.attrs, None),
            _ => return visit::visit_item(self, item),
        };
        if !is_for_tests(attributes) {
            self.defined.extend(name.map(ToString::to_string));
            visit::visit_item(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Path::new(), &item.tree);
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        for item in &block.items {
            if let (ImplItem::Fn(method), Type::Path(owner)) = (item, &*block.self_ty)
                && !is_for_tests(&method.attrs)
            {
                let is_crate_wide = match &method.vis {
                    Visibility::Public(_) => true,
                    Visibility::Restricted(scope) => scope.path.is_ident("crate"),
                    Visibility::Inherited => false,
                };
                let (owner, name) = (segments(&owner.path), method.sig.ident.to_string());
                self.methods.push(Method { owner, name, is_crate_wide });
            }
        }
        visit::visit_item_impl(self, block);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        if !is_for_tests(&method.attrs) {
            visit::visit_impl_item_fn(self, method);
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.called_methods.insert(call.method.to_string());
        visit::visit_expr_method_call(self, call);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentioned.insert(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(&[], call.tokens.clone());
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.scan(&[], list.tokens.clone());
    }

    /// `pub(in crate::teams)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}
