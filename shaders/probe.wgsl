// Tries each kind of arithmetic that the simulation relies on, for `carom conform`. Twin of `src/lab/conform/probe.rs`.

#import common/prelude

@group(1) @binding(0) var<storage, read> operands: array<vec4f>;
@group(1) @binding(1) var<storage, read_write> results: array<array<f32, 17>>;

// A copy of `a` that the compiler cannot tell from the others. It fuses only a product that is used once.
fn own_a(index: u32, copy: u32) -> f32 { return operands[index + copy * params.zero].x; }

@compute @workgroup_size(GROUP_SIZE)
fn probe(thread: Thread) {
    let index = thread_index(thread);
    if index >= arrayLength(&operands) {
        return;
    }
    let a = operands[index].x;
    let b = operands[index].y;
    let c = operands[index].z;
    let whole = bitcast<i32>(operands[index].w) * 40503;
    results[index] = array(
        add(a, b),
        mul(a, b),
        sub(mul(own_a(index, 1u), b), c),
        sub(add(a, c), c),
        to_f32(whole),
        to_f32(i32(floor(mul(a, 0x1p-8f)))),
        inverse_sqrt(fence(abs(a))),
        reciprocal(fence(abs(a))),
        flush_tiny(mul(a, 0x1p-40f)),
        flush_tiny(mul(-abs(a), 0.0)),
        // A compiler drops these operations with 1 and 0, which leaves two fences side by side.
        sub(mul(mul(own_a(index, 2u), b), 1.0), c),
        sub(add(mul(own_a(index, 3u), b), 0.0), c),
        sub(c, mul(1.0, sub(mul(b, own_a(index, 4u)), 0.0))),
        sub(mul(add(a, c), 1.0), c),
        // It would like to fuse or merge these constants.
        add(mul(a, 0.999), 1.5),
        mul(mul(a, 3.0), 0.4143),
        sub(add(a, 1.5), 1.5),
    );
}
