// A substep's first pass. Each particle sums the support of its contacts, moves as if it had no impact, and notes the
// earliest impact that it could have. It writes only its own data. Twin of `src/cpu/gather.rs`.

const JAM_DEPTH: f32 = 0.4;

// A particle's sums and its earliest hit so far.
struct Gatherer {
    total: Support,
    virial: f32,
    bulk: f32,
    hits: u32,
    jammed: bool,
    urgent: bool,
    partner: u32,
    earliest: Hit,
    held: Support,
}

// Adds one contact, and returns its support.
fn take(sums: ptr<function, Gatherer>, meeting: Meeting, neighbour: u32, memory: Memory) -> Support {
    let is_hit = meeting.hit.time < NEVER;
    var given = Support();
    if meeting.touching && !meeting.fleeting {
        var touch = meeting.touch;
        if is_hit {
            touch.surface.rolling = 0.0;
        }
        var recalled = Memory();
        if meeting.joined {
            recalled = memory;
        }
        given = support(touch, recalled, select(1.0, params.rescale, tick.substep == 0u));
        sums.total.push = add(sums.total.push, given.push);
        sums.total.impulse = add2(sums.total.impulse, given.impulse);
        sums.total.twist = add(sums.total.twist, given.twist);
        sums.total.shove = add2(sums.total.shove, given.shove);
        sums.virial = add(sums.virial, mul(given.push, meeting.arm));
        sums.bulk = add(sums.bulk, meeting.lighter);
    }
    if is_hit {
        given.memory = Memory();
        sums.hits++;
        sums.urgent |= meeting.urgent;
        let deep = meeting.touching && meeting.touch.depth > mul(JAM_DEPTH, meeting.touch.smaller_radius);
        if deep && meeting.joined && neighbour < FEATURE {
            sums.jammed |= is_ploughing(mul(-dot2(meeting.touch.velocity, meeting.hit.normal), params.h), meeting.arm);
        }
        if meeting.hit.time < sums.earliest.time {
            sums.partner = neighbour;
            sums.earliest = meeting.hit;
            sums.held = given;
        }
    }
    return given;
}

// Obstacles come last, since their features are merged first.
fn take_solids(sums: ptr<function, Gatherer>, me: Disc, features: vec2u, pull: vec2f, span: f32) {
    for (var entry = features.x; entry < features.y; entry++) {
        meet_feature(me, entry, features, pull, span);
    }
    for (var entry = features.x; entry < features.y; entry++) {
        let memory = memory_at(entry);
        if memory.spring != 0.0 {
            recall(me, entry, memory);
            remember(entry, memory, Memory());
        }
    }
    for (var index = 0u; index < patch_count; index++) {
        let merged = patches[index];
        let placed = place(me.position, feature_of(neighbour_at(merged.entry)));
        let meeting = patch_meeting(merged, me, placed, pull, span);
        let given = take(sums, meeting, merged.struck, merged.memory);
        if placed.is_body && meeting.touching && !meeting.fleeting {
            let arm = patch_arm(merged, me, placed);
            push_body(body_at(placed.body), arm, -given.impulse, -given.shove);
            bear_on(body_at(placed.body), arm, given.push, meeting.lighter);
        }
        count_solid_impulse(me, placed, given.impulse, given.twist, vec2f(0.0));
        remember(merged.entry, Memory(), given.memory);
    }
}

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
        notes[slot] = NOBODY;
        return;
    }
    let span = span_of(me);
    let stride = scale(me.velocity, span);
    let pull = acceleration(me, span);
    var sums = Gatherer(Support(), 0.0, 0.0, 0u, false, false, NOBODY, MISS, Support());
    var held_up = NEVER;
    var features = vec2u(0u);

    let first = starts[slot];
    let end = starts[slot + 1u];
    for (var entry = first; entry < end; entry++) {
        let neighbour = neighbour_at(entry);
        var meeting: Meeting;
        if neighbour >= WALL {
            meeting = meet_wall(me, neighbour - WALL, pull, span);
        } else if SOLIDS && neighbour >= FEATURE {
            features = vec2u(select(features.x, entry, features.y == 0u), entry + 1u);
            continue;
        } else {
            let other = discs[neighbour];
            held_up = min(held_up, time_behind(me, other, stride));
            meeting = meet_particle(me, other, slot, neighbour, stride);
        }
        let memory = memory_at(entry);
        let given = take(&sums, meeting, neighbour, memory);
        if neighbour >= WALL {
            count_wall_impulse(neighbour - WALL, given.impulse);
        }
        remember(entry, memory, given.memory);
    }
    if SOLIDS {
        take_solids(&sums, me, features, pull, span);
    }
    if MEASURE {
        add_to_sum(VIRIAL, mul(0.5, sums.virial));
    }

    let per_mass = reciprocal(me.mass);
    let shift = snap2(scale(sums.total.shove, per_mass));
    var moved = me;
    moved.velocity = snap2(add2(me.velocity, add2(scale(pull, span), scale(sums.total.impulse, per_mass))));
    moved.rim = snap(add(me.rim, mul(mul(2.0, sums.total.twist), per_mass)));
    let load = snap(mul(max(sub(sums.total.push, sums.held.push), 0.0), per_mass));
    moved.status = with_support(me, mul(sums.bulk, per_mass), load);
    var choice = sums.partner;
    if held_up < sums.earliest.time {
        choice = LEADER | JAMMED | select(0u, HUB, sums.hits > 0u);
        next[slot] = moved;
        note_candidate(slot, Candidate(vec2f(0.0), vec2f(0.0), shift, 0.0, held_up));
    } else if choice == NOBODY {
        moved.velocity = cap_speed(moved.velocity);
        var travel = add2(scale(add2(me.velocity, moved.velocity), mul(0.5, span)), shift);
        if SOLIDS {
            travel = confine(me, features, travel);
        }
        store(slot, advance(moved, travel));
    } else {
        if BODIES && choice >= FEATURE && choice < WALL && solid_at(feature_of(choice).solid).body != NONE {
            expect_hit(body_at(solid_at(feature_of(choice).solid).body));
        }
        let lone = is_long(stride, me.radius) && is_lone(me, stride, first, end, choice);
        choice |= select(0u, HUB, sums.hits > 1u) | select(0u, LONE, lone) | select(0u, JAMMED, sums.jammed);
        choice |= select(0u, URGENT, sums.urgent);
        next[slot] = moved;
        let time = snap(max(sums.earliest.time, 0.0));
        let normal = snap2(sums.earliest.normal);
        note_candidate(slot, Candidate(normal, snap2(sums.held.impulse), shift, snap(sums.held.twist), time));
    }
    notes[slot] = choice;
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
        if neighbour < FEATURE && neighbour != partner {
            let other = discs[neighbour];
            let strides = add(rough_length(stride), rough_length(scale(other.velocity, span_of(other))));
            let reach = add(add(me.radius, other.radius), strides);
            let collides = !is_gone(other) && !filters_out(kind_of(me), kind_of(other));
            if collides && square2(separation(me.position, other.position)) <= square(reach) {
                return false;
            }
        }
    }
    return true;
}
