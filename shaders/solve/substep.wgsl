// What the passes of a substep share. `src/cpu/gather.rs` describes choices and candidates.

struct Candidate {
    normal: vec2f,
    held: vec2f,
    shift: vec2f,
    held_twist: f32,
    time: f32,
}

@group(1) @binding(0) var<uniform> surfaces: array<Surface, 1024>;
// As they were when the substep began.
@group(1) @binding(1) var<storage, read> discs: array<Disc>;
@group(1) @binding(2) var<storage, read_write> next: array<Disc>;
@group(1) @binding(3) var<storage, read> bounds: array<Bound>;
@group(1) @binding(4) var<storage, read> starts: array<u32>;
@group(1) @binding(5) var<storage, read_write> entries: array<u32>;
// Every slot's choice, then every slot's candidate, then the records of events.
@group(1) @binding(6) var<storage, read_write> notes: array<u32>;
@group(1) @binding(7) var<storage, read> arena: array<u32>;

const PARTNER: u32 = 0x0fffffffu;
const NOBODY: u32 = PARTNER;
const LEADER: u32 = WALL + 4u;
const HUB: u32 = 0x80000000u;
const LONE: u32 = 0x40000000u;
const JAMMED: u32 = 0x20000000u;
const URGENT: u32 = 0x10000000u;
// In `held_twist`, says that the candidate struck. `held` is then the speed and the normal impulse.
const STRUCK: f32 = 0x1.fffffep127f;
// A thread that walks a longer list checks that the driver let it finish.
const LIST_TO_CHECK: u32 = 256u;

fn candidate_at(slot: u32) -> Candidate {
    let at = params.count + 8u * slot;
    let first = bitcast<vec4f>(vec4u(notes[at], notes[at + 1u], notes[at + 2u], notes[at + 3u]));
    let second = bitcast<vec4f>(vec4u(notes[at + 4u], notes[at + 5u], notes[at + 6u], notes[at + 7u]));
    return Candidate(first.xy, first.zw, second.xy, second.z, second.w);
}

fn note_candidate(slot: u32, candidate: Candidate) {
    let at = params.count + 8u * slot;
    let first = bitcast<vec4u>(vec4f(candidate.normal, candidate.held));
    let second = bitcast<vec4u>(vec4f(candidate.shift, candidate.held_twist, candidate.time));
    notes[at] = first.x;
    notes[at + 1u] = first.y;
    notes[at + 2u] = first.z;
    notes[at + 3u] = first.w;
    notes[at + 4u] = second.x;
    notes[at + 5u] = second.y;
    notes[at + 6u] = second.z;
    notes[at + 7u] = second.w;
}

// Writes a particle's final state.
fn store(slot: u32, disc: Disc) {
    next[slot] = disc;
    count(REMOVED, u32(is_gone(disc)));
    check_escape(slot, disc);
}

// If a particle could next touch something that is not on its list, later substeps wait.
fn check_escape(slot: u32, disc: Disc) {
    let bound = bounds[slot];
    let strayed = rough_length(real2(shortest_offset(bound.centre, disc.position)));
    if !is_gone(disc) && add(strayed, reach_of(disc, span_of(disc))) > bound.reach {
        atomicMin(&control.valid_until, now() + 1u);
    }
}
