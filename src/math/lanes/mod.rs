//! Arithmetic over lanes. Code that is generic over [`Floats`] is written once, and runs on one `f32` or on a SIMD
//! vector of them with the same bits in each lane.
//!
//! Such code has masks in place of branches, and may skip work that no lane needs with `if mask.any()`. For one lane
//! that is an ordinary branch. It must be `#[inline(always)]`, to be compiled for its caller's instruction set.

/// Methods that are one expression each, and always inlined.
macro_rules! inlined {
    ($(fn $name:ident($($parameters:tt)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameters)*) -> $result {
            $body
        }
    )*};
}

mod scalar;
mod transpose;
mod vector;

use std::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

pub(crate) use self::vector::{InstructionSet, WideFloats, with_lanes};
use super::set_bits;

/// The most lanes of any instruction set.
pub(crate) const MAX_LANES: usize = 16;

/// A truth value in each lane.
pub(crate) trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn any(self) -> bool;

    /// A bit for each lane that is true.
    fn bits(self) -> u32;

    /// This mask if `condition` holds, and otherwise no lanes.
    #[inline(always)]
    fn when(self, condition: bool) -> Self {
        if condition { self } else { self & !self }
    }

    #[inline(always)]
    fn has(self, lane: usize) -> bool {
        self.bits() >> lane & 1 != 0
    }

    #[inline(always)]
    fn lanes(self) -> impl Iterator<Item = usize> {
        set_bits(self.bits())
    }
}

/// Any value that has lanes.
pub(crate) trait Lanes: Copy {
    type Mask: Mask;
    /// The value of one lane.
    type One;

    /// This value in the lanes of `mask`, and `other` in the rest.
    fn or_else(self, mask: Self::Mask, other: Self) -> Self;

    /// Zero outside the mask.
    fn only(self, mask: Self::Mask) -> Self;

    fn lane(self, lane: usize) -> Self::One;
}

/// Comparison with other lanes, or with one number. Which of two equal numbers is the larger is unspecified.
pub(crate) trait Order<Other>: Lanes {
    fn larger(self, other: Other) -> Self;
    fn smaller(self, other: Other) -> Self;
    fn below(self, other: Other) -> Self::Mask;
    fn above(self, other: Other) -> Self::Mask;
    fn at_most(self, other: Other) -> Self::Mask;
    fn at_least(self, other: Other) -> Self::Mask;
    fn equals(self, other: Other) -> Self::Mask;
}

/// Integer sums that wrap round.
pub(crate) trait Wrapping<Other> {
    fn plus(self, other: Other) -> Self;
    fn minus(self, other: Other) -> Self;
}

pub(crate) trait Ints:
    Lanes<One = i32>
    + Order<Self>
    + Order<i32>
    + Wrapping<Self>
    + Wrapping<i32>
    + BitAnd<Output = Self>
    + BitAnd<i32, Output = Self>
    + BitOr<Output = Self>
{
    type Floats;

    /// The floats that have these bits.
    fn as_floats(self) -> Self::Floats;
    /// The nearest floats.
    fn real(self) -> Self::Floats;
    fn shift_left(self, by: u32) -> Self;
    /// Shifts zeros in.
    fn shift_right(self, by: u32) -> Self;
}

/// A method that makes new lanes takes `self` only as proof that the processor has the instructions.
pub(crate) trait Floats:
    Lanes<One = f32>
    + Order<Self>
    + Order<f32>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    const LANES: usize;
    type Ints: Ints<Floats = Self, Mask = Self::Mask>;
    type Vector: Vector<Floats = Self, Mask = Self::Mask>;

    fn splat(self, value: f32) -> Self;
    /// The first [`LANES`](Self::LANES) values.
    fn load(self, values: &[f32]) -> Self;
    fn store(self, values: &mut [f32]);
    /// Transposes a row of four words for each lane into four columns.
    fn columns(self, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4];
    /// As [`columns`](Self::columns), for rows of eight words.
    fn column_pairs<'a>(self, row: impl Fn(usize) -> &'a [[f32; 4]; 2]) -> [[Self; 4]; 2];
    /// The inverse of [`columns`](Self::columns): passes on each lane's row, in order.
    fn rows(columns: [Self; 4], row: impl FnMut(usize, [f32; 4]));

    /// Writes `first` plus the number of each lane of a mask, and returns how many. It may write a value for every lane.
    fn write_positions(self, mask: Self::Mask, first: u32, positions: &mut [u32]) -> usize;

    fn as_ints(self) -> Self::Ints;
    /// Rounds down. The result must fit.
    fn round_down(self) -> Self::Ints;
    fn magnitude(self) -> Self;

    #[inline(always)]
    fn zero(self) -> Self {
        self.splat(0.0)
    }

    #[inline(always)]
    fn splat_int(self, value: i32) -> Self::Ints {
        self.splat(f32::from_bits(value as u32)).as_ints()
    }

    #[inline(always)]
    fn splat_vector(self, value: glam::Vec2) -> Self::Vector {
        Self::Vector::new(self.splat(value.x), self.splat(value.y))
    }

    /// The lanes before `count`.
    #[inline(always)]
    fn first_lanes(self, count: usize) -> Self::Mask {
        const NUMBERS: [f32; MAX_LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
        self.load(&NUMBERS).below(count as i32 as f32)
    }

    #[inline(always)]
    fn no_lanes(self) -> Self::Mask {
        self.first_lanes(0)
    }
}

/// A plane vector in each lane.
pub(crate) trait Vector:
    Lanes<One = glam::Vec2>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Self::Floats, Output = Self>
    + Mul<f32, Output = Self>
{
    type Floats: Floats<Vector = Self, Mask = Self::Mask>;

    fn new(x: Self::Floats, y: Self::Floats) -> Self;
    fn x(self) -> Self::Floats;
    fn y(self) -> Self::Floats;

    #[inline(always)]
    fn dot(self, other: Self) -> Self::Floats {
        self.x() * other.x() + self.y() * other.y()
    }

    #[inline(always)]
    fn perp_dot(self, other: Self) -> Self::Floats {
        self.x() * other.y() - self.y() * other.x()
    }

    #[inline(always)]
    fn length_squared(self) -> Self::Floats {
        self.dot(self)
    }

    /// Turned a quarter anticlockwise.
    #[inline(always)]
    fn perp(self) -> Self {
        Self::new(-self.y(), self.x())
    }
}
