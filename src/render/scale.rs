//! The top of a colour scale, which follows the particles.

/// The top of the scale over the typical value, which leaves room for the highest tenth.
const HEADROOM: f64 = 1.4;
/// Time constants in simulated seconds. The scale falls slowly so that a scene is seen to calm down.
const RISE_TIME: f64 = 0.08;
const FALL_TIME: f64 = 3.0;

/// A smoothed maximum. It follows simulated time, so the window and a rendered film agree.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub top: f64,
    /// The top never falls below this, or the last tremors of a pile would light up.
    floor: f64,
}

impl Scale {
    /// `typical` is the 90th percentile.
    pub fn new(floor: f64, typical: f64) -> Self {
        Self { top: floor.max(HEADROOM * typical), floor }
    }

    /// Moves the top towards a new typical value, `elapsed` seconds after the last.
    pub fn follow(&mut self, typical: f64, elapsed: f64) {
        let goal = self.floor.max(HEADROOM * typical);
        let time_constant = if goal > self.top { RISE_TIME } else { FALL_TIME };
        self.top += (goal - self.top) * elapsed / (elapsed + time_constant);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_follows_the_speed_without_jumps_and_stops_at_a_floor() {
        let mut scale = Scale::new(1.4, 0.0);
        let mut top_after = |frames: u32, speed: f64| {
            (0..frames).for_each(|_| scale.follow(speed, 1.0 / 60.0));
            scale.top
        };
        assert!(top_after(1, 10.0) < 4.0);
        assert!((top_after(120, 10.0) - 14.0).abs() < 0.01);
        assert!(top_after(1, 0.0) > 13.8);
        assert!((top_after(6000, 0.0) - 1.4).abs() < 1e-6);
    }
}
