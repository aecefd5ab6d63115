// `hash`: a uniform grid in a hash table. Twin of `src/broad/hash.rs`.

fn flat_grid() -> Grid { return grid_on(0u); }
