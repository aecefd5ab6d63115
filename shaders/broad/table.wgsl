// Grids of any number of cells, stored in a hash table. The kernel declares `table`, in storage: as a
// uniform it crashes lavapipe 22, which tries to inline it.
// Twin of `src/broad/table.rs`, which describes each part.

#import broad/locate
#import common/prelude

fn bucket_count() -> u32 { return table.bucket_count; }

fn grid_on(level: u32) -> Grid { return Grid(table.grids[level].xy, table.grids[level].zw); }

fn reach_on(level: u32) -> f32 { return bitcast<f32>(bitcast<u32>(table.base_reach) + (level << 23u)); }

fn level_of(reach: f32) -> u32 {
    let above = max(bitcast<i32>(reach), 0) - bitcast<i32>(table.base_reach);
    return min((u32(max(above, 0)) + 0x7fffffu) >> 23u, table.last_level);
}

fn bucket_at(level: u32, place: vec2u) -> u32 {
    let row = ((place.y + level * 1000003u) * 0x9e3779b9u) >> table.hash_shift;
    return (row + place.x) & (table.bucket_count - 1u);
}

fn bucket_of(bound: Bound) -> u32 {
    let level = level_of(bound.reach);
    return bucket_at(level, locate(grid_on(level), bound.centre));
}
