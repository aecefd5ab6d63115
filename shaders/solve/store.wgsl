// The writing of a moved particle.

#define WRITES_FLAGS
#import common/prelude
#import solve/substep

// Writes a particle's final state.
fn store(slot: u32, disc: Disc) {
    next[slot] = disc;
    count(COUNTER_REMOVED, u32(is_gone(disc)));
    check_escape(slot, disc);
}

// If the particle could leave its bound in the next substep, marks the lists as invalid from then until a rebuild.
fn check_escape(slot: u32, disc: Disc) {
    if has_escaped(slot, disc) {
        atomicMin(&control.valid_until, now() + 1u);
    }
}
