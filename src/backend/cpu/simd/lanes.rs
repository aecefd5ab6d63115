//! Eight lanes of AVX2, with the operators and helpers of the scalar code.
//!
//! Safety: every intrinsic here needs only AVX2. The module is private to `simd`, whose entry points check for it.

#![allow(clippy::wildcard_imports, clippy::inline_always)]

use std::arch::x86_64::*;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Mul, Neg, Not, Sub};

use bytemuck::Pod;

use crate::math::{LANES, TINY};

#[derive(Clone, Copy)]
pub(super) struct Floats(__m256);

#[derive(Clone, Copy)]
pub(super) struct Ints(__m256i);

/// The result of a comparison: all ones in the lanes where it is true.
#[derive(Clone, Copy)]
pub(super) struct Mask(__m256);

#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub x: Floats,
    pub y: Floats,
}

macro_rules! operators {
    ($($type:ident: $trait:ident $method:ident $intrinsic:ident;)*) => {$(
        impl<T: Into<$type>> $trait<T> for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(unsafe { $intrinsic(self.0, other.into().0) })
            }
        }
    )*};
}

operators! {
    Floats: Add add _mm256_add_ps;
    Floats: Sub sub _mm256_sub_ps;
    Floats: Mul mul _mm256_mul_ps;
    Ints: Add add _mm256_add_epi32;
    Ints: Sub sub _mm256_sub_epi32;
    Ints: BitAnd bitand _mm256_and_si256;
    Ints: BitOr bitor _mm256_or_si256;
    Mask: BitAnd bitand _mm256_and_ps;
    Mask: BitOr bitor _mm256_or_ps;
}

/// Methods whose body is one expression of intrinsics.
macro_rules! methods {
    ($($(#[$doc:meta])* fn $name:ident $(<const $shift:ident>)? ($($parameters:tt)*)
        -> $result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[allow(unused_unsafe)]
        pub fn $name $(<const $shift: i32>)? ($($parameters)*) -> $result {
            unsafe { $body }
        }
    )*};
}

impl Floats {
    methods! {
        fn splat(value: f32) -> Self = Self(_mm256_set1_ps(value));
        fn bits(self) -> Ints = Ints(_mm256_castps_si256(self.0));
        fn floor(self) -> Ints = Ints(_mm256_cvttps_epi32(_mm256_floor_ps(self.0)));
        fn abs(self) -> Self = (self.bits() & 0x7fff_ffff).as_bits();
        fn larger(self, other: impl Into<Self>) -> Self = Self(_mm256_max_ps(self.0, other.into().0));
        fn smaller(self, other: impl Into<Self>) -> Self = Self(_mm256_min_ps(self.0, other.into().0));
        fn below(self, other: impl Into<Self>) -> Mask = Mask(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.into().0));
        fn above(self, other: impl Into<Self>) -> Mask = Mask(_mm256_cmp_ps::<_CMP_GT_OQ>(self.0, other.into().0));
        /// Zero outside the mask.
        fn only(self, mask: Mask) -> Self = Self(_mm256_and_ps(self.0, mask.0));
        fn flush_tiny(self) -> Self = self.only(!self.abs().below(TINY));
        fn to_array(self) -> [f32; LANES] = bytemuck::cast(self.0);
        fn from_array(values: [f32; LANES]) -> Self = Self(bytemuck::cast(values));
    }

    #[inline(always)]
    pub fn inverse_sqrt(self) -> Self {
        let half = self * 0.5;
        let mut y = (Ints::splat(0x5f37_5a86) - self.bits().shift_right::<1>()).as_bits();
        y = y * (Self::splat(1.5) - half * y * y);
        y = y * (Self::splat(1.5) - half * y * y);
        y + y * (Self::splat(0.5) - half * y * y)
    }

    #[inline(always)]
    pub fn reciprocal(self) -> Self {
        let mut y = (Ints::splat(0x7ef3_11c7) - self.bits()).as_bits();
        y = y * (Self::splat(2.0) - self * y);
        y = y * (Self::splat(2.0) - self * y);
        y + y * (Self::splat(1.0) - self * y)
    }
}

impl Ints {
    methods! {
        fn splat(value: i32) -> Self = Self(_mm256_set1_epi32(value));
        fn lane_numbers() -> Self = Self::from_array([0, 1, 2, 3, 4, 5, 6, 7]);
        fn as_bits(self) -> Floats = Floats(_mm256_castsi256_ps(self.0));
        fn real(self) -> Floats = Floats(_mm256_cvtepi32_ps(self.0));
        fn abs(self) -> Self = Self(_mm256_abs_epi32(self.0));
        fn with_sign_of(self, other: Self) -> Self = Self(_mm256_sign_epi32(self.0, other.0));
        fn max(self, other: impl Into<Self>) -> Self = Self(_mm256_max_epi32(self.0, other.into().0));
        fn min(self, other: impl Into<Self>) -> Self = Self(_mm256_min_epi32(self.0, other.into().0));
        fn shift_left<const BY>(self) -> Self = Self(_mm256_slli_epi32::<BY>(self.0));
        fn shift_right<const BY>(self) -> Self = Self(_mm256_srli_epi32::<BY>(self.0));
        fn above(self, other: impl Into<Self>) -> Mask =
            Mask(Self(_mm256_cmpgt_epi32(self.0, other.into().0)).as_bits().0);
        fn below(self, other: impl Into<Self>) -> Mask = other.into().above(self);
        fn is_zero(self) -> Mask = Mask(Self(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256())).as_bits().0);
        /// Zero outside the mask.
        fn only(self, mask: Mask) -> Self = self.as_bits().only(mask).bits();
        fn to_array(self) -> [u32; LANES] = bytemuck::cast(self.0);
        fn from_array(values: [u32; LANES]) -> Self = Self(bytemuck::cast(values));
    }
}

