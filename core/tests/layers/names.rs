//! Follows a path, through imports and re-exports, to what it names.

use super::source::{Path, Source};

/// Far more than any real chain of re-exports. It ends a loop of globs.
const MOST_STEPS: usize = 16;

#[derive(Default)]
pub struct Route {
    /// The modules that it takes a name from: those that re-export it, and then the one that defines it.
    pub through: Vec<Path>,
    /// Its full path: from `crate`, or from the name of another crate.
    pub end: Path,
}

impl Source {
    pub fn follow(&self, from: &[String], written: &[String]) -> Route {
        let mut route = Route::default();
        route.end = self.start(from, written, &mut route.through);
        route
    }

    fn start(&self, from: &[String], written: &[String], through: &mut Vec<Path>) -> Path {
        match written.split_first() {
            Some((first, rest)) if first == "crate" => self.walk(&[], rest, through),
            Some((first, _)) if first == "self" || first == "super" || self.has(from, first, 0) => {
                self.walk(from, written, through)
            }
            _ => written.to_vec(),
        }
    }

    fn walk(&self, at: &[String], path: &[String], through: &mut Vec<Path>) -> Path {
        let here = || [&["crate".to_owned()], at, path].concat();
        let Some((name, rest)) = path.split_first().filter(|_| through.len() < MOST_STEPS) else {
            through.push(at.to_vec());
            return here();
        };
        let (module, child) = (&self.modules[at], [at, &path[..1]].concat());
        // A function may have the name of the module that it is exported from.
        let is_item = rest.is_empty() && module.imported.get(name).is_some_and(|import| import.len() > 1);
        match name.as_str() {
            "self" => return self.walk(at, rest, through),
            "super" => return self.walk(&at[..at.len() - 1], rest, through),
            _ if self.modules.contains_key(&child) && !is_item => return self.walk(&child, rest, through),
            _ => through.push(at.to_vec()),
        }
        if module.defined.contains(name) {
            return here();
        }
        if let Some(import) = module.imported.get(name).filter(|import| **import != path[..1]) {
            return self.start(at, &[import, rest].concat(), through);
        }
        self.glob_with(at, name, 0).map_or_else(here, |source| self.walk(&source, path, through))
    }

    fn has(&self, at: &[String], name: &str, depth: usize) -> bool {
        let module = &self.modules[at];
        module.defined.contains(name)
            || module.imported.get(name).is_some_and(|import| *import != [name])
            || self.modules.contains_key(&[at, &[name.to_owned()]].concat())
            || self.glob_with(at, name, depth).is_some()
    }

    /// Whether a path that begins so can lead to a module of this crate, with no help from a glob.
    fn is_own(&self, at: &[String], first: &str) -> bool {
        ["crate", "self", "super"].contains(&first)
            || self.modules[at].imported.contains_key(first)
            || self.modules.contains_key(&[at, &[first.to_owned()]].concat())
    }

    /// The module from which a `use …::*` brings in this name.
    fn glob_with(&self, at: &[String], name: &str, depth: usize) -> Option<Path> {
        let globs =
            self.modules[at].globs.iter().filter(|glob| depth < MOST_STEPS && self.is_own(at, &glob[0]));
        let mut sources = globs.filter_map(|glob| {
            let (from, path) = if glob[0] == "crate" { (&[][..], &glob[1..]) } else { (at, &glob[..]) };
            Some(self.walk(from, path, &mut Vec::new()).strip_prefix(&["crate".to_owned()])?.to_vec())
        });
        sources.find(|source| self.modules.contains_key(source) && self.has(source, name, depth + 1))
    }
}
