//! Keeping simulated time to the wall clock, and measuring rates. Times are seconds from any fixed moment.

use std::collections::VecDeque;

/// A delay up to this long, such as a late wake-up, is made up. Any more is dropped, so no backlog builds.
const MAX_CATCH_UP: f64 = 0.05;
/// Rates are averaged over about this long.
const METER_SPAN: f64 = 1.0;

/// Says when each frame is due.
pub(super) struct Pace {
    frame_time: f64,
    due: f64,
}

impl Pace {
    pub fn new(frame_rate: f64, now: f64) -> Self {
        Self { frame_time: 1.0 / frame_rate, due: now }
    }

    /// How long there is until the next frame; zero if it is due.
    pub fn wait(&self, now: f64) -> f64 {
        (self.due - now).max(0.0)
    }

    /// Notes that the frame that was due has begun.
    pub fn begin_frame(&mut self, now: f64) {
        self.due = self.due.max(now - MAX_CATCH_UP) + self.frame_time;
    }
}

/// Measures the recent rate of an event.
#[derive(Default)]
pub(super) struct RateMeter {
    ticks: VecDeque<f64>,
}

impl RateMeter {
    pub fn tick(&mut self, now: f64) {
        self.ticks.push_back(now);
        while self.ticks.get(1).is_some_and(|&second| second < now - METER_SPAN) {
            self.ticks.pop_front();
        }
    }

    /// Ticks per second; none until there have been two.
    pub fn rate(&self) -> Option<f64> {
        let span = self.ticks.back()? - self.ticks.front()?;
        (span > 0.0).then(|| (self.ticks.len() - 1) as f64 / span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs on an imaginary clock, on which each frame takes `cost`, and counts the frames begun before `end`.
    fn frames_until(pace: &mut Pace, mut now: f64, end: f64, cost: f64) -> u32 {
        let mut frames = 0;
        while now + pace.wait(now) < end {
            // Sleeps overrun.
            now += pace.wait(now) + 0.001;
            pace.begin_frame(now);
            now += cost;
            frames += 1;
        }
        frames
    }

    #[test]
    fn a_fast_machine_runs_at_the_frame_rate_of_the_scene() {
        for frame_rate in [24.0, 60.0, 500.0] {
            let frames = frames_until(&mut Pace::new(frame_rate, 0.0), 0.0, 9.9999, 0.0005);
            assert_eq!(f64::from(frames), 10.0 * frame_rate);
        }
    }

    #[test]
    fn a_slow_spell_leaves_no_backlog() {
        let mut pace = Pace::new(60.0, 0.0);
        assert_eq!(frames_until(&mut pace, 0.0, 10.0, 0.5), 20);
        assert!((60..=64).contains(&frames_until(&mut pace, 10.0, 11.0, 0.0)));
    }

    #[test]
    fn a_meter_forgets_old_ticks_and_still_measures_rare_ones() {
        let mut meter = RateMeter::default();
        meter.tick(0.0);
        assert_eq!(meter.rate(), None);
        meter.tick(4.0);
        assert_eq!(meter.rate(), Some(0.25));
        (1..=64).for_each(|tick| meter.tick(4.0 + f64::from(tick) / 32.0));
        assert_eq!(meter.rate(), Some(32.0));
    }
}
