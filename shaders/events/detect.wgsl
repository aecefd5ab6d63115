// A substep's third pass, which runs only for events, rules, sensors and sinks. It finds the contacts that begin and
// end, and applies the rules. Twin of `src/cpu/watch.rs`, which describes each field and step.

#import colliders/lattice
#import common/entry
#import common/prelude
#import events/contact_status
#import events/record
#import events/rule
#import layout/arena
#import layout/colliders
#import layout/events
#import layout/impacts
#import solve/motion
#import solve/substep

struct PairState {
    party: u32,
    was_active: bool,
    chief: ContactStatus,
    gap: f32,
    entry: u32,
}

// What the rules have made of the particle so far.
var<private> fate: Disc;
var<private> removed: bool;
var<private> kicked: vec2f;

@compute @workgroup_size(GROUP_SIZE)
fn detect_events(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || !may_step() || is_gone(discs[slot]) {
        return;
    }
    choose_shard(thread);
    let moved = next[slot];
    observer = Observer(slot, discs[slot], separation(discs[slot].position, moved.position));
    fate = moved;

    var pair_state = PairState();
    pair_state.party = NONE;
    let end = starts[slot + 1u];
    for (var entry = starts[slot]; entry <= end; entry++) {
        var party = NOBODY;
        if entry < end {
            party = neighbour_at(entry);
        }
        if COLLIDERS && party >= PRIMITIVE && party < WALL {
            party = PRIMITIVE + primitive_of(party).collider;
        }
        if party != pair_state.party {
            if (pair_state.was_active || pair_state.chief.touches) && settle(pair_state) {
                entries[entry_word(pair_state.entry)] |= ACTIVE;
            }
            pair_state = PairState(party, false, ContactStatus(), FAR, 0u);
        }
        if entry == end {
            break;
        }
        let was_active = entries[entry_word(entry)] >= ACTIVE;
        if was_active {
            entries[entry_word(entry)] &= ~ACTIVE;
        }
        let status = contact_status(neighbour_at(entry), was_active);
        if !status.seen {
            continue;
        }
        let outranks = status.touches && (!pair_state.chief.touches || status.impulse > pair_state.chief.impulse);
        if was_active || (!pair_state.was_active && outranks) {
            pair_state.chief = status;
            pair_state.was_active = was_active;
        }
        if status.gap < pair_state.gap {
            pair_state.gap = status.gap;
            pair_state.entry = entry;
        }
    }
    land(slot, moved);
    check_loops();
}

// Acts on a bond that was active or has just touched. Returns whether it is active now.
fn settle(pair_state: PairState) -> bool {
    let chief = pair_state.chief;
    let began = !pair_state.was_active;
    let lasts = pair_state.gap <= params.release_gap;
    if lasts && !began {
        return true;
    }
    let id = bounds[observer.slot].id;
    var other = pair_state.party | PAST_IDS;
    if pair_state.party < PRIMITIVE {
        other = bounds[pair_state.party].id;
    }
    if began {
        begin(pair_state, id < other);
    }
    let layers = ((surfaces[kind_of(observer.me)].layers | chief.layers) & 0xffffu) | 0x10000u;
    if id < other && (layers & params.event_layers) != 0u {
        let normal = select(chief.last_normal, chief.normal, began);
        let offset = add2(select(observer.travel, chief.offset, began), scale(normal, chief.radius));
        let point = flush_tiny2(add2(scale(real2(observer.me.position), params.step), offset));
        let impact = select(vec3f(0.0), vec3f(chief.time, chief.speed, chief.impulse), began);
        record(select(0u, BEGAN, began) | select(ENDED, 0u, lasts), id, other, point, flush_tiny2(normal), impact);
    }
    return lasts;
}

// Applies the rules to a new contact. Of two particles, the one that `leads` adds to the counters.
fn begin(pair_state: PairState, leads: bool) {
    let my_kind = kind_of(observer.me);
    var subject = SUBJECT_PARTICLES;
    var name = NONE;
    var their_kind = 0u;
    if pair_state.party < PRIMITIVE {
        their_kind = kind_of(discs[pair_state.party]);
    } else if pair_state.party >= WALL {
        subject = 1u << (pair_state.party - WALL);
    } else {
        let collider = collider_at(pair_state.party - PRIMITIVE);
        subject = SUBJECT_COLLIDERS | select(0u, SUBJECT_BODIES, collider.body != NONE);
        name = collider.name;
        their_kind = collider_kind_at(pair_state.party - PRIMITIVE);
        removed |= collider.is_sink != 0u;
        if name != NONE && collider.bands != 0u {
            accumulate(name * COLLIDER_STAT_WORDS + COLLIDER_STAT_BEGUN, 1);
        }
    }
    let may_kick = dot2(kicked, pair_state.chief.normal) < 0.9;
    var their_fate = their_kind;
    for (var index = 0u; index < rule_count(); index++) {
        let rule = rule_at(index);
        if rule.of_bodies != 0u || (rule.subjects & subject) == 0u || (rule.name != NONE && rule.name != name) {
            continue;
        }
        let first = selects(my_kind, index, 0u) && ((subject & SUBJECT_WALLS) != 0u || selects(their_kind, index, 1u));
        let second = subject == SUBJECT_PARTICLES && selects(my_kind, index, 1u) && selects(their_kind, index, 0u);
        for (var side = u32(!first); side <= u32(second); side++) {
            let mine = rule_effect(kind_of(fate), index, side);
            fate.status = (fate.status & ~KIND_MASK) | (mine & KIND_MASK);
            removed |= (mine & RULE_REMOVES) != 0u;
        }
        if first && (subject & SUBJECT_COLLIDERS) != 0u {
            their_fate = collider_kind_after(their_fate, index, 1u);
        }
        if (first || second) && rule.kick != 0.0 && may_kick {
            kicked = pair_state.chief.normal;
            fate.velocity = flush_tiny2(sub2(fate.velocity, scale(pair_state.chief.normal, rule.kick)));
        }
        if (first || second) && leads && rule.counter != NONE {
            accumulate(accumulator_layout_at(0u).counters + rule.counter, rule.amount);
        }
    }
    change_collider(pair_state.party - PRIMITIVE, their_kind, their_fate);
}

fn land(slot: u32, moved: Disc) {
    if removed && !is_gone(moved) {
        count(COUNTER_REMOVED, 1u);
        fate.radius = 0.0;
    }
    if is_gone(fate) {
        record_leaving(LEFT, bounds[slot].id, moved);
    }
    let changed = any(fate.velocity != moved.velocity) || fate.radius != moved.radius || fate.status != moved.status;
    if changed && !is_gone(moved) {
        fate.velocity = cap_speed(fate.velocity);
        next[slot].velocity = fate.velocity;
        next[slot].radius = fate.radius;
        next[slot].status = fate.status;
        check_escape(slot, fate);
    }
}
