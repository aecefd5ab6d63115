// Reads the cells of a hash table, for `hash` and `levels`. Twin of `Hashed` in `src/broad/table.rs`.

#import broad/pairs
#import broad/stencil
#import broad/table
#import common/prelude
#import layout/broad

@group(1) @binding(2) var<storage, read> starts: array<u32>;
@group(1) @binding(3) var<storage, read> sorted: array<Bound>;
@group(1) @binding(4) var<storage, read> table: PackedTable;

fn has_bound(at: u32) -> bool { return at < starts[bucket_count()]; }
fn bound_at(at: u32) -> Bound { return sorted[at]; }

fn meet(visit: Visit, stretch: Stretch) {
    // Other cells share these buckets. Were their bounds not told apart, a pair could be met twice.
    let start = vec2u(stretch.columns.x, stretch.row);
    let stop = vec2u(stretch.columns.y, stretch.row + 1u);
    let low = start * visit.grid.cell;
    let width = select(vec2u(0xffffffffu), stop * visit.grid.cell, stop < visit.grid.extent) - low;

    let bucket = bucket_at(visit.level, start);
    let last = bucket + stop.x - start.x;
    var first = stretch.after + 1u;
    if stretch.after == NO_BOUND {
        first = starts[bucket];
    }
    // Past the table's end, the run goes on from its start.
    let seam = starts[min(last, bucket_count())];
    var end = seam;
    if last > bucket_count() {
        end += starts[last - bucket_count()];
    }
    for (var at = first + stretch.lane; at < end && !is_full; at += stretch.stride) {
        let other = sorted[select(at - seam, at, at < seam)];
        tested++;
        if overlap(visit.me, other) && all(vec2u(other.centre) - low < width) && is_wanted(visit, other) {
            emit(visit.me.id, other.id);
        }
    }
}
