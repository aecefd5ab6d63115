//! A stable sort that the WebAssembly module holds only once. The standard one is faster, but is compiled again for each
//! caller, at about 8 kB. So the module keeps that for sorts that are long or frequent, and a desktop uses it for all.

use std::cmp::Ordering;

pub(crate) trait SortRarely<T> {
    fn sort_rarely_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn sort_rarely_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.sort_rarely_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SortRarely<T> for [T] {
    fn sort_rarely_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        if cfg!(target_arch = "wasm32") { sort_by_swaps(self, compare) } else { self.sort_by(compare) }
    }
}

fn sort_by_swaps<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    let swaps = swaps_that_sort(items.len(), &mut |a, b| compare(&items[a], &items[b]));
    swaps.into_iter().enumerate().for_each(|(at, from)| items.swap(at, from));
}

/// Collects a small `BTreeMap` or `BTreeSet` an item at a time, as `collect` would compile a sort for it.
pub(crate) fn inserted<T, C: Default + Extend<T>>(items: impl Iterator<Item = T>) -> C {
    let mut all = C::default();
    all.extend(items);
    all
}

/// For each place in turn, the place to swap it with.
fn swaps_that_sort(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<_> = (0..len).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for at in 0..len {
        // What was at an earlier place has been swapped on from there.
        while sources[at] < at {
            sources[at] = sources[sources[at]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::hash_u32;

    #[test]
    fn it_gives_what_the_standard_stable_sort_does() {
        for len in 0..200 {
            let mut items: Vec<_> = (0..len).map(|index| (hash_u32(1000 * len + index) % 20, index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by_swaps(&mut items, |a, b| a.0.cmp(&b.0));
            assert_eq!(items, expected);
        }
    }
}
