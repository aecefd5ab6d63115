// Reading the rules from `arena`. `src/scenery/rules.rs` describes each field.

#import common/prelude
#import layout/arena
#import layout/colliders
#import layout/events

fn rule_effect(kind: u32, rule: u32, side: u32) -> u32 {
    return rule_effect_at((kind * rule_count() + rule) * 2u + side);
}

fn selects(kind: u32, rule: u32, side: u32) -> bool { return rule_effect(kind, rule, side) >= RULE_SELECTS; }

// The kind that a side of a rule leaves an obstacle with.
fn collider_kind_after(kind: u32, rule: u32, side: u32) -> u32 {
    if kind == GONE || (rule_effect(kind, rule, side) & RULE_REMOVES) != 0u {
        return GONE;
    }
    return rule_effect(kind, rule, side) & KIND_MASK;
}

// Asks for an obstacle to change its kind once the pass is over.
fn change_collider(collider: u32, before: u32, after: u32) {
    if after != before {
        atomicMax(&control.stats[accumulator_word(accumulator_layout_at(0u).changes + 2u * collider + 1u)], after + 1u);
    }
}
