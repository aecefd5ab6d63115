// A substep's first pass. Each particle sums the support of its contacts, moves as if it had no impact, and notes the
// earliest impact that it could have. It writes only its own data. Twin of `src/cpu/gather.rs`.

const JAM_DEPTH: f32 = 0.4;

@compute @workgroup_size(GROUP_SIZE)
fn gather(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || !may_step() {
        return;
    }
    choose_shard(thread);
    let me = discs[slot];
    if is_gone(me) {
        next[slot] = me;
        choices[slot] = NOBODY;
        return;
    }
    let span = span_of(me);
    let stride = scale(me.velocity, span);
    let pull = acceleration(me, span);
    let rescale = select(1.0, params.rescale, tick.substep == 0u);
    var total = Support();
    var virial = 0.0;
    var bulk = 0.0;
    var hits = 0u;
    var jammed = false;
    var urgent = false;
    var held_up = NEVER;
    var choice = NOBODY;
    var earliest = MISS;
    var held = Support();

    let first = starts[slot];
    let end = starts[slot + 1u];
    for (var entry = first; entry < end; entry++) {
        let neighbour = neighbour_at(entry);
        var meeting: Meeting;
        if neighbour >= WALL {
            meeting = meet_wall(me, neighbour - WALL, pull, span);
        } else {
            let other = discs[neighbour];
            held_up = min(held_up, time_behind(me, other, stride));
            meeting = meet_particle(me, other, slot, neighbour, stride);
        }
        let is_hit = meeting.hit.time < NEVER;
        let memory = memory_at(entry);
        var given = Support();
        if meeting.touching && !meeting.fleeting {
            if is_hit {
                meeting.touch.surface.rolling = 0.0;
            }
            var recalled = Memory();
            if meeting.joined {
                recalled = memory;
            }
            given = support(meeting.touch, recalled, rescale);
            total.push = add(total.push, given.push);
            total.impulse = add2(total.impulse, given.impulse);
            total.twist = add(total.twist, given.twist);
            total.shove = add2(total.shove, given.shove);
            virial = add(virial, mul(given.push, meeting.arm));
            bulk = add(bulk, meeting.lighter);
            if neighbour >= WALL {
                count_wall_impulse(neighbour - WALL, given.impulse);
            }
        }
        if is_hit {
            given.memory = Memory();
            hits++;
            urgent |= meeting.urgent;
            let deep = meeting.touching && meeting.touch.depth > mul(JAM_DEPTH, meeting.touch.smaller_radius);
            if deep && meeting.joined && neighbour < WALL {
                jammed |= is_ploughing(mul(-dot2(meeting.touch.velocity, meeting.hit.normal), params.h), meeting.arm);
            }
            if meeting.hit.time < earliest.time {
                choice = neighbour;
                earliest = meeting.hit;
                held = given;
            }
        }
        remember(entry, memory, given.memory);
    }
    if MEASURE {
        add_to_sum(VIRIAL, mul(0.5, virial));
    }

    let per_mass = reciprocal(me.mass);
    let shift = snap2(scale(total.shove, per_mass));
    var moved = me;
    moved.velocity = snap2(add2(me.velocity, add2(scale(pull, span), scale(total.impulse, per_mass))));
    moved.rim = snap(add(me.rim, mul(mul(2.0, total.twist), per_mass)));
    let load = snap(mul(max(sub(total.push, held.push), 0.0), per_mass));
    moved.status = with_support(me, mul(bulk, per_mass), load);
    if held_up < earliest.time {
        choice = LEADER | JAMMED | select(0u, HUB, hits > 0u);
        next[slot] = moved;
        candidates[slot] = Candidate(vec2f(0.0), vec2f(0.0), shift, 0.0, held_up);
    } else if choice == NOBODY {
        moved.velocity = cap_speed(moved.velocity);
        store(slot, advance(moved, add2(scale(add2(me.velocity, moved.velocity), mul(0.5, span)), shift)));
    } else {
        let lone = is_long(stride, me.radius) && is_lone(me, stride, first, end, choice);
        choice |= select(0u, HUB, hits > 1u) | select(0u, LONE, lone) | select(0u, JAMMED, jammed);
        choice |= select(0u, URGENT, urgent);
        next[slot] = moved;
        let time = snap(max(earliest.time, 0.0));
        candidates[slot] = Candidate(snap2(earliest.normal), snap2(held.impulse), shift, snap(held.twist), time);
    }
    choices[slot] = choice;
    if end - first > LIST_TO_CHECK {
        check_loops();
    }
}

// Most entries of a gas are apart and stay so; not writing those saves a third of the pass's traffic.
fn remember(entry: u32, before: Memory, after: Memory) {
    let at = entry_word(entry);
    if after.spring != before.spring {
        entries[at + 1u] = bitcast<u32>(after.spring);
    }
    if GRIP && (after.slip != before.slip || after.roll != before.roll) {
        entries[at + 2u] = bitcast<u32>(after.slip);
        entries[at + 3u] = bitcast<u32>(after.roll);
    }
}

fn is_lone(me: Disc, stride: vec2f, first: u32, end: u32, partner: u32) -> bool {
    for (var entry = first; entry < end; entry++) {
        let neighbour = neighbour_at(entry);
        if neighbour < WALL && neighbour != partner {
            let other = discs[neighbour];
            let strides = add(rough_length(stride), rough_length(scale(other.velocity, span_of(other))));
            let reach = add(add(me.radius, other.radius), strides);
            if !is_gone(other) && square2(separation(me.position, other.position)) <= square(reach) {
                return false;
            }
        }
    }
    return true;
}
