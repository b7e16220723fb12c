//! Which files some tasks have between them, each once and under a name of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::names::{distinct, document_name};
use crate::base::file_name::safe_name;
use crate::base::graph::reached;
use crate::base::ids::TaskId;
use crate::protocol::DeliverableKind;
use crate::teams::context::World;
use crate::teams::memory::Document;
use crate::teams::prompts::files_out;
use crate::teams::runs::Run;
use crate::teams::tasks::{Deliverable, Kept, KeptFile, Task};

#[derive(Default)]
pub(crate) struct Listing<'w> {
    pub files: Vec<Listed<'w>>,
    /// A sentence for each that may not leave.
    pub left_out: Vec<String>,
}

pub(crate) struct Listed<'w> {
    pub task: TaskId,
    /// A file from a folder that was handed in has that folder's name before its own.
    pub name: String,
    pub content: Content<'w>,
}

pub(crate) enum Content<'w> {
    Copy { path: &'w str, bytes: u64, original: String },
    Document(&'w Document),
}

/// The full path of one of Troupe's copies.
pub(crate) fn whole_path(world: &World<'_>, path: &str) -> String {
    Path::new(world.archive.state_folder().unwrap_or_default()).join(path).to_string_lossy().into_owned()
}

pub(crate) fn listing<'w>(world: &'w World<'_>, run: &Run, tasks: &[&'w Task]) -> Listing<'w> {
    let (mut listing, replaced) = (Listing::default(), replaced(tasks));
    for task in tasks {
        for item in task.deliverables.iter().filter(|it| !replaced.contains(&(task.id, &*it.location))) {
            match item.kind {
                DeliverableKind::Doc => listing.add_document(world, run, task.id, &item.location),
                DeliverableKind::File if item.files.is_empty() => {
                    listing.left_out.push(files_out::never_kept(&item.location));
                }
                _ => item.files.iter().for_each(|file| listing.add_file(task.id, item, file)),
            }
        }
    }
    let (mut versions, mut keys, mut sentences) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    listing.files.retain(|file| match file.content {
        Content::Copy { path, .. } => versions.insert(path),
        Content::Document(document) => keys.insert(&document.slot.key),
    });
    listing.left_out.retain(|sentence| sentences.insert(sentence.clone()));
    let names = distinct(&Vec::from_iter(listing.files.iter().map(|file| (file.task, &*file.name))));
    listing.files.iter_mut().zip(names).for_each(|(file, name)| file.name = name);
    listing
}

impl<'w> Listing<'w> {
    fn add_document(&mut self, world: &'w World<'_>, run: &Run, task: TaskId, key: &str) {
        let Some(document) = world.document_of(run, key) else {
            return self.left_out.push(files_out::no_document(key));
        };
        let name = document_name(key, &document.content_type);
        self.files.push(Listed { task, name, content: Content::Document(document) });
    }

    fn add_file(&mut self, task: TaskId, item: &Deliverable, KeptFile { within, kept }: &'w KeptFile) {
        match *kept {
            Kept::Copy { ref path, bytes } => {
                let parts = std::iter::once(&*item.location).chain(within.split_terminator('/'));
                let name = Vec::from_iter(parts.map(safe_name)).join("/");
                let original = path_in(item, within);
                self.files.push(Listed { task, name, content: Content::Copy { path, bytes, original } });
            }
            Kept::Refused(ref flaw) => self.left_out.push(files_out::refused(&path_in(item, within), flaw)),
        }
    }
}

fn path_in(item: &Deliverable, within: &str) -> String {
    match within {
        "" => item.location.to_string(),
        _ => format!("{}/{within}", item.location.trim_end_matches('/')),
    }
}

/// The files that a task which builds on theirs has handed in again. Tasks that only happen to use one path,
/// such as the items of a list, each keep their own.
fn replaced<'w>(tasks: &[&'w Task]) -> BTreeSet<(TaskId, &'w str)> {
    let (mut holders, mut sources) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for task in tasks {
        sources.entry(task.id).or_default().extend(&task.depends_on);
        task.whole().into_iter().for_each(|whole| sources.entry(whole).or_default().push(task.id));
        let has_copy = |item: &&Deliverable| item.files.iter().any(|it| matches!(it.kept, Kept::Copy { .. }));
        for item in task.deliverables.iter().filter(has_copy) {
            holders.entry(&*item.location).or_default().push(task.id);
        }
    }
    let mut replaced = BTreeSet::new();
    for (location, ids) in holders.into_iter().filter(|(_, ids)| ids.len() > 1) {
        for id in ids.into_iter().rev() {
            if !replaced.contains(&(id, location)) {
                let earlier = reached(id, |id| sources.get(&id).cloned().unwrap_or_default());
                replaced.extend(earlier.into_iter().map(|id| (id, location)));
            }
        }
    }
    replaced
}
