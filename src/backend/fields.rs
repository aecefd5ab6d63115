//! The integer sums of time-averaged fields, on the host. Twin of `shaders/measure/fields.wgsl`.

use glam::{IVec2, Vec2};

use crate::common::parallel::*;
use crate::layout::columns::VIRIAL;
use crate::layout::fields::{
    FIELD_AREA, FIELD_COUNT, FIELD_FACTORS, FIELD_FRACTION_BITS, FIELD_SUMS, FIELD_TERM_BITS, FIELD_VIRIAL,
    FIELD_WORDS, FieldGrid,
};
use crate::layout::particle::Disc;
use crate::world::view::View;

/// The slots whose terms are worked out together. They fit in a core's cache.
const BATCH: usize = 8192;

type Sum = [u32; FIELD_WORDS];

/// Adds every particle to `words`, which are laid out as [`FieldGrid::words`] says.
pub(crate) fn sample(grid: &FieldGrid, view: View, words: &mut [u32]) {
    let virials = VIRIAL.map(|name| view.columns.get(name));
    let (too_large, sums) = words.split_last_mut().expect("there is a last word");
    let mut batch = Vec::new();
    for first in (0..view.discs.len()).step_by(BATCH) {
        let terms = (first..view.discs.len().min(first + BATCH)).into_par_iter().with_min_len(512).map(|slot| {
            let virial = virials.map(|column| column.map_or(0.0, |column| f32::from_bits(column[slot])));
            if view.discs[slot].is_gone() { (0, [0.0; FIELD_SUMS]) } else { terms_of(grid, &view.discs[slot], virial) }
        });
        terms.collect_into_vec(&mut batch);
        let fits = sums.par_chunks_mut(grid.words_of_a_sum()).enumerate().map(|(sum, words)| {
            let cells: &mut [Sum] = words.as_chunks_mut().0;
            batch.iter().all(|(cell, terms)| add_term(&mut cells[*cell], terms[sum]))
        });
        *too_large |= u32::from(fits.filter(|fits| !fits).count() > 0);
    }
}

/// A particle's cell, and what it adds to each sum there.
fn terms_of(grid: &FieldGrid, me: &Disc, virial: [f32; 3]) -> (usize, [f32; FIELD_SUMS]) {
    let place = (me.position.max(IVec2::ZERO).as_vec2() * grid.per_step).min(grid.cells.as_vec2());
    let home = place.as_uvec2().min(grid.cells - 1);
    let within = place - home.as_vec2() - Vec2::splat(0.5);
    let (factors, mut terms) = ([1.0, within.x, within.y, me.velocity.x, me.velocity.y], [0.0; FIELD_SUMS]);
    for row in 0..FIELD_FACTORS {
        for column in 0..=row {
            terms[moment_index(row, column)] = me.mass * factors[row] * factors[column];
        }
    }
    (terms[FIELD_COUNT], terms[FIELD_AREA]) = (1.0, me.radius * me.radius);
    terms[FIELD_VIRIAL..].copy_from_slice(&virial);
    ((home.y * grid.cells.x + home.x) as usize, terms)
}

/// Which sum is that of mass times these two factors. `column` is at most `row`.
pub(crate) fn moment_index(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

/// Adds a float to a sum, without its bits that are below the sum's lowest. Returns false if it is too large.
#[inline]
fn add_term(sum: &mut Sum, value: f32) -> bool {
    let exponent = (value.to_bits() >> 23 & 0xff) as i32 - 127;
    let (fraction_bits, term_bits) = (FIELD_FRACTION_BITS as i32, FIELD_TERM_BITS as i32);
    if (-fraction_bits..term_bits).contains(&exponent) {
        let (mantissa, shift) = (value.to_bits() & 0x7f_ffff | 0x80_0000, exponent - 23 + fraction_bits);
        let amount = i128::from(mantissa >> (-shift).max(0)) << shift.max(0);
        let mut carry = if value < 0.0 { -amount } else { amount };
        for word in sum {
            carry += i128::from(*word);
            (*word, carry) = (carry as u32, carry >> 32);
        }
    }
    exponent < term_bits
}

/// Each cell's sums, with their copies added together exactly and then rounded.
pub(crate) fn totals(grid: &FieldGrid, words: &[u32]) -> impl Iterator<Item = [f64; FIELD_SUMS]> {
    let (cells, copies, sums) = (grid.cells.element_product() as usize, grid.copies as usize, words.as_chunks().0);
    let total = move |cell: usize, sum: usize| {
        let (mut total, mut carry): (Sum, u64) = Default::default();
        for (index, word) in total.iter_mut().enumerate() {
            let of_copy = |copy| u64::from((sums[(sum * copies + copy) * cells + cell] as Sum)[index]);
            carry += (0..copies).map(of_copy).sum::<u64>();
            (*word, carry) = (carry as u32, carry >> 32);
        }
        let [lower @ .., top] = total;
        let whole =
            lower.iter().rfold(f64::from(top.cast_signed()), |high, &low| high * 4_294_967_296.0 + f64::from(low));
        whole / (1u64 << FIELD_FRACTION_BITS) as f64
    };
    (0..cells).map(move |cell| std::array::from_fn(|sum| total(cell, sum)))
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;

    #[test]
    fn a_sum_keeps_small_terms_beside_large_ones_and_refuses_what_it_cannot_hold() {
        let grid = FieldGrid { cells: UVec2::ONE, per_step: Vec2::ONE, copies: 2 };
        let mut words = vec![0; grid.words()];
        let copies: &mut [Sum] = words.as_chunks_mut().0;
        for (copy, term) in [(0, 1e18), (1, -0.75), (1, -1e18), (0, 2f32.powi(-48)), (0, 1e-30)] {
            assert!(add_term(&mut copies[copy], term));
        }
        assert!([2e18, f32::NEG_INFINITY, f32::NAN].iter().all(|&term| !add_term(&mut copies[0], term)));
        assert_eq!(totals(&grid, &words).next().unwrap()[0], 2f64.powi(-48) - 0.75);
    }
}
