// Pairs each bound with the features of obstacles that it can reach. Twin of `find_features` in `src/cpu/lists.rs`.

@group(1) @binding(0) var<storage, read> discs: array<Disc>;
@group(1) @binding(1) var<storage, read> bounds: array<Bound>;
@group(1) @binding(2) var<storage, read_write> pairs: array<vec2u>;
@group(1) @binding(3) var<storage, read> scenery: array<u32>;
// A bit for each mover that comes near each column, and then each row. See `Stripes` in `src/cpu/nearby.rs`.
@group(1) @binding(4) var<storage, read_write> stripes: array<u32>;

const STRIPES: u32 = 128u;

var<private> seeker: u32;

fn found(item: u32) { emit(seeker, FEATURE + item); }

fn mover_count() -> u32 { return scenery[COVER_COUNT] - 1u; }
fn stripe_width() -> vec2i { return params.size / i32(STRIPES) + 1; }
// A particle that reaches farther searches every mover.
fn usual_reach() -> f32 { return mul(3.0, mul(plan.ordinary_reach, params.step)); }

// A thread makes one word of one column's set and of one row's.
@compute @workgroup_size(GROUP_SIZE)
fn mark_stripes(thread: Thread) {
    let words = (mover_count() + 31u) / 32u;
    let index = thread_index(thread);
    if index >= STRIPES * words {
        return;
    }
    let width = vec2u(stripe_width());
    let middle = vec2i(min(width * (index / words) + width / 2u, vec2u(params.size)));
    let half_width = scale(real2(stripe_width()), mul(0.501, params.step));
    let first = 32u * (index % words);
    var bits = vec2u(0u);
    for (var mover = first; mover < min(first + 32u, mover_count()); mover++) {
        let stance = stance_of(mover);
        let most = add2(half_width, vec2f(mul(1.001, add(add(stance.arm, plan.machine_room), usual_reach()))));
        bits |= select(vec2u(0u), vec2u(1u << (mover - first)), abs(way_to(middle, stance.pivot)) <= most);
    }
    stripes[index] = bits.x;
    stripes[STRIPES * words + index] = bits.y;
}

@compute @workgroup_size(GROUP_SIZE)
fn pair_with_features(thread: Thread) {
    seeker = thread_index(thread);
    if seeker >= params.count || !may_rebuild() || bounds[seeker].reach < 0.0 {
        return;
    }
    let bound = bounds[seeker];
    let reach = add(mul(add(mul(1.002, bound.reach), params.wall_reach), params.step), mul(0.75, discs[seeker].radius));
    search(cover_at(scenery[AT_COVERS]), FIXED, bound.centre, reach);
    let words = (mover_count() + 31u) / 32u;
    let sets = (vec2u(bound.centre) / vec2u(stripe_width()) + vec2u(0u, STRIPES)) * words;
    for (var word = 0u; MACHINES && word < words; word++) {
        var movers = select(stripes[sets.x + word] & stripes[sets.y + word], 0xffffffffu, reach > usual_reach());
        for (; movers != 0u; movers &= movers - 1u) {
            let mover = 32u * word + firstTrailingBit(movers);
            if mover < mover_count() {
                let cover = cover_at(scenery[AT_COVERS] + COVER_WORDS * (mover + 1u));
                search(cover, stance_of(mover), bound.centre, add(reach, plan.machine_room));
            }
        }
    }
    check_loops();
}
