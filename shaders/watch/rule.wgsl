// Reading the rules from `arena`. `src/scenery/rules.rs` describes each field.

const SUBJECT_WALLS: u32 = 0xfu;
const SUBJECT_PARTICLES: u32 = 0x10u;
const SUBJECT_COLLIDERS: u32 = 0x20u;
const SUBJECT_BODIES: u32 = 0x40u;
const RULE_SELECTS: u32 = 0x80000000u;
const RULE_REMOVES: u32 = 0x40000000u;

struct PackedRule {
    subjects: u32,
    name: u32,
    kick: f32,
    counter: u32,
    amount: i32,
    of_bodies: bool,
    first_name: u32,
}

fn rule_at(index: u32) -> PackedRule {
    let at = arena[AT_RULES] + 7u * index;
    let amount = bitcast<i32>(arena[at + 4u]);
    return PackedRule(arena[at], arena[at + 1u], float_at(at + 2u), arena[at + 3u], amount, arena[at + 5u] != 0u, arena[at + 6u]);
}

fn fate_of(kind: u32, rule: u32, side: u32) -> u32 {
    return arena[arena[AT_FATES] + (kind * arena[RULE_COUNT] + rule) * 2u + side];
}

fn selects(kind: u32, rule: u32, side: u32) -> bool { return fate_of(kind, rule, side) >= RULE_SELECTS; }

// The kind that a side of a rule leaves an obstacle with.
fn collider_fate(kind: u32, rule: u32, side: u32) -> u32 {
    if kind == GONE || (fate_of(kind, rule, side) & RULE_REMOVES) != 0u {
        return GONE;
    }
    return fate_of(kind, rule, side) & KIND_MASK;
}

// Asks for an obstacle to change its kind once the pass is over.
fn change_collider(collider: u32, before: u32, after: u32) {
    if after != before {
        atomicMax(&control.stats[accumulator_word(arena[CHANGES_WORD] + 2u * collider + 1u)], after + 1u);
    }
}
