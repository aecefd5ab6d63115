// Looks up the effects of rules, which `src/world/tables/rules.rs` tabulates in `arena` by kind, rule and side.

#import common/prelude
#import layout/arena
#import layout/colliders
#import layout/events

// The new kind in the low bits, with the flags RULE_SELECTS (this side matches the kind) and RULE_REMOVES.
fn rule_effect(kind: u32, rule: u32, side: u32) -> u32 {
    return rule_effect_at((kind * rule_count() + rule) * 2u + side);
}

fn selects(kind: u32, rule: u32, side: u32) -> bool { return rule_effect(kind, rule, side) >= RULE_SELECTS; }

// A collider's kind after one side of a rule is applied to it.
fn collider_kind_after(kind: u32, rule: u32, side: u32) -> u32 {
    if kind == GONE || (rule_effect(kind, rule, side) & RULE_REMOVES) != 0u {
        return GONE;
    }
    return rule_effect(kind, rule, side) & KIND_MASK;
}

// Requests a new kind for a collider, which `finish.wgsl` applies after the pass. The highest kind requested wins.
fn change_collider(collider: u32, before: u32, after: u32) {
    if after != before {
        atomicMax(&control.stats[accumulator_word(accumulator_layout_at(0u).changes + 2u * collider + 1u)], after + 1u);
    }
}
