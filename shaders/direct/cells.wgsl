// A direct rebuild makes each particle's list straight from the grid, in four dispatches, with no list of pairs:
// `count` the particles of each cell, `allocate` slots to the cells, `place` each particle in its cell's slots, and
// `list` its neighbours. It suits bounds of like size, and declines others: the host then rebuilds from pairs.
//
// This file says where a cell's slots are. The cells of one block of SCAN_BLOCK are contiguous, but blocks reserve their
// slots in any order. So `cell_starts` has one more word after each block's, for the end of its last cell.

#import broad/dense
#import broad/locate
#import common/prelude
#import layout/broad

// A cell's slots run from the word of `cell_starts` at this index up to the next word.
fn cell_start_index(cell: u32) -> u32 { return cell + cell / SCAN_BLOCK; }

// Empty slots are counted in one cell past the grid.
fn cell_of(disc: Disc) -> u32 {
    return select(cell_index(locate(plan.grid, disc.position)), bucket_count(), is_gone(disc));
}
