//! Order among things that depend on each other.

use std::collections::{BTreeMap, BTreeSet};

/// All that can be reached from a node in one step or more.
pub(crate) fn reached<N: Copy + Ord, Next: IntoIterator<Item = N>>(
    from: N,
    next: impl Fn(N) -> Next,
) -> BTreeSet<N> {
    let (mut reached, mut frontier) = (BTreeSet::new(), vec![from]);
    while let Some(node) = frontier.pop() {
        frontier.extend(next(node).into_iter().filter(|other| reached.insert(*other)));
    }
    reached
}

/// Each after those of them that it depends on, and otherwise lowest first. Those in or behind a cycle are left out.
pub(crate) fn in_order<'g, N: Copy + Ord + 'g>(
    nodes: &BTreeSet<N>,
    depends_on: impl Fn(N) -> &'g [N],
) -> Vec<N> {
    let (mut waiting, mut dependents) = (BTreeMap::<N, usize>::new(), BTreeMap::<N, Vec<N>>::new());
    for node in nodes {
        for dependency in depends_on(*node).iter().filter(|other| nodes.contains(other)) {
            *waiting.entry(*node).or_default() += 1;
            dependents.entry(*dependency).or_default().push(*node);
        }
    }
    let mut free = BTreeSet::from_iter(nodes.iter().copied().filter(|node| !waiting.contains_key(node)));
    let mut ordered = Vec::new();
    while let Some(node) = free.pop_first() {
        ordered.push(node);
        for dependent in dependents.remove(&node).unwrap_or_default() {
            if *waiting.entry(dependent).and_modify(|count| *count -= 1).or_default() == 0 {
                free.insert(dependent);
            }
        }
    }
    ordered
}

/// A cycle among these nodes, with its first node repeated at the end.
pub(crate) fn find_cycle<'g, N: Copy + Ord + 'g>(
    mut nodes: BTreeSet<N>,
    depends_on: impl Fn(N) -> &'g [N],
) -> Option<Vec<N>> {
    for node in in_order(&nodes, &depends_on) {
        nodes.remove(&node);
    }
    let mut path = vec![*nodes.first()?];
    let mut places = BTreeMap::from([(path[0], 0)]);
    loop {
        let next = *depends_on(*path.last()?).iter().find(|node| nodes.contains(node))?;
        let seen = places.insert(next, path.len());
        path.push(next);
        if let Some(start) = seen {
            return Some(path.split_off(start));
        }
    }
}
