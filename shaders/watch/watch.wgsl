// A substep's third pass, which runs only for events, rules, sensors and sinks. It finds the contacts that begin and
// end, and applies the rules. Twin of `src/cpu/watch.rs`, which describes each field and step.

struct Bond {
    party: u32,
    was_active: bool,
    chief: Sighting,
    gap: f32,
    entry: u32,
}

// What the rules have made of the particle so far.
var<private> fate: Disc;
var<private> removed: bool;
var<private> kicked: vec2f;

@compute @workgroup_size(GROUP_SIZE)
fn watch(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || !may_step() || is_gone(discs[slot]) {
        return;
    }
    choose_shard(thread);
    let moved = next[slot];
    observer = Observer(slot, discs[slot], separation(discs[slot].position, moved.position));
    fate = moved;

    var bond = Bond();
    bond.party = NONE;
    let end = starts[slot + 1u];
    for (var entry = starts[slot]; entry <= end; entry++) {
        var party = NOBODY;
        if entry < end {
            party = neighbour_at(entry);
        }
        if SOLIDS && party >= FEATURE && party < WALL {
            party = FEATURE + feature_of(party).solid;
        }
        if party != bond.party {
            if (bond.was_active || bond.chief.touches) && settle(bond) {
                entries[entry_word(bond.entry)] |= ACTIVE;
            }
            bond = Bond(party, false, Sighting(), FAR, 0u);
        }
        if entry == end {
            break;
        }
        let was_active = entries[entry_word(entry)] >= ACTIVE;
        if was_active {
            entries[entry_word(entry)] &= ~ACTIVE;
        }
        let sighting = sight(neighbour_at(entry), was_active);
        if !sighting.seen {
            continue;
        }
        let outranks = sighting.touches && (!bond.chief.touches || sighting.impulse > bond.chief.impulse);
        if was_active || (!bond.was_active && outranks) {
            bond.chief = sighting;
            bond.was_active = was_active;
        }
        if sighting.gap < bond.gap {
            bond.gap = sighting.gap;
            bond.entry = entry;
        }
    }
    land(slot, moved);
    check_loops();
}

// Acts on a bond that was active or has just touched. Returns whether it is active now.
fn settle(bond: Bond) -> bool {
    let chief = bond.chief;
    let began = !bond.was_active;
    let lasts = bond.gap <= params.release_gap;
    if lasts && !began {
        return true;
    }
    let id = bounds[observer.slot].id;
    var other = bond.party | PAST_IDS;
    if bond.party < FEATURE {
        other = bounds[bond.party].id;
    }
    if began {
        begin(bond, id < other);
    }
    let layers = ((surfaces[kind_of(observer.me)].layers | chief.layers) & 0xffffu) | 0x10000u;
    if id < other && (layers & params.event_layers) != 0u {
        let normal = select(chief.last_normal, chief.normal, began);
        let offset = add2(select(observer.travel, chief.offset, began), scale(normal, chief.radius));
        let point = snap2(add2(scale(real2(observer.me.position), params.step), offset));
        let blow = select(vec3f(0.0), vec3f(chief.time, chief.speed, chief.impulse), began);
        record(select(0u, BEGAN, began) | select(ENDED, 0u, lasts), id, other, point, snap2(normal), blow);
    }
    return lasts;
}

// Applies the rules to a new contact. Of two particles, the one that `leads` adds to the counters.
fn begin(bond: Bond, leads: bool) {
    let my_kind = kind_of(observer.me);
    var subject = PARTICLES;
    var name = NONE;
    var their_kind = 0u;
    if bond.party < FEATURE {
        their_kind = kind_of(discs[bond.party]);
    } else if bond.party >= WALL {
        subject = 1u << (bond.party - WALL);
    } else {
        let solid = solid_at(bond.party - FEATURE);
        subject = OBSTACLES | select(0u, RIGID, solid.body != NONE);
        name = solid.name;
        their_kind = kind_of_solid(bond.party - FEATURE);
        removed |= solid.is_sink;
        if name != NONE && solid.bands != 0u {
            post(name * ACCOUNT_WORDS + BEGUN, 1);
        }
    }
    let may_kick = dot2(kicked, bond.chief.normal) < 0.9;
    var their_fate = their_kind;
    for (var index = 0u; index < scenery[RULE_COUNT]; index++) {
        let rule = rule_at(index);
        if rule.of_bodies || (rule.subjects & subject) == 0u || (rule.name != NONE && rule.name != name) {
            continue;
        }
        let first = selects(my_kind, index, 0u) && ((subject & WALLS) != 0u || selects(their_kind, index, 1u));
        let second = subject == PARTICLES && selects(my_kind, index, 1u) && selects(their_kind, index, 0u);
        for (var side = u32(!first); side <= u32(second); side++) {
            let mine = fate_of(kind_of(fate), index, side);
            fate.status = (fate.status & ~KIND_MASK) | (mine & KIND_MASK);
            removed |= (mine & TAKEN_AWAY) != 0u;
        }
        if first && (subject & OBSTACLES) != 0u {
            their_fate = solid_fate(their_fate, index, 1u);
        }
        if (first || second) && rule.kick != 0.0 && may_kick {
            kicked = bond.chief.normal;
            fate.velocity = snap2(sub2(fate.velocity, scale(bond.chief.normal, rule.kick)));
        }
        if (first || second) && leads && rule.counter != NONE {
            post(scenery[COUNTERS_WORD] + rule.counter, rule.amount);
        }
    }
    change_solid(bond.party - FEATURE, their_kind, their_fate);
}

fn land(slot: u32, moved: Disc) {
    if removed && !is_gone(moved) {
        count(REMOVED, 1u);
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
