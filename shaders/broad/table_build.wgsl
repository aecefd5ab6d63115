// Makes `cells.wgsl` sort into a hash table.

#import broad/cells
#import broad/table
#import layout/broad

@group(1) @binding(3) var<storage, read> table: PackedTable;
