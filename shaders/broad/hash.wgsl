// The query of the `hash` broad phase: one uniform grid in a hash table, so that cells stay small however large the
// world. The kernels come from `broad/oversize` and `broad/wide`.
//
// Reads `starts`, `sorted` and `table`. Appends to `pairs`. Twin of `src/backend/broad/hash.rs`.

#import broad/hashed
#import broad/oversize
#import broad/table
#import common/prelude

fn flat_grid() -> Grid { return grid_on(0u); }
