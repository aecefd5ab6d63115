//! The colours of the particles, and the speed scale that they are read against.

use crate::world::World;

/// sRGB colours.
pub(crate) type Palette = [[u8; 3]; 8];

/// From rest to the top speed. Lightness (Oklab) rises in equal steps from 0.53, which is clear on the dark ground.
pub(crate) const SPEED_PALETTE: Palette = [
    [37, 103, 204],
    [123, 101, 224],
    [192, 99, 207],
    [245, 106, 165],
    [255, 146, 124],
    [254, 182, 116],
    [255, 213, 119],
    [252, 242, 162],
];

/// Used in turn. Neighbours differ in both hue and lightness.
pub(crate) const MATERIAL_PALETTE: Palette = [
    [226, 208, 170],
    [58, 140, 240],
    [255, 150, 60],
    [60, 200, 170],
    [232, 84, 130],
    [250, 226, 96],
    [150, 112, 235],
    [160, 220, 250],
];

/// What a particle's colour shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Colouring {
    /// Its speed, on a scale from rest to `top` in m/s.
    Speed {
        top: f64,
    },
    Material,
}

/// The top of the scale over the typical speed, which leaves room for the fastest tenth.
const HEADROOM: f64 = 1.4;
/// Time constants in simulated seconds. The scale falls slowly so that a scene is seen to calm down.
const RISE_TIME: f64 = 0.08;
const FALL_TIME: f64 = 3.0;

/// Keeps a scene's [`Colouring`] in step with its speeds. It runs on simulated time, so a window and a file agree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColourScale {
    colouring: Colouring,
    /// The scale never falls below this, in m/s, or the last tremors of a pile would light up.
    least_top: f64,
    /// In s.
    frame_time: f64,
}

impl ColourScale {
    pub fn new(world: &World, by_material: bool, typical_speed: f64) -> Self {
        let falling_speed = (2.0 * world.gravity.abs().dot(world.size)).sqrt();
        let least_radius = world.range_of(|p| p.radius).map_or(world.size.min_element(), |(least, _)| least);
        let least_top = f64::max(0.1 * falling_speed, 1e-3 * least_radius * world.frame_rate);
        let top = least_top.max(HEADROOM * typical_speed);
        let colouring = if by_material { Colouring::Material } else { Colouring::Speed { top } };
        Self { colouring, least_top, frame_time: 1.0 / world.frame_rate }
    }

    /// Takes in one more frame's typical speed, in m/s.
    pub fn follow(&mut self, typical_speed: f64) {
        if let Colouring::Speed { top } = &mut self.colouring {
            let goal = self.least_top.max(HEADROOM * typical_speed);
            let time_constant = if goal > *top { RISE_TIME } else { FALL_TIME };
            *top += (goal - *top) * self.frame_time / (self.frame_time + time_constant);
        }
    }

    pub fn colouring(&self) -> Colouring {
        self.colouring
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;

    #[test]
    fn the_scale_follows_the_speed_without_jumps_and_stops_at_a_floor() {
        let mut scale = ColourScale::new(&World::new(DVec2::splat(10.0)), false, 0.0);
        let mut top_after = |frames: u32, speed: f64| {
            (0..frames).for_each(|_| scale.follow(speed));
            let Colouring::Speed { top } = scale.colouring() else { panic!("not coloured by speed") };
            top
        };
        let floor = top_after(0, 0.0);
        assert!(floor > 1.0);
        assert!(top_after(1, 10.0) < 4.0);
        assert!((top_after(120, 10.0) - 14.0).abs() < 0.01);
        assert!(top_after(1, 0.0) > 13.8);
        assert!((top_after(6000, 0.0) - floor).abs() < 1e-6);
    }
}
