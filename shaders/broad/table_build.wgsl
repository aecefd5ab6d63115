// The build of `hash` and `levels`: the counting sort of `broad/cells`, into the buckets of a hash table. Reads
// `bounds` and `table`. Writes `starts` and `sorted`.

#import broad/cells
#import broad/table
#import layout/broad

@group(1) @binding(3) var<storage, read> table: PackedTable;