impl Mask {
    methods! {
        /// A bit for each lane.
        fn bits(self) -> u32 = _mm256_movemask_ps(self.0) as u32;
        fn any(self) -> bool = self.bits() != 0;
        fn select(self, yes: Floats, no: Floats) -> Floats = Floats(_mm256_blendv_ps(no.0, yes.0, self.0));
    }
}

impl Vectors {
    methods! {
        fn splat(value: glam::Vec2) -> Self = Self { x: value.x.into(), y: value.y.into() };
        fn dot(self, other: Self) -> Floats = self.x * other.x + self.y * other.y;
        fn perp(self) -> Self = Self { x: -self.y, y: self.x };
        fn only(self, mask: Mask) -> Self = Self { x: self.x.only(mask), y: self.y.only(mask) };
        fn flush_tiny(self) -> Self = Self { x: self.x.flush_tiny(), y: self.y.flush_tiny() };
        fn rough_length(self) -> Floats =
            self.x.abs().larger(self.y.abs()) + self.x.abs().smaller(self.y.abs()) * 0.4143;
    }
}

/// Trait impls whose one method is one expression.
macro_rules! traits {
    ($(impl $trait:path, $type:ty { $(type $output:ident;)? fn $name:ident($($parameters:tt)*)
        -> $result:ty = $body:expr })*) => {$(
        impl $trait for $type {
            $(type $output = Self;)?
            #[inline(always)]
            fn $name($($parameters)*) -> $result {
                $body
            }
        }
    )*};
}

traits! {
    impl From<f32>, Floats { fn from(value: f32) -> Self = Self::splat(value) }
    impl From<i32>, Ints { fn from(value: i32) -> Self = Self::splat(value) }
    impl Neg, Floats { type Output; fn neg(self) -> Self = (self.bits() + i32::MIN).as_bits() }
    impl Not, Mask { type Output; fn not(self) -> Self =
        Self(unsafe { _mm256_xor_ps(self.0, Ints::splat(-1).as_bits().0) }) }
    impl AddAssign, Floats { fn add_assign(&mut self, other: Self) -> () = *self = *self + other }
    impl AddAssign, Vectors { fn add_assign(&mut self, other: Self) -> () = *self = *self + other }
    impl Add, Vectors { type Output; fn add(self, other: Self) -> Self =
        Self { x: self.x + other.x, y: self.y + other.y } }
    impl Sub, Vectors { type Output; fn sub(self, other: Self) -> Self =
        Self { x: self.x - other.x, y: self.y - other.y } }
    impl Mul<Floats>, Vectors { type Output; fn mul(self, by: Floats) -> Self =
        Self { x: self.x * by, y: self.y * by } }
    impl Mul<f32>, Vectors { type Output; fn mul(self, by: f32) -> Self = self * Floats::splat(by) }
}

/// Turns four rows into four columns, in each half of the vectors.
#[inline(always)]
fn transpose([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
    unsafe {
        let (low_ab, high_ab) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (low_cd, high_cd) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        [
            _mm256_shuffle_ps::<0x44>(low_ab, low_cd),
            _mm256_shuffle_ps::<0xee>(low_ab, low_cd),
            _mm256_shuffle_ps::<0x44>(high_ab, high_cd),
            _mm256_shuffle_ps::<0xee>(high_ab, high_cd),
        ]
    }
}

/// Gathers an item for each lane. An index past the end gives the last item. This is scalar on purpose: moving indices
/// out of a vector takes longer than the loads that wait for them.
#[inline(always)]
pub(super) fn pick<T>(items: &[T], index: impl Fn(usize) -> usize) -> [&T; LANES] {
    let last = items.len().checked_sub(1).expect("there is an item");
    // Safety: the index is clamped into the slice.
    let at = |lane| unsafe { items.get_unchecked(index(lane).min(last)) };
    [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]
}

/// Four words of each lane's item, from word `FIRST` on.
#[inline(always)]
pub(super) fn load<T: Pod, const FIRST: usize>(items: [&T; LANES]) -> [Floats; 4] {
    const { assert!(4 * (FIRST + 4) <= size_of::<T>()) };
    // Safety: the four words lie within an item, whose bytes are all plain data.
    unsafe {
        let row = |lane: usize| std::ptr::from_ref(items[lane]).cast::<f32>().add(FIRST);
        let [a, b, c, d] = transpose([
            _mm256_loadu2_m128(row(4), row(0)),
            _mm256_loadu2_m128(row(5), row(1)),
            _mm256_loadu2_m128(row(6), row(2)),
            _mm256_loadu2_m128(row(7), row(3)),
        ]);
        [Floats(a), Floats(b), Floats(c), Floats(d)]
    }
}

/// The inverse of [`load`]: four words for each lane.
#[inline(always)]
pub(super) fn rows([a, b, c, d]: [Floats; 4]) -> [[u32; 4]; LANES] {
    let [a, b, c, d]: [[[u32; 4]; 2]; 4] = bytemuck::cast(transpose([a.0, b.0, c.0, d.0]));
    [a[0], b[0], c[0], d[0], a[1], b[1], c[1], d[1]]
}
