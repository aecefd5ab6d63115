// The only float operations that round. WGSL lets a driver fuse and reorder them, which would change the bits. Passing
// each result through an OR with a zero that the compiler cannot see prevents that. XOR would not do: once a compiler
// has dropped an operation with 0 or 1, two fences meet, and two XORs cancel.
// A test walks every simulation shader, and fails on any rounding operation that is not the argument of `fence`.

fn fence(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | params.zero); }

fn add(a: f32, b: f32) -> f32 { return fence(a + b); }
fn sub(a: f32, b: f32) -> f32 { return fence(a - b); }
fn mul(a: f32, b: f32) -> f32 { return fence(a * b); }
fn to_f32(a: i32) -> f32 { return fence(f32(a)); }
