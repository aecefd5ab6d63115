//! Turning a row of four words for each lane into four vectors, and back.
//!
//! x86 shuffles fastest within each 128-bit block of a vector, which the portable operations cannot express. So AVX2
//! and AVX-512 each have a few lines of their own here, and nowhere else.

use fearless_simd::prelude::*;

use super::MAX_LANES;

/// Vector `k` holds the rows of lanes `k`, `k + 4` and so on, one in each block. Transposing each block on its own
/// then gives the columns.
#[inline(always)]
pub(super) fn to_columns<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [S::f32s; 4] {
    transpose_blocks::<S>([join(simd, &row, 0), join(simd, &row, 1), join(simd, &row, 2), join(simd, &row, 3)])
}

#[inline(always)]
pub(super) fn to_column_pairs<'a, S: Simd>(simd: S, row: impl Fn(usize) -> &'a [[f32; 4]; 2]) -> [[S::f32s; 4]; 2] {
    let [[a, e], [b, f]] = [join_pairs(simd, &row, 0), join_pairs(simd, &row, 1)];
    let [[c, g], [d, h]] = [join_pairs(simd, &row, 2), join_pairs(simd, &row, 3)];
    [transpose_blocks::<S>([a, b, c, d]), transpose_blocks::<S>([e, f, g, h])]
}

/// Joins both halves of the rows at once, so that few addresses are held at a time.
#[inline(always)]
fn join_pairs<'a, S: Simd>(simd: S, row: &impl Fn(usize) -> &'a [[f32; 4]; 2], first: usize) -> [S::f32s; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        let [low, high] = x86::join_four_pairs(avx512, [row(first), row(first + 4), row(first + 8), row(first + 12)]);
        return [S::f32s::from_slice(simd, &low), S::f32s::from_slice(simd, &high)];
    }
    let rows = [row(first), row((first + 4) % S::f32s::LEN)];
    [join(simd, &|lane| rows[lane / 4][0], 0), join(simd, &|lane| rows[lane / 4][1], 0)]
}

#[inline(always)]
pub(super) fn to_rows<S: Simd>(columns: [S::f32s; 4]) -> [[f32; 4]; MAX_LANES] {
    let (vectors, mut rows) = (transpose_blocks::<S>(columns), [[0.0; 4]; MAX_LANES]);
    for (lane, row) in rows[..S::f32s::LEN].iter_mut().enumerate() {
        row.copy_from_slice(&vectors[lane % 4].as_slice()[lane / 4 * 4..][..4]);
    }
    rows
}

#[inline(always)]
fn join<S: Simd>(simd: S, row: &impl Fn(usize) -> [f32; 4], first: usize) -> S::f32s {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        let joined = x86::join_four(avx512, [row(first), row(first + 4), row(first + 8), row(first + 12)]);
        return S::f32s::from_slice(simd, &joined);
    } else if let Some(avx2) = simd.level().as_avx2() {
        return S::f32s::from_slice(simd, &x86::join_two(avx2, [row(first), row(first + 4)]));
    }
    S::f32s::from_slice(simd, &row(first))
}

#[inline(always)]
fn transpose_blocks<S: Simd>([a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 4] {
    let ((low_ac, high_ac), (low_bd, high_bd)) = (interleave_blocks::<S>(a, c), interleave_blocks::<S>(b, d));
    let ((a, b), (c, d)) = (interleave_blocks::<S>(low_ac, low_bd), interleave_blocks::<S>(high_ac, high_bd));
    [a, b, c, d]
}

#[inline(always)]
fn interleave_blocks<S: Simd>(a: S::f32s, b: S::f32s) -> (S::f32s, S::f32s) {
    #[cfg(target_arch = "x86_64")]
    if let (simd, Some(avx512)) = (a.token(), a.token().level().as_avx512()) {
        let [low, high] = x86::interleave_four(avx512, a.as_slice(), b.as_slice());
        return (S::f32s::from_slice(simd, &low), S::f32s::from_slice(simd, &high));
    } else if let (simd, Some(avx2)) = (a.token(), a.token().level().as_avx2()) {
        let [low, high] = x86::interleave_two(avx2, a.as_slice(), b.as_slice());
        return (S::f32s::from_slice(simd, &low), S::f32s::from_slice(simd, &high));
    }
    a.interleave(b)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;
    use fearless_simd::prelude::*;
    use fearless_simd::{f32x8, f32x16, kernel};

    kernel!(
        #[inline(always)]
        pub fn join_two(_avx2: Avx2, rows: [[f32; 4]; 2]) -> [f32; 8] {
            cast(_mm256_set_m128(cast(rows[1]), cast(rows[0])))
        }
    );

    kernel!(
        #[inline(always)]
        pub fn join_four(avx512: Avx512, rows: [[f32; 4]; 4]) -> [f32; 16] {
            let joined = _mm512_insertf32x4::<1>(_mm512_castps128_ps512(cast(rows[0])), cast(rows[1]));
            let joined = _mm512_insertf32x4::<3>(_mm512_insertf32x4::<2>(joined, cast(rows[2])), cast(rows[3]));
            f32x16::simd_from(avx512, joined).into()
        }
    );

    kernel!(
        #[inline(always)]
        pub fn join_four_pairs(avx512: Avx512, rows: [&[[f32; 4]; 2]; 4]) -> [[f32; 16]; 2] {
            let ab = _mm512_insertf32x8::<1>(_mm512_castps256_ps512(cast(*rows[0])), cast(*rows[1]));
            let cd = _mm512_insertf32x8::<1>(_mm512_castps256_ps512(cast(*rows[2])), cast(*rows[3]));
            let (low, high) = (_mm512_shuffle_f32x4::<0x88>(ab, cd), _mm512_shuffle_f32x4::<0xdd>(ab, cd));
            [f32x16::simd_from(avx512, low).into(), f32x16::simd_from(avx512, high).into()]
        }
    );

    kernel!(
        #[inline(always)]
        pub fn interleave_two(avx2: Avx2, a: &[f32], b: &[f32]) -> [[f32; 8]; 2] {
            let (a, b) = (f32x8::from_slice(avx2, a).into(), f32x8::from_slice(avx2, b).into());
            [cast(_mm256_unpacklo_ps(a, b)), cast(_mm256_unpackhi_ps(a, b))]
        }
    );

    kernel!(
        #[inline(always)]
        pub fn interleave_four(avx512: Avx512, a: &[f32], b: &[f32]) -> [[f32; 16]; 2] {
            let (a, b) = (f32x16::from_slice(avx512, a).into(), f32x16::from_slice(avx512, b).into());
            let (low, high) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
            [f32x16::simd_from(avx512, low).into(), f32x16::simd_from(avx512, high).into()]
        }
    );
}
