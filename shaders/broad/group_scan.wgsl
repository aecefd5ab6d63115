// A prefix sum across one workgroup. Every thread must call it, as it holds barriers.

#import common/prelude

const PER_RAKE: u32 = 16u;

var<workgroup> totals: array<u32, GROUP_SIZE>;

// The sum of `total` over the lanes before this one. It is a raking scan: a few lanes each scan PER_RAKE totals
// serially, so two barriers suffice.
fn sum_before(lane: u32, total: u32) -> u32 {
    totals[lane] = total;
    workgroupBarrier();
    if lane < GROUP_SIZE / PER_RAKE {
        for (var at = lane * PER_RAKE + 1u; at < (lane + 1u) * PER_RAKE; at++) {
            totals[at] += totals[at - 1u];
        }
    }
    workgroupBarrier();
    var sum = totals[lane] - total;
    for (var rake = 0u; rake < lane / PER_RAKE; rake++) {
        sum += totals[rake * PER_RAKE + PER_RAKE - 1u];
    }
    return sum;
}
