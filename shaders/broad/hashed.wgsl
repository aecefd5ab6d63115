// Tests a bound against cells stored in a hash table, for `hash` and `levels`. Reads what `broad/table_build` wrote.
//
// The importer provides `is_wanted(visit, other)`, which picks the overlaps to report, and imports `broad/wide` for
// `pairs` and `tested`. Twin of `Hashed` in `src/backend/broad/table.rs`.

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

fn test_segment(visit: Visit, segment: RowSegment) {
    // Other cells hash to the same buckets. Reject centres outside the segment, or a pair could be reported twice.
    let start = vec2u(segment.columns.x, segment.row);
    let stop = vec2u(segment.columns.y, segment.row + 1u);
    let low = start * visit.grid.cell;
    let width = select(vec2u(0xffffffffu), stop * visit.grid.cell, stop < visit.grid.extent) - low;

    let bucket = bucket_at(visit.level, start);
    let last = bucket + stop.x - start.x;
    var first = segment.after + 1u;
    if segment.after == NO_BOUND {
        first = starts[bucket];
    }
    // A run of buckets that passes the table's end wraps to its start.
    let seam = starts[min(last, bucket_count())];
    var end = seam;
    if last > bucket_count() {
        end += starts[last - bucket_count()];
    }
    for (var at = first + segment.lane; at < end && !is_full; at += segment.stride) {
        let other = sorted[select(at - seam, at, at < seam)];
        tested++;
        if overlap(visit.me, other) && all(vec2u(other.centre) - low < width) && is_wanted(visit, other) {
            emit(visit.me.id, other.id);
        }
    }
}
