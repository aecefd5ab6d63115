// Offsets between particles and colliders, and periodic images. Colliders lie on a coarser lattice, so that they can
// extend beyond the world. Twin of the free functions in `src/backend/cpu/primitive.rs`.

#import common/prelude
#import layout/arena
#import layout/colliders

// `neighbour` is as in a list: PRIMITIVE plus the primitive's index.
fn primitive_of(neighbour: u32) -> Primitive { return primitive_at(neighbour - PRIMITIVE); }

// The shortest offset from a lattice point to a coarse lattice point, in length units.
fn offset_to(start: vec2i, to: vec2i) -> vec2f {
    let below_coarse = vec2i((1i << COARSE_SHIFT) - 1);
    var coarse = to - (start >> vec2u(COARSE_SHIFT));
    var fine = start & below_coarse;
    if PERIODIC {
        let longer = abs(coarse) > (params.size >> vec2u(COARSE_SHIFT + 1u));
        let wraps = select(vec2i(0), sign(coarse), longer) * vec2i(params.periodic);
        fine += wraps * (params.size & below_coarse);
        coarse -= wraps * (params.size >> vec2u(COARSE_SHIFT));
    }
    return scale(sub2(scale(to_vec2f(coarse), f32(1u << COARSE_SHIFT)), to_vec2f(fine)), params.step);
}

fn coarse_length(offset: vec2i) -> vec2f { return scale(to_vec2f(offset), mul(params.step, f32(1u << COARSE_SHIFT))); }

// The world's size along each periodic axis, and zero along any other.
fn periods() -> vec2f { return scale(to_vec2f(params.size * vec2i(params.periodic)), params.step); }

// A point has 1, 3 or 9 periodic images. Image 0 is the point itself.
fn image_count() -> u32 { return select(1u, (2u * params.periodic.x + 1u) * (2u * params.periodic.y + 1u), PERIODIC); }

fn image_shift(image: u32) -> vec2f {
    let columns = 2u * params.periodic.x + 1u;
    let steps = vec2u(image % columns, image / columns);
    return select(select(vec2f(0.0), periods(), steps == vec2u(1u)), -periods(), steps == vec2u(2u));
}
