//! Parallel iterators. A page has one thread, so there they are plain iterators under rayon's names, which makes the
//! module both smaller and quicker.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use rayon::{current_num_threads, prelude::*, scope};

#[cfg(target_arch = "wasm32")]
pub(crate) use self::serial::*;

#[cfg(target_arch = "wasm32")]
mod serial {
    use std::slice::{Chunks, ChunksExact, ChunksMut, Iter, IterMut};

    pub(crate) fn current_num_threads() -> usize {
        1
    }

    pub(crate) fn scope<T>(work: impl FnOnce(&()) -> T) -> T {
        work(&())
    }

    pub(crate) trait IntoParallelIterator: IntoIterator + Sized {
        fn into_par_iter(self) -> Self::IntoIter {
            self.into_iter()
        }
    }

    impl<T: IntoIterator> IntoParallelIterator for T {}

    /// A tuple of sequences, as a sequence of tuples.
    pub(crate) trait MultiZip {
        type Item;

        fn into_par_iter(self) -> impl Iterator<Item = Self::Item>;
    }

    macro_rules! multi_zips {
        ($(($($type:ident $index:tt),*))*) => {$(
            impl<$($type: IntoIterator),*> MultiZip for ($($type,)*) {
                type Item = ($($type::Item,)*);

                fn into_par_iter(self) -> impl Iterator<Item = Self::Item> {
                    let mut sequences = ($(self.$index.into_iter(),)*);
                    std::iter::from_fn(move || Some(($(sequences.$index.next()?,)*)))
                }
            }
        )*};
    }

    multi_zips! {
        (A 0, B 1)
        (A 0, B 1, C 2)
        (A 0, B 1, C 2, D 3)
        (A 0, B 1, C 2, D 3, E 4)
        (A 0, B 1, C 2, D 3, E 4, F 5)
        (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    }

    pub(crate) trait ParallelIterator: Iterator + Sized {
        fn with_min_len(self, _: usize) -> Self {
            self
        }

        fn reduce_with(self, join: impl FnMut(Self::Item, Self::Item) -> Self::Item) -> Option<Self::Item> {
            self.reduce(join)
        }

        fn try_reduce_with<T>(mut self, join: impl Fn(T, T) -> Option<T>) -> Option<Option<T>>
        where
            Self: Iterator<Item = Option<T>>,
        {
            let first = self.next()?;
            Some(first.and_then(|first| self.try_fold(first, |all, item| join(all, item?))))
        }

        fn collect_into_vec(self, items: &mut Vec<Self::Item>) {
            items.clear();
            items.extend(self);
        }

        fn flat_map_iter<U: IntoIterator>(self, map: impl FnMut(Self::Item) -> U) -> impl Iterator<Item = U::Item> {
            self.flat_map(map)
        }

        fn for_each_init<T>(self, init: impl FnOnce() -> T, mut visit: impl FnMut(&mut T, Self::Item)) {
            let mut state = init();
            self.for_each(|item| visit(&mut state, item));
        }
    }

    impl<T: Iterator> ParallelIterator for T {}

    pub(crate) trait ParallelSlice<T>: AsRef<[T]> + AsMut<[T]> {
        fn par_iter(&self) -> Iter<'_, T> {
            self.as_ref().iter()
        }

        fn par_iter_mut(&mut self) -> IterMut<'_, T> {
            self.as_mut().iter_mut()
        }

        fn par_chunks(&self, size: usize) -> Chunks<'_, T> {
            self.as_ref().chunks(size)
        }

        fn par_chunks_exact(&self, size: usize) -> ChunksExact<'_, T> {
            self.as_ref().chunks_exact(size)
        }

        fn par_chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
            self.as_mut().chunks_mut(size)
        }

        fn par_sort_unstable(&mut self)
        where
            T: Ord,
        {
            self.as_mut().sort_unstable();
        }

        fn par_sort_unstable_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
            self.as_mut().sort_unstable_by_key(key);
        }
    }

    impl<T> ParallelSlice<T> for [T] {}
}
