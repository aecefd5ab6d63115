// For colouring: whether each particle has collided since it was last seen, `plan.horizon` ago, and a running mean of
// the pressure on it. A resting contact shows in a particle's load. An impact leaves no trace in the state, so it is
// inferred from a change of velocity that gravity and the fields do not explain.
//
// Reads the particles and their old samples. Writes each slot's new sample, and adds it to `table`, which starts empty.

#import common/prelude
#import draw/samples
#import layout/arena
#import layout/draw
#import solve/field

// A frame's weight in the running mean. Impacts are rare, so a gas needs a longer average.
const LOAD_WEIGHT = 0.4;
const IMPACT_WEIGHT = 0.06;
// The histogram counts about this many particles at most.
const COUNTED = 16384u;

// It holds only the samples of the grid fields.
@group(1) @binding(4) var<storage, read> arena: array<u32>;
@group(1) @binding(5) var<storage, read_write> samples: array<PressureSample>;
@group(1) @binding(6) var<storage, read_write> table: array<atomic<u32>>;

// The mean acceleration by impacts since the old sample.
fn impacts_on(disc: Disc, old: PressureSample) -> f32 {
    let elapsed = plan.horizon;
    var before = disc;
    before.velocity = old.velocity;
    let at_end = field_acceleration(before, 0.0) * elapsed;
    before.position = old.position;
    let by_fields = field_acceleration(before, elapsed) * elapsed;
    // The fields are known only at the two ends of the path, and of a program's own force only the peak is known.
    let own_force = params.force.peak * params.force.inv_acceleration * elapsed;
    let doubt = 2.0 * distance(by_fields, at_end) + 0.02 * length(by_fields) + 1e-3 * length(old.velocity) + own_force;
    let unexplained = length(disc.velocity - old.velocity - by_fields);
    return select(0.0, unexplained / elapsed, unexplained > doubt);
}

@compute @workgroup_size(GROUP_SIZE)
fn sample_pressures(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || is_gone(discs[slot]) {
        return;
    }
    let disc = discs[slot];
    let id = bounds[slot].id;
    let per_rim = disc.mass / (6.2831853 * disc.radius);
    var accel = load_of(disc) * params.inv_h;
    var pressure = accel * per_rim;
    let found = find_sample(id);
    if found != 0u {
        let old = old_samples[found - 1u];
        let weight = select(IMPACT_WEIGHT, LOAD_WEIGHT, accel > 0.0);
        if accel == 0.0 && !is_pinned(disc) {
            accel = impacts_on(disc, old);
        }
        pressure = mix(abs(old.pressure), accel * per_rim, weight);
    }
    let marked = bitcast<f32>(bitcast<u32>(pressure) | select(0u, 1u << 31u, accel > 0.0));
    samples[slot] = PressureSample(disc.position, disc.velocity, id, marked);

    if pressure > 0.0 && hash_u32(~id) % (params.count / COUNTED + 1u) == 0u {
        atomicAdd(&table[bitcast<u32>(pressure) >> PRESSURE_BIN_SHIFT], 1u);
    }
    // Whatever is displaced moves on, and can still be reached from where its own probe starts.
    var homeless = slot + 1u;
    for (var probe = hash_u32(id); homeless != 0u; probe++) {
        homeless = atomicExchange(&table[probed(probe, arrayLength(&table))], homeless);
    }
}
