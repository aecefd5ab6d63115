// Claims, which keep what one contact has removed from taking part in any later contact of the same substep. With
// REMOVALS, event detection runs twice. The first run only raises each party's claim to the rank of the earliest
// contact that removes it. The second skips each contact that ranks below either party's claim.
// A particle's claim is a word at the end of `notes`; a collider's is in `control`. Twin of
// `src/backend/cpu/claims.rs`.

#import common/prelude
#import layout/arena

// Set in the first run.
var<private> is_claiming: bool;

// The earliest contact ranks highest, and none is zero. `a` and `b` are the parties' keys, in either order. A contact
// that `yields` ranks below all others: `src/layout/events.rs` says why.
fn rank_of(time: f32, yields: bool, a: u32, b: u32) -> u32 {
    let tie_break = hash_u32(min(a, b) ^ hash_u32(max(a, b))) >> 8u;
    return ~((u32(yields) << 31u) | (u32(mul(time, 126.0)) << 24u) | tie_break);
}

fn particle_claim_word(slot: u32) -> u32 { return arrayLength(&notes) - 1u - slot; }

// The high half of the accumulator in which rules request the collider's next kind.
fn collider_claim_word(party: u32) -> u32 {
    return accumulator_word(accumulator_layout_at(0u).changes + 2u * (party - PRIMITIVE) + 1u) + 1u;
}

fn claim_collider(party: u32, rank: u32) { atomicMax(&control.stats[collider_claim_word(party)], rank); }

// Whether an earlier contact has removed a party: a slot, a wall, or PRIMITIVE plus a collider's index.
fn is_forestalled(party: u32, rank: u32) -> bool {
    if !REMOVALS || is_claiming || party >= WALL {
        return false;
    }
    if party < PRIMITIVE {
        return notes[particle_claim_word(party)] > rank;
    }
    let sections = accumulator_layout_at(0u);
    return sections.changes != sections.bodies && atomicLoad(&control.stats[collider_claim_word(party)]) > rank;
}
