// Maps the cells of one or more grids to the buckets of one hash table. Each level's cells fit bounds of twice the
// reach of the level below. Only the row is hashed, so the cells of a row take consecutive buckets and stay adjacent in
// memory.
//
// The importer declares `table: PackedTable`, in storage: as a uniform it crashes lavapipe 22, which tries to inline
// it. Twin of `src/backend/broad/table.rs`.

#import broad/locate
#import common/prelude

fn bucket_count() -> u32 { return table.bucket_count; }

fn grid_on(level: u32) -> Grid { return Grid(table.grids[level].xy, table.grids[level].zw); }

// The greatest reach that fits a level's cells. Adding 1 << 23 to a float's bits doubles it.
fn reach_on(level: u32) -> f32 { return bitcast<f32>(bitcast<u32>(table.base_reach) + (level << 23u)); }

// The lowest level that fits a reach. The last level takes every larger bound too.
fn level_of(reach: f32) -> u32 {
    let above = max(bitcast<i32>(reach), 0) - bitcast<i32>(table.base_reach);
    return min((u32(max(above, 0)) + 0x7fffffu) >> 23u, table.last_level);
}

// Fibonacci hashing spreads consecutive rows evenly over the table.
fn bucket_at(level: u32, cell: vec2u) -> u32 {
    let row = ((cell.y + level * 1000003u) * 0x9e3779b9u) >> table.hash_shift;
    return (row + cell.x) & (table.bucket_count - 1u);
}

fn bucket_of(bound: Bound) -> u32 {
    let level = level_of(bound.reach);
    return bucket_at(level, locate(grid_on(level), bound.centre));
}
