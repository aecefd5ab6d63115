//! As many lanes as the processor has, through `fearless_simd`: SSE, AVX2, AVX-512, NEON or WebAssembly's SIMD.

use std::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

use fearless_simd::Level;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::{Floats, Ints, Lanes, MAX_LANES, Mask, Order, Vector, Wrapping};

/// Evaluates an expression with `lanes` bound to [`Floats`] of an [`InstructionSet`], and compiled for it.
macro_rules! with_lanes {
    ($set:expr, |$lanes:ident| $body:expr) => {
        match $set.0 {
            Some(level) => fearless_simd::dispatch!(level, simd => {
                let $lanes = $crate::math::lanes::WideFloats::new(simd);
                $body
            }),
            // A browser always has vectors, so its module leaves the rest out.
            #[cfg(target_arch = "wasm32")]
            None => unreachable!(),
            #[cfg(not(target_arch = "wasm32"))]
            None => {
                let $lanes = 0.0_f32;
                $body
            }
        }
    };
}
pub(crate) use with_lanes;

/// None stands for one lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InstructionSet(pub Option<Level>);

impl InstructionSet {
    /// The widest that this processor has.
    pub fn best() -> Self {
        Self(Some(Level::new()))
    }

    /// One lane, and then every instruction set that this processor has.
    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let narrower = [best.as_sse2().map(Level::Sse2), best.as_avx2().map(Level::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let narrower = [None];
        [None].into_iter().chain(narrower.into_iter().flatten().chain([best]).map(Some)).map(Self).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct WideMask<S: Simd>(S::mask32s);

#[derive(Clone, Copy)]
pub(crate) struct WideInts<S: Simd>(S::i32s);

#[derive(Clone, Copy)]
pub(crate) struct WideFloats<S: Simd>(S::f32s);

#[derive(Clone, Copy)]
pub(crate) struct WideVector<S: Simd>(WideFloats<S>, WideFloats<S>);

macro_rules! operators {
    ($($type:ident: $trait:ident $(<$other:ty>)? { fn $name:ident($($parameters:tt)*) = $body:expr })*) => {$(
        impl<S: Simd> $trait $(<$other>)? for $type<S> {
            type Output = Self;
            inlined! { fn $name($($parameters)*) -> Self = $body; }
        }
    )*};
}

operators! {
    WideMask: BitAnd { fn bitand(self, other: Self) = Self(self.0 & other.0) }
    WideMask: BitOr { fn bitor(self, other: Self) = Self(self.0 | other.0) }
    WideMask: Not { fn not(self) = Self(!self.0) }
    WideInts: BitAnd { fn bitand(self, other: Self) = Self(self.0 & other.0) }
    WideInts: BitAnd<i32> { fn bitand(self, other: i32) = Self(self.0 & other) }
    WideInts: BitOr { fn bitor(self, other: Self) = Self(self.0 | other.0) }
    WideFloats: Neg { fn neg(self) = Self(-self.0) }
    WideFloats: Add { fn add(self, other: Self) = Self(self.0 + other.0) }
    WideFloats: Sub { fn sub(self, other: Self) = Self(self.0 - other.0) }
    WideFloats: Mul { fn mul(self, other: Self) = Self(self.0 * other.0) }
    WideFloats: Add<f32> { fn add(self, other: f32) = Self(self.0 + other) }
    WideFloats: Sub<f32> { fn sub(self, other: f32) = Self(self.0 - other) }
    WideFloats: Mul<f32> { fn mul(self, other: f32) = Self(self.0 * other) }
    WideVector: Neg { fn neg(self) = Self(-self.0, -self.1) }
    WideVector: Add { fn add(self, other: Self) = Self(self.0 + other.0, self.1 + other.1) }
    WideVector: Sub { fn sub(self, other: Self) = Self(self.0 - other.0, self.1 - other.1) }
    WideVector: Mul<WideFloats<S>> { fn mul(self, by: WideFloats<S>) = Self(self.0 * by, self.1 * by) }
    WideVector: Mul<f32> { fn mul(self, by: f32) = Self(self.0 * by, self.1 * by) }
}

/// WebAssembly's own `max` and `min` spend eight x86 instructions on NaN and −0, and a comparison with a select is one.
const SELECTS_EXTREMES: bool = cfg!(target_arch = "wasm32");

macro_rules! numbers {
    ($($type:ident of $one:ty),*) => {$(
        impl<S: Simd> Lanes for $type<S> {
            type Mask = WideMask<S>;
            type One = $one;
            inlined! {
                fn or_else(self, mask: WideMask<S>, other: Self) -> Self = Self(mask.0.select(self.0, other.0));
                fn only(self, mask: WideMask<S>) -> Self =
                    Self(mask.0.select(self.0, SimdBase::splat(self.0.token(), <$one>::default())));
                fn lane(self, lane: usize) -> $one = self.0[lane];
            }
        }
        numbers!(@order $type, Self, |other| other.0);
        numbers!(@order $type, $one, |other| other);
    )*};
    (@order $type:ident, $other:ty, |$name:ident| $value:expr) => {
        impl<S: Simd> Order<$other> for $type<S> {
            inlined! {
                fn larger(self, $name: $other) -> Self = match SELECTS_EXTREMES {
                    true => Self(self.0.simd_gt($value).select(self.0, $value.simd_into(self.0.token()))),
                    false => Self(self.0.max($value)),
                };
                fn smaller(self, $name: $other) -> Self = match SELECTS_EXTREMES {
                    true => Self(self.0.simd_lt($value).select(self.0, $value.simd_into(self.0.token()))),
                    false => Self(self.0.min($value)),
                };
                fn below(self, $name: $other) -> WideMask<S> = WideMask(self.0.simd_lt($value));
                fn above(self, $name: $other) -> WideMask<S> = WideMask(self.0.simd_gt($value));
                fn at_most(self, $name: $other) -> WideMask<S> = WideMask(self.0.simd_le($value));
                fn at_least(self, $name: $other) -> WideMask<S> = WideMask(self.0.simd_ge($value));
                fn equals(self, $name: $other) -> WideMask<S> = WideMask(self.0.simd_eq($value));
            }
        }
    };
}
numbers!(WideFloats of f32, WideInts of i32);

impl<S: Simd> Mask for WideMask<S> {
    inlined! {
        fn any(self) -> bool = self.0.any_true();
        fn bits(self) -> u32 = self.0.to_bitmask() as u32;
    }
}

impl<S: Simd> Wrapping<Self> for WideInts<S> {
    inlined! {
        fn plus(self, other: Self) -> Self = Self(self.0 + other.0);
        fn minus(self, other: Self) -> Self = Self(self.0 - other.0);
    }
}

impl<S: Simd> Wrapping<i32> for WideInts<S> {
    inlined! {
        fn plus(self, other: i32) -> Self = Self(self.0 + other);
        fn minus(self, other: i32) -> Self = Self(self.0 - other);
    }
}

impl<S: Simd> Ints for WideInts<S> {
    type Floats = WideFloats<S>;
    inlined! {
        fn as_floats(self) -> WideFloats<S> = WideFloats(self.0.bitcast());
        fn real(self) -> WideFloats<S> = WideFloats(self.0.to_float());
        fn shift_left(self, by: u32) -> Self = Self(self.0 << by);
        fn shift_right(self, by: u32) -> Self = Self((self.0.bitcast::<S::u32s>() >> by).bitcast());
    }
}

impl<S: Simd> Lanes for WideVector<S> {
    type Mask = WideMask<S>;
    type One = Vec2;
    inlined! {
        fn or_else(self, mask: WideMask<S>, other: Self) -> Self =
            Self(self.0.or_else(mask, other.0), self.1.or_else(mask, other.1));
        fn only(self, mask: WideMask<S>) -> Self = Self(self.0.only(mask), self.1.only(mask));
        fn lane(self, lane: usize) -> Vec2 = Vec2::new(self.0.lane(lane), self.1.lane(lane));
    }
}

impl<S: Simd> Vector for WideVector<S> {
    type Floats = WideFloats<S>;
    inlined! {
        fn new(x: WideFloats<S>, y: WideFloats<S>) -> Self = Self(x, y);
        fn x(self) -> WideFloats<S> = self.0;
        fn y(self) -> WideFloats<S> = self.1;
    }
}

impl<S: Simd> Floats for WideFloats<S> {
    const LANES: usize = S::f32s::LEN;
    type Ints = WideInts<S>;
    type Vector = WideVector<S>;

    inlined! {
        fn splat(self, value: f32) -> Self = Self(S::f32s::splat(self.0.token(), value));
        fn load(self, values: &[f32]) -> Self = Self(S::f32s::from_slice(self.0.token(), &values[..Self::LANES]));
        fn store(self, values: &mut [f32]) -> () = self.0.store_slice(&mut values[..Self::LANES]);
        fn as_ints(self) -> WideInts<S> = WideInts(self.0.bitcast());
        fn round_down(self) -> WideInts<S> = WideInts(self.0.floor().to_int());
        fn magnitude(self) -> Self = Self(self.0.abs());
    }

    #[inline(always)]
    fn write_positions(self, mask: WideMask<S>, first: u32, positions: &mut [u32]) -> usize {
        let numbers = S::u32s::from_fn(self.0.token(), |lane| lane as u32);
        (numbers + first).compress(mask.0).store_slice(&mut positions[..Self::LANES]);
        mask.bits().count_ones() as usize
    }

    #[inline(always)]
    fn columns(self, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let [a, b, c, d] = super::transpose::to_columns(self.0.token(), row);
        [Self(a), Self(b), Self(c), Self(d)]
    }

    #[inline(always)]
    fn column_pairs<'a>(self, row: impl Fn(usize) -> &'a [[f32; 4]; 2]) -> [[Self; 4]; 2] {
        let [[a, b, c, d], [e, f, g, h]] = super::transpose::to_column_pairs(self.0.token(), row);
        [[Self(a), Self(b), Self(c), Self(d)], [Self(e), Self(f), Self(g), Self(h)]]
    }

    #[inline(always)]
    fn rows([a, b, c, d]: [Self; 4], mut row: impl FnMut(usize, [f32; 4])) {
        let rows: [[f32; 4]; MAX_LANES] = super::transpose::to_rows::<S>([a.0, b.0, c.0, d.0]);
        for (lane, &words) in rows[..Self::LANES].iter().enumerate() {
            row(lane, words);
        }
    }
}

impl<S: Simd> WideFloats<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(S::f32s::splat(simd, 0.0))
    }
}
