//! Eight resting contacts at once, with the same float operations in the same order as `narrow_phase::collide_particle`
//! and `contact::resting_contact`.

use super::lanes::{Floats, Ints, Mask, Vectors, load, pick};
use crate::backend::cpu::Substep;
use crate::layout::params::Params;
use crate::layout::particle::{CROWDING_MASK, CROWDING_SHIFT, Disc, KIND_MASK, UNCROWDED};
use crate::layout::solver::{
    DAMPING, INV_RELAXING, PARTING_GAIN, PINNING_RATIO, RELAXING, ROLL_DAMPING, ROLL_GAIN, SLIP_GAIN, STIFFNESS,
};
use crate::math::{LANES, TINY, TINY_SQUARE};

#[derive(Clone, Copy)]
pub(super) struct Discs {
    pub position: [Ints; 2],
    pub velocity: Vectors,
    pub rim: Floats,
    pub radius: Floats,
    pub mass: Floats,
    pub status: Ints,
}

impl Discs {
    #[inline(always)]
    pub fn load(discs: [&Disc; LANES]) -> Self {
        let ([x, y, vx, vy], [rim, radius, mass, status]) = (load::<_, 0>(discs), load::<_, 4>(discs));
        Self {
            position: [x.bits(), y.bits()],
            velocity: Vectors { x: vx, y: vy },
            rim,
            radius,
            mass,
            status: status.bits(),
        }
    }

    /// The lanes that need the scalar code: empty slots, and particles with catch-up time.
    #[inline(always)]
    pub fn is_unusual(&self) -> Mask {
        self.radius.bits().is_zero() | self.status.below(0)
    }

    #[inline(always)]
    fn surfaces(&self, step: &Substep) -> [Floats; 4] {
        let kinds = (self.status & KIND_MASK as i32).to_array();
        load::<_, 0>(pick(step.surfaces, |lane| kinds[lane] as usize))
    }
}

/// `Params::offset` in each lane.
#[inline(always)]
pub(super) fn offset(params: &Params, from: [Ints; 2], to: [Ints; 2]) -> Vectors {
    #[inline(always)]
    fn wrap(offset: Ints, size: i32, periodic: u32) -> Floats {
        if periodic == 0 {
            return offset.real();
        }
        (offset - Ints::splat(size).with_sign_of(offset).only(offset.abs().above(size >> 1))).real()
    }
    Vectors {
        x: wrap(to[0] - from[0], params.size.x, params.periodic.x),
        y: wrap(to[1] - from[1], params.size.y, params.periodic.y),
    }
}

/// `gather::Totals` in each lane.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub push: Floats,
    pub impulse: Vectors,
    pub twist: Floats,
    pub correction: Vectors,
    pub virial: Floats,
    pub crowd_mass: Floats,
}

