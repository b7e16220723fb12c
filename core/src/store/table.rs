//! In-memory tables that remember what a request touched, so that the engine can hand out exactly
//! those changes, or undo them all when the request is refused.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::storage::{Change, Record};

pub(crate) trait Row: Clone + Serialize + DeserializeOwned {
    const KIND: &'static str;
    /// All the kinds that its rows are stored as.
    const KINDS: &'static [&'static str] = &[Self::KIND];
    type Key: Ord + Clone;
    /// Look-ups derived from the rows. They are never stored.
    type Index: Default;

    fn kind(&self) -> &'static str {
        Self::KIND
    }

    fn key(&self) -> Self::Key;
    fn storage_key(&self) -> String;
    /// Enters this row in the index, or takes it out.
    fn index(&self, index: &mut Self::Index, present: bool);

    fn record(&self) -> Record {
        let body = serde_json::to_string(self).expect("rows are plain data");
        Record { kind: self.kind().to_owned(), key: self.storage_key(), body }
    }
}

pub(crate) struct Table<R: Row> {
    rows: BTreeMap<R::Key, R>,
    index: R::Index,
    /// Each touched row as it was at the last commit.
    before: BTreeMap<R::Key, Option<R>>,
}

impl<R: Row> Default for Table<R> {
    fn default() -> Self {
        Self { rows: BTreeMap::new(), index: R::Index::default(), before: BTreeMap::new() }
    }
}

impl<R: Row> Table<R> {
    pub fn get(&self, key: &R::Key) -> Option<&R> {
        self.rows.get(key)
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &R> {
        self.rows.values()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn by(&self) -> &R::Index {
        &self.index
    }

    pub fn put(&mut self, row: R) {
        self.write(row.key(), Some(row));
    }

    pub fn remove(&mut self, key: &R::Key) {
        if self.rows.contains_key(key) {
            self.write(key.clone(), None);
        }
    }

    pub fn update(&mut self, key: &R::Key, edit: impl FnOnce(&mut R)) {
        let mut row = self[key].clone();
        edit(&mut row);
        self.put(row);
    }

    /// The rows written since the last commit. A removed row is given as it was.
    pub fn touched(&self) -> impl Iterator<Item = &R> {
        self.before.iter().filter_map(|(key, before)| self.rows.get(key).or(before.as_ref()))
    }

    fn write(&mut self, key: R::Key, row: Option<R>) {
        let old = self.swap(key.clone(), row);
        self.before.entry(key).or_insert(old);
    }

    fn swap(&mut self, key: R::Key, row: Option<R>) -> Option<R> {
        if let Some(old) = self.rows.get(&key) {
            old.index(&mut self.index, false);
        }
        let Some(row) = row else { return self.rows.remove(&key) };
        row.index(&mut self.index, true);
        self.rows.insert(key, row)
    }
}

impl<R: Row> std::ops::Index<&R::Key> for Table<R> {
    type Output = R;

    fn index(&self, key: &R::Key) -> &R {
        self.rows.get(key).unwrap_or_else(|| panic!("a {} record is referred to but missing", R::KIND))
    }
}

/// What the engine does to every table alike.
pub(crate) trait AnyTable {
    fn kinds(&self) -> &'static [&'static str];
    fn load(&mut self, body: &str) -> serde_json::Result<()>;
    fn rewrite(&self, body: &str) -> serde_json::Result<String>;
    fn is_touched(&self) -> bool;
    fn commit(&mut self, changes: &mut Vec<Change>);
    fn roll_back(&mut self);
}

impl<R: Row> AnyTable for Table<R> {
    fn kinds(&self) -> &'static [&'static str] {
        R::KINDS
    }

    fn load(&mut self, body: &str) -> serde_json::Result<()> {
        let row: R = serde_json::from_str(body)?;
        self.swap(row.key(), Some(row));
        Ok(())
    }

    fn rewrite(&self, body: &str) -> serde_json::Result<String> {
        rewrite_as::<R>(body)
    }

    fn is_touched(&self) -> bool {
        !self.before.is_empty()
    }

    fn commit(&mut self, changes: &mut Vec<Change>) {
        for (key, before) in std::mem::take(&mut self.before) {
            match (self.rows.get(&key), before) {
                (Some(row), _) => changes.push(Change::Put(row.record())),
                (None, Some(old)) => {
                    changes.push(Change::Delete { kind: old.kind().into(), key: old.storage_key() })
                }
                (None, None) => {}
            }
        }
    }

    fn roll_back(&mut self) {
        for (key, before) in std::mem::take(&mut self.before) {
            self.swap(key, before);
        }
    }
}

/// An index from a key to an ordered set.
pub(crate) struct Groups<K, V>(BTreeMap<K, BTreeSet<V>>);

impl<K, V> Default for Groups<K, V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord, V: Ord> Groups<K, V> {
    pub fn set(&mut self, key: K, value: V, present: bool) {
        if present {
            self.0.entry(key).or_default().insert(value);
        } else if self.0.get_mut(&key).is_some_and(|group| group.remove(&value) && group.is_empty()) {
            self.0.remove(&key);
        }
    }

    pub fn iter(&self, key: &K) -> impl DoubleEndedIterator<Item = &V> + use<'_, K, V> {
        self.0.get(key).into_iter().flatten()
    }

    pub fn iter_from(&self, key: &K, first: V) -> impl Iterator<Item = &V> + use<'_, K, V> {
        self.0.get(key).map(|group| group.range(first..)).into_iter().flatten()
    }

    /// A copy of the group, to walk while the table changes.
    pub fn all(&self, key: &K) -> Vec<V>
    where
        V: Clone,
    {
        self.iter(key).cloned().collect()
    }

    pub fn count(&self, key: &K) -> usize {
        self.0.get(key).map_or(0, BTreeSet::len)
    }

    pub fn contains(&self, key: &K, value: &V) -> bool {
        self.0.get(key).is_some_and(|group| group.contains(value))
    }

    pub fn any(&self, key: &K) -> bool {
        self.0.contains_key(key)
    }

    /// The lowest key and its lowest value.
    pub fn first(&self) -> Option<(&K, &V)> {
        self.0.first_key_value().and_then(|(key, group)| Some((key, group.first()?)))
    }
}

pub(crate) fn rewrite_as<R: Serialize + DeserializeOwned>(body: &str) -> serde_json::Result<String> {
    serde_json::to_string(&serde_json::from_str::<R>(body)?)
}

/// For a type that owns a table as its one field. Anyone may read the table, and only the owner can write it.
macro_rules! read_only {
    ($owner:ty, $row:ty) => {
        impl std::ops::Deref for $owner {
            type Target = $crate::store::table::Table<$row>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl $owner {
            /// For the engine to load, commit and roll back.
            pub fn storage(&mut self) -> &mut dyn $crate::store::table::AnyTable {
                &mut self.0
            }
        }
    };
}

pub(crate) use read_only;
