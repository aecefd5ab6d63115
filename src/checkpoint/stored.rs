//! How a type of the [schema](super::schema) converts to and from the live type that it stores.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec2};

use crate::common::sort::inserted;

pub(super) trait Stored {
    type Live;
    fn store(live: &Self::Live) -> Self;
    fn load(self) -> Self::Live;
}

/// Declares stored structs, as `Name = LiveType { "key" => live_field: StoredType, … }`.
///
/// Fields after `unstored` are not in the file, and load as the value given. Every live field must be in one of the two
/// lists, so adding or renaming one does not compile until the schema lists it.
macro_rules! stored_structs {
    ($($(#[$derive:meta])* $name:ident = $live:path {
        $($(#[$attribute:meta])* $key:literal => $field:ident: $type:ty,)*
    } $(unstored { $($unstored:ident: $value:expr),* })?;)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$derive])*
        pub(super) struct $name {
            $($(#[$attribute])* #[serde(rename = $key)] $field: $type,)*
        }

        impl Stored for $name {
            type Live = $live;

            fn store(live: &$live) -> Self {
                Self { $($field: Stored::store(&live.$field),)* }
            }

            fn load(self) -> $live {
                Self::Live { $($field: self.$field.load(),)* $($($unstored: $value,)*)? }
            }
        }
    )*};
}

/// Declares stored enums in the same way. The items of a tuple variant need names, which the file does not hold.
macro_rules! stored_enums {
    ($($name:ident = $live:path {
        $($key:literal => $variant:ident
            $(($($item:ident: $item_type:ty),*))? $({ $($field_key:literal => $field:ident: $type:ty),* })?,)*
    };)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(super) enum $name {
            $(#[serde(rename = $key)] $variant $(($($item_type),*))? $({ $(#[serde(rename = $field_key)] $field: $type),* })?,)*
        }

        impl Stored for $name {
            type Live = $live;

            fn store(live: &$live) -> Self {
                match live {
                    $(Self::Live::$variant $(($($item),*))? $({ $($field),* })? =>
                        Self::$variant $(($(Stored::store($item)),*))? $({ $($field: Stored::store($field)),* })?,)*
                }
            }

            fn load(self) -> $live {
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? =>
                        Self::Live::$variant $(($($item.load()),*))? $({ $($field: $field.load()),* })?,)*
                }
            }
        }
    )*};
}

pub(super) use {stored_enums, stored_structs};

/// Implements [`Stored`] from the two conversions, written as closures.
macro_rules! convert {
    ($([$($generics:tt)*] $stored:ty => $live:ty, $store:expr, $load:expr;)*) => {$(
        impl<$($generics)*> Stored for $stored {
            type Live = $live;

            fn store(live: &$live) -> Self {
                ($store as fn(&$live) -> Self)(live)
            }

            fn load(self) -> $live {
                ($load as fn(Self) -> $live)(self)
            }
        }
    )*};
}

macro_rules! stored_as_is {
    ($($type:ty),*) => { convert! { $([] $type => $type, Clone::clone, |it| it;)* } };
}

pub(super) use convert;

// `Event` uses its own serde derive, so changing it changes the format.
stored_as_is!(bool, u8, u16, u32, u64, usize, i32, i64, f32, f64, String, IVec2, Vec2, DVec2, DVec3, Arc<[u8]>);
stored_as_is!(crate::EventKind, crate::Party);

convert! {
    [T: Stored] Option<T> => Option<T::Live>, |it| it.as_ref().map(T::store), |it| it.map(T::load);
    [T: Stored] Box<T> => Arc<T::Live>, |it| T::store(it).into(), |it| T::load(*it).into();
    [T: Stored, const N: usize] [T; N] => [T::Live; N], |it| it.each_ref().map(T::store), |it| it.map(T::load);
    [T: Stored] Vec<T> => Vec<T::Live>, |it| it.iter().map(T::store).collect(), |it| it.into_iter().map(T::load).collect();
    [T: Stored] Box<[T]> => Arc<[T::Live]>,
        |it| it.iter().map(T::store).collect(), |it| it.into_iter().map(T::load).collect();
    [T: Stored] VecDeque<T> => VecDeque<T::Live>,
        |it| it.iter().map(T::store).collect(), |it| it.into_iter().map(T::load).collect();
    [T: Stored] BTreeMap<usize, T> => BTreeMap<usize, T::Live>,
        |it| inserted(it.iter().map(|(&key, value)| (key, T::store(value)))),
        |it| inserted(it.into_iter().map(|(key, value)| (key, value.load())));
    [A: Stored, B: Stored] (A, B) => (A::Live, B::Live),
        |(a, b)| (A::store(a), B::store(b)), |(a, b)| (a.load(), b.load());
    [A: Stored, B: Stored, C: Stored] (A, B, C) => (A::Live, B::Live, C::Live),
        |(a, b, c)| (A::store(a), B::store(b), C::store(c)), |(a, b, c)| (a.load(), b.load(), c.load());
}
