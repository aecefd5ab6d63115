// The last stage of a rebuild from pairs, on one thread. It marks the new lists valid, or marks the rebuild failed,
// which stops every later dispatch.

#import common/prelude

@compute @workgroup_size(1)
fn commit() {
    if !may_rebuild() {
        return;
    }
    if pairs_fit() && lists_are_short() {
        control.valid_until = 0xffffffffu;
        atomicStore(&control.listed_entries, 2u * control.pairs);
        atomicStore(&control.listed_longest, control.longest);
        control.pairs = 0u;
        control.longest = 0u;
        atomicStore(&control.oversize, 0u);
    } else {
        control.valid_until = now();
        control.failed = 1u;
    }
}
