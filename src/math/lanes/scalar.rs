//! One lane: plain `f32`, `i32`, `bool` and `Vec2`.

use glam::Vec2;

use super::{Floats, Ints, Lanes, Mask, Order, Vector, Wrapping};

impl Mask for bool {
    inlined! {
        fn any(self) -> bool = self;
        fn bits(self) -> u32 = self.into();
    }
}

macro_rules! lanes {
    ($($type:ty),*) => {$(
        impl Lanes for $type {
            type Mask = bool;
            type One = Self;
            inlined! {
                fn or_else(self, mask: bool, other: Self) -> Self = if mask { self } else { other };
                fn only(self, mask: bool) -> Self = if mask { self } else { Self::default() };
                fn lane(self, _: usize) -> Self = self;
            }
        }
    )*};
}
lanes!(f32, i32, Vec2);

macro_rules! order {
    ($($type:ty),*) => {$(
        impl Order<Self> for $type {
            inlined! {
                fn larger(self, other: Self) -> Self = if self > other { self } else { other };
                fn smaller(self, other: Self) -> Self = if self < other { self } else { other };
                fn below(self, other: Self) -> bool = self < other;
                fn above(self, other: Self) -> bool = self > other;
                fn at_most(self, other: Self) -> bool = self <= other;
                fn at_least(self, other: Self) -> bool = self >= other;
                fn equals(self, other: Self) -> bool = self == other;
            }
        }
    )*};
}
order!(f32, i32);

impl Wrapping<Self> for i32 {
    inlined! {
        fn plus(self, other: Self) -> Self = self.wrapping_add(other);
        fn minus(self, other: Self) -> Self = self.wrapping_sub(other);
    }
}

impl Ints for i32 {
    type Floats = f32;
    inlined! {
        fn as_floats(self) -> f32 = f32::from_bits(self as u32);
        fn real(self) -> f32 = self as f32;
        fn shift_left(self, by: u32) -> Self = self << by;
        fn shift_right(self, by: u32) -> Self = (self as u32 >> by) as i32;
    }
}

impl Floats for f32 {
    const LANES: usize = 1;
    type Ints = i32;
    type Vector = Vec2;
    inlined! {
        fn splat(self, value: f32) -> Self = value;
        fn load(self, values: &[f32]) -> Self = values[0];
        fn store(self, values: &mut [f32]) -> () = values[0] = self;
        fn columns(self, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] = row(0);
        fn rows(columns: [Self; 4], mut row: impl FnMut(usize, [f32; 4])) -> () = row(0, columns);
        fn as_ints(self) -> i32 = self.to_bits() as i32;
        // `f32::floor` is a library call on the baseline x86-64.
        fn round_down(self) -> i32 = self as i32 - i32::from((self as i32 as f32) > self);
        fn magnitude(self) -> Self = self.abs();
    }

    #[inline(always)]
    fn write_positions(self, mask: bool, first: u32, positions: &mut [u32]) -> usize {
        positions[0] = first;
        mask.into()
    }

    #[inline(always)]
    fn column_pairs<'a>(self, row: impl Fn(usize) -> &'a [[f32; 4]; 2]) -> [[Self; 4]; 2] {
        *row(0)
    }
}

impl Vector for Vec2 {
    type Floats = f32;
    inlined! {
        fn new(x: f32, y: f32) -> Self = Self { x, y };
        fn x(self) -> f32 = self.x;
        fn y(self) -> f32 = self.y;
    }
}
