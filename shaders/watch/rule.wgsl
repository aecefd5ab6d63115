// Reading the rules from `scenery`. `src/scenery/rules.rs` describes each field.

const WALLS: u32 = 0xfu;
const PARTICLES: u32 = 0x10u;
const OBSTACLES: u32 = 0x20u;
const RIGID: u32 = 0x40u;
const SELECTED: u32 = 0x80000000u;
const TAKEN_AWAY: u32 = 0x40000000u;

struct Rule {
    subjects: u32,
    name: u32,
    kick: f32,
    counter: u32,
    amount: i32,
    of_bodies: bool,
    first_name: u32,
}

fn rule_at(index: u32) -> Rule {
    let at = scenery[AT_RULES] + 7u * index;
    let amount = bitcast<i32>(scenery[at + 4u]);
    return Rule(scenery[at], scenery[at + 1u], float_at(at + 2u), scenery[at + 3u], amount, scenery[at + 5u] != 0u, scenery[at + 6u]);
}

fn fate_of(kind: u32, rule: u32, side: u32) -> u32 {
    return scenery[scenery[AT_FATES] + (kind * scenery[RULE_COUNT] + rule) * 2u + side];
}

fn selects(kind: u32, rule: u32, side: u32) -> bool { return fate_of(kind, rule, side) >= SELECTED; }

// The kind that a side of a rule leaves an obstacle with.
fn solid_fate(kind: u32, rule: u32, side: u32) -> u32 {
    if kind == GONE || (fate_of(kind, rule, side) & TAKEN_AWAY) != 0u {
        return GONE;
    }
    return fate_of(kind, rule, side) & KIND_MASK;
}

// Asks for an obstacle to change its kind once the pass is over.
fn change_solid(solid: u32, before: u32, after: u32) {
    if after != before {
        atomicMax(&control.tally[ledger_place(scenery[CHANGES_WORD] + 2u * solid + 1u)], after + 1u);
    }
}
