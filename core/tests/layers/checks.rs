//! The rules. Each gives what breaks it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use super::source::{Path, Source};

const IMPURE: [&str; 14] = [
    "std::env",
    "std::fs",
    "std::io::stderr",
    "std::io::stdin",
    "std::io::stdout",
    "std::net",
    "std::os",
    "std::process",
    "std::thread",
    "std::time::Instant",
    "std::time::SystemTime",
    "std::time::UNIX_EPOCH",
    "eprintln",
    "println",
];

pub type Order = &'static [&'static [&'static str]];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// A module or a type.
    pub place: String,
    what: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.place, self.what)
    }
}

fn fault(place: &[String], what: String) -> Fault {
    Fault { place: if place.is_empty() { "crate".to_owned() } else { place.join("::") }, what }
}

/// Each module, with every module that it takes a name from.
fn imports(source: &Source) -> BTreeSet<(&Path, Path)> {
    let mentions = source.modules.iter().flat_map(|(from, module)| {
        module
            .mentioned
            .iter()
            .flat_map(move |path| source.follow(from, path).through)
            .map(move |to| (from, to))
    });
    mentions.collect()
}

fn row_of(order: Order, name: &str) -> Option<usize> {
    order.iter().position(|row| row.contains(&name))
}

/// The modules inside `parent` that the order leaves out, and the imports that go against it.
pub fn order(source: &Source, parent: &[&str], order: Order) -> Vec<Fault> {
    let child = |path: &Path| path.get(parent.len()).filter(|_| path[..parent.len()] == *parent).cloned();
    let children = source.modules.keys().filter(|path| path.len() == parent.len() + 1);
    let unplaced = children.filter(|path| child(path).is_some_and(|name| row_of(order, &name).is_none()));
    let mut faults = Vec::from_iter(unplaced.map(|path| fault(path, "has no place in the order".to_owned())));
    for (from, to) in imports(source) {
        if let (Some(importer), Some(imported)) = (child(from), child(&to))
            && let Some(row) = row_of(order, &importer).filter(|_| importer != imported)
            && row_of(order, &imported).is_none_or(|other| other >= row)
        {
            faults.push(fault(from, format!("imports {}", to.join("::"))));
        }
    }
    faults
}

/// A method needs no import, so one that a layer adds to another's type could be called against the order.
pub fn added_methods(source: &Source, order: Order) -> Vec<Fault> {
    let row = |path: &[String]| row_of(order, path.first()?);
    let mut faults = Vec::new();
    for (home, module) in &source.modules {
        for method in module.methods.iter().filter(|method| method.is_crate_wide) {
            let owner = source.follow(home, &method.owner).end;
            let Some(first_user) = row(&owner[1..]).filter(|_| owner.get(1) != home.first()) else {
                continue;
            };
            // Types are not worked out, so a call may as well be of an earlier layer's method of that name.
            let mut earlier = source.modules.iter().filter(|(other, _)| row(other) < row(home));
            let is_unique = !earlier.any(|(_, code)| code.methods.iter().any(|own| own.name == method.name));
            let by_path = [&owner[..], std::slice::from_ref(&method.name)].concat();
            for (caller, code) in &source.modules {
                let is_barred =
                    caller.first() != home.first() && (Some(first_user)..=row(home)).contains(&row(caller));
                let by_name = code.mentioned.iter().filter(|path| path.last() == Some(&method.name));
                let mut ends = by_name.map(|path| source.follow(caller, path).end);
                if is_barred
                    && ((is_unique && code.called_methods.contains(&method.name))
                        || ends.any(|end| end == by_path))
                {
                    faults.push(fault(
                        caller,
                        format!("calls {}, which {} adds", method.name, home.join("::")),
                    ));
                }
            }
        }
    }
    faults
}

/// Among the files and folders of each folder. What a folder's files import counts as the folder's.
pub fn cycles(source: &Source) -> Vec<Fault> {
    let mut folders = BTreeMap::<Path, BTreeMap<String, BTreeSet<String>>>::new();
    for (from, to) in imports(source) {
        let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
        if let (Some(importer), Some(imported)) = (from.get(shared), to.get(shared)) {
            let folder = folders.entry(from[..shared].to_vec()).or_default();
            folder.entry(importer.clone()).or_default().insert(imported.clone());
        }
    }
    let mut faults = BTreeSet::new();
    for (folder, imports) in &folders {
        for mut cycle in imports.keys().filter_map(|start| shortest_cycle(imports, start)) {
            // Each of its members finds the same cycle.
            let first = (0..cycle.len()).min_by_key(|at| cycle[*at]).unwrap_or(0);
            cycle.rotate_left(first);
            faults.insert(fault(folder, format!("has a cycle: {} > {}", cycle.join(" > "), cycle[0])));
        }
    }
    faults.into_iter().collect()
}

fn shortest_cycle<'i>(
    imports: &'i BTreeMap<String, BTreeSet<String>>,
    start: &'i str,
) -> Option<Vec<&'i str>> {
    let (mut ways, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(way) = ways.pop_front() {
        for next in imports.get(way[way.len() - 1]).into_iter().flatten() {
            if next == start {
                return Some(way);
            }
            if seen.insert(next) {
                ways.push_back([&way[..], &[next]].concat());
            }
        }
    }
    None
}

pub fn loose_files(names: &[String], most: usize) -> Vec<Fault> {
    let too_many = || fault(&[], format!("has more than {most} loose files: {}", names.join(", ")));
    Vec::from_iter((names.len() > most).then(too_many))
}

/// Each type's methods over all of its `impl` blocks, those of traits too. The largest comes first.
pub fn method_counts(source: &Source) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::<String, usize>::new();
    for (home, module) in &source.modules {
        for method in &module.methods {
            let owner = source.follow(home, &method.owner).end.join("::");
            *counts.entry(owner.trim_start_matches("crate::").to_owned()).or_default() += 1;
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, methods)| Reverse(*methods));
    counts
}

pub fn large_types(source: &Source, most: usize) -> Vec<Fault> {
    let large = method_counts(source).into_iter().filter(|(_, methods)| *methods > most);
    large.map(|(place, methods)| Fault { place, what: format!("has {methods} methods") }).collect()
}

pub fn impurities(source: &Source) -> Vec<Fault> {
    let is_within = |inner: &str, outer: &str| format!("{inner}::").starts_with(&format!("{outer}::"));
    let mut faults = BTreeSet::new();
    for (home, module) in &source.modules {
        let full = |path: &Path| source.follow(home, path).end.join("::");
        let named = module.mentioned.iter().map(full);
        let named = named.filter_map(|path| IMPURE.iter().find(|impure| is_within(&path, impure)));
        let globs = module.globs.iter().map(full);
        let globbed = globs.filter_map(|glob| IMPURE.iter().find(|impure| is_within(impure, &glob)));
        faults.extend(named.chain(globbed).map(|impure| fault(home, format!("uses {impure}"))));
    }
    faults.into_iter().collect()
}
