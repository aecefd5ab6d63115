// Offsets between particles and colliders, whose lattice is coarser, and their periodic images.
// Twin of `src/backend/cpu/primitive.rs`.

#import common/prelude
#import layout/arena
#import layout/colliders

// `neighbour` is a list's name for a feature.
fn primitive_of(neighbour: u32) -> Primitive { return primitive_at(neighbour - PRIMITIVE); }

// The shortest way from a lattice point to a coarse one, as a length.
fn way_to(start: vec2i, to: vec2i) -> vec2f {
    let below_coarse = vec2i((1i << COARSE_SHIFT) - 1);
    var coarse = to - (start >> vec2u(COARSE_SHIFT));
    var fine = start & below_coarse;
    if PERIODIC {
        let longer = abs(coarse) > (params.size >> vec2u(COARSE_SHIFT + 1u));
        let laps = select(vec2i(0), sign(coarse), longer) * vec2i(params.periodic);
        fine += laps * (params.size & below_coarse);
        coarse -= laps * (params.size >> vec2u(COARSE_SHIFT));
    }
    return scale(sub2(scale(real2(coarse), f32(1u << COARSE_SHIFT)), real2(fine)), params.step);
}

fn coarse_length(offset: vec2i) -> vec2f { return scale(real2(offset), mul(params.step, f32(1u << COARSE_SHIFT))); }

// The length of each periodic axis, and zero for another.
fn periods() -> vec2f { return scale(real2(params.size * vec2i(params.periodic)), params.step); }

// The images of a point. The first is the point itself.
fn image_count() -> u32 { return select(1u, (2u * params.periodic.x + 1u) * (2u * params.periodic.y + 1u), PERIODIC); }

fn image_shift(image: u32) -> vec2f {
    let columns = 2u * params.periodic.x + 1u;
    let ways = vec2u(image % columns, image / columns);
    return select(select(vec2f(0.0), periods(), ways == vec2u(1u)), -periods(), ways == vec2u(2u));
}
