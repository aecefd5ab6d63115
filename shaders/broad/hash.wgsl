// `hash`: a uniform grid in a hash table. Twin of `src/broad/hash.rs`.

#import broad/hashed
#import broad/oversize
#import broad/table
#import common/prelude

fn flat_grid() -> Grid { return grid_on(0u); }