/// Adds the resting contacts of the `listed` lanes to `sums`. Returns their new history (spring, slip and roll), and
/// the lanes that it left for the scalar code because they may have an impact or are otherwise unusual. It updates
/// `rest_overlaps` in place, and only where there is contact, so that a gas never reads them.
#[inline(always)]
pub(super) fn add_resting_contacts<const FRICTION: bool>(
    step: &Substep,
    [me, other]: [&Discs; 2],
    listed: Mask,
    [spring, slip, roll]: [Floats; 3],
    rest_overlaps: &mut [f32; LANES],
    sums: &mut Sums,
) -> ([Floats; 3], Mask) {
    let (params, zero) = (step.params, Floats::splat(0.0));
    let apart = offset(params, me.position, other.position) * params.step;
    let closing = other.velocity * params.h - me.velocity * params.h;
    let arm = me.radius + other.radius;
    let (distance_squared, along) = (apart.dot(apart), apart.dot(closing));
    let outside = distance_squared - arm * arm;
    let mut unusual = listed & other.is_unusual();
    let mut near = listed & !outside.smaller(outside + along * 2.0).above(0.0);
    if !near.any() {
        return ([zero; 3], unusual);
    }
    if params.filtered != 0 {
        let (mine, theirs) = (me.surfaces(step)[3].bits(), other.surfaces(step)[3].bits());
        near = near & !((mine & theirs.shift_right::<16>()).is_zero() | (theirs & mine.shift_right::<16>()).is_zero());
    }

    let load = (me.status & 0x7fff_0000).max(other.status & 0x7fff_0000).as_bits();
    let rest_speed = (load * params.load_factor).larger(params.rest_speed);
    let least = rest_speed * params.h;
    unusual =
        unusual | (near & along.below(0.0) & (along * along).above(least * least * distance_squared + TINY_SQUARE));
    let halfway = apart + closing * 0.5;
    let distance_squared = halfway.dot(halfway);
    let touching = near & distance_squared.below(arm * arm);
    if !(touching & !unusual).any() {
        return ([zero; 3], unusual);
    }

    let [restitution, friction, rolling] = if let [only] = step.surfaces {
        let surface = only.against(only);
        [surface.restitution.into(), surface.friction.into(), surface.rolling.into()]
    } else {
        let (mine, theirs) = (me.surfaces(step), other.surfaces(step));
        [mine[0].smaller(theirs[0]), mine[1] * theirs[1], mine[2] * theirs[2]]
    };
    let inelastic = restitution.below(1.0) | friction.above(0.0);
    unusual = unusual | (touching & !(inelastic & distance_squared.above(TINY_SQUARE)));

    // This changes only lanes that are masked off, where a zero would make a NaN.
    let distance_squared = distance_squared.larger(TINY_SQUARE);
    let inverse = distance_squared.inverse_sqrt();
    let (normal, depth) = (halfway * inverse, (arm - distance_squared * inverse).larger(0.0));
    let velocity = other.velocity - me.velocity;
    let parting = velocity.dot(normal);
    let lighter = me.mass.smaller(other.mass);
    if params.may_pin != 0 {
        let pins = !(lighter * PINNING_RATIO).above(me.mass.larger(other.mass));
        unusual = unusual | (touching & pins & (parting.above(params.rest_speed) | spring.below(-TINY)));
    }
    let touching = touching & !unusual;
    let mut mass = lighter * 0.5;
    let crowding_bits = (CROWDING_MASK << CROWDING_SHIFT) as i32;
    let crowding = (me.status & crowding_bits).max(other.status & crowding_bits).only(touching);
    if crowding.above(0).any() {
        let crowd =
            (crowding.shift_right::<{ CROWDING_SHIFT as i32 }>() + UNCROWDED as i32).shift_left::<21>().as_bits();
        mass = crowding.is_zero().select(mass, mass * (crowd.reciprocal() * 6.0));
    }

    let joined = !outside.above(0.0);
    let spring = spring.only(joined);
    let stored = Floats::from_array(*rest_overlaps);
    let rest_overlap = (stored * params.retention).smaller(depth).flush_tiny().only(spring.above(0.0));
    *rest_overlaps = touching.select(rest_overlap, stored).to_array();
    let stretch = depth - rest_overlap;
    let mut next_spring = (spring + (stretch - spring) * params.relax).larger(TINY);
    let mut squeeze = stretch - next_spring * RELAXING;
    let fresh = touching & !spring.above(0.0);
    if fresh.any() {
        let made = (-spring - parting * params.h).larger(0.0).smaller(depth).flush_tiny();
        let excess = depth - made;
        let wedged = (excess * INV_RELAXING).above(depth);
        next_spring =
            fresh.select(wedged.select(-made.larger(0.5 * TINY), (excess * INV_RELAXING).larger(TINY)), next_spring);
        squeeze = fresh.select(made, squeeze);
        let distance = (excess * PARTING_GAIN).smaller(me.radius.smaller(other.radius) * params.parting);
        sums.correction += (normal * -(distance * mass)).only(fresh & wedged);
    }
    let speed_change = squeeze * (STIFFNESS * params.spring_rate) - parting * (DAMPING * params.softness);
    let push = (mass * speed_change).larger(0.0).only(touching);
    let mut impulse = normal * -push;

    let mut history = [next_spring.only(touching), zero, zero];
    if FRICTION {
        let speed = velocity.dot(normal.perp()) - (me.rim + other.rim);
        let (mut twist, stretch) =
            friction_spring(params, slip.only(joined), speed, mass * SLIP_GAIN, 1.0, friction * push);
        twist = twist.only(touching & friction.above(0.0));
        history[1] = stretch.only(touching & friction.above(0.0));
        impulse += normal.perp() * twist;
        let resists = touching & rolling.above(0.0);
        if resists.any() {
            let inv_arm = arm.reciprocal();
            let speed = (me.rim * other.radius - other.rim * me.radius) * inv_arm;
            let (resistance, stretch) =
                friction_spring(params, roll.only(joined), speed, mass * ROLL_GAIN, ROLL_DAMPING, rolling * push);
            twist = twist - (resistance * (other.radius * inv_arm)).only(resists);
            history[2] = stretch.only(resists);
        }
        sums.twist += twist;
    }
    sums.push += push;
    sums.impulse += impulse;
    sums.virial += push * arm;
    sums.crowd_mass += lighter.only(touching);
    (history, unusual)
}

#[inline(always)]
fn friction_spring(
    params: &Params,
    stretch: Floats,
    speed: Floats,
    gain: Floats,
    damping: f32,
    limit: Floats,
) -> (Floats, Floats) {
    let stretch = stretch + speed * params.h;
    let impulse = gain * (stretch * params.spring_rate + speed * (damping * params.softness));
    let slides = impulse.abs().above(limit);
    let sliding = impulse.below(0.0).select(-limit, limit);
    let longest = limit * gain.reciprocal() * params.inv_spring_rate;
    (slides.select(sliding, impulse), slides.select(stretch.larger(-longest).smaller(longest), stretch).flush_tiny())
}
