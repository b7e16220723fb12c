//! What a file is called once it has left.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::file_name::{numbered, safe_name, split_extension};
use crate::base::ids::TaskId;
use crate::base::text::fold;

/// A document's key, with an extension by which a phone knows how to open it.
pub(super) fn document_name(key: &str, content_type: &str) -> String {
    const EXTENSIONS: [(&str, &str); 7] = [
        ("markdown", ".md"),
        ("json", ".json"),
        ("csv", ".csv"),
        ("html", ".html"),
        ("svg", ".svg"),
        ("xml", ".xml"),
        ("yaml", ".yaml"),
    ];
    let name = safe_name(key);
    if split_extension(&name).1.contains(|c: char| c.is_ascii_alphabetic()) {
        return name;
    }
    let known = EXTENSIONS.iter().find(|(kind, _)| content_type.contains(kind));
    name + known.map_or(".txt", |(_, extension)| extension)
}

/// Names that differ even where case does not count. Those that clash start with their task's id.
pub(super) fn distinct(named: &[(TaskId, &str)]) -> Vec<String> {
    let top = |name: &str| fold(name.split('/').next().unwrap_or_default());
    let mut tasks = BTreeMap::<_, BTreeSet<_>>::new();
    for (task, name) in named {
        tasks.entry(top(name)).or_default().insert(task);
    }
    let mut taken = BTreeSet::new();
    let choose = |(task, name): &(TaskId, &str)| {
        let name = if tasks[&top(name)].len() > 1 { format!("{task}-{name}") } else { (*name).to_owned() };
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |at| at + 1));
        let mut choices = (1..).map(|number| format!("{folder}{}", numbered(file, number)));
        choices.find(|choice| taken.insert(fold(choice))).expect("the numbers do not end")
    };
    named.iter().map(choose).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_files_get_one_name() {
        let named = [(1, "a.md"), (2, "A.md"), (2, "a.md"), (2, "b.md"), (3, "v1.0/x"), (3, "v1.0/X")];
        assert_eq!(
            distinct(&named.map(|(task, name)| (TaskId(task), name))),
            ["t0001-a.md", "t0002-A.md", "t0002-a-2.md", "b.md", "v1.0/x", "v1.0/X-2"]
        );
    }
}
