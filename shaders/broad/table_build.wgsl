// Makes `cells.wgsl` sort into a hash table.

@group(1) @binding(3) var<storage, read> table: Table;
