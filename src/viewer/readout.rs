//! The window's state in words, for its title and its overlay.

use indicatif::HumanCount;

use super::runner::Status;

/// Everything that the window says about itself.
pub(super) struct Readout {
    pub scene: String,
    /// The back end and what it runs on.
    pub engine: String,
    pub status: Status,
    /// Pictures shown per second of late.
    pub picture_rate: Option<f64>,
}

impl Readout {
    /// While running, it changes once a simulated second, since each change costs the window manager a redraw.
    pub fn title(&self, zoom: Option<f64>) -> String {
        let Status { paused, frame, time, .. } = self.status;
        let progress = if paused { format!("paused at frame {frame}") } else { format!("running, {} s", time.floor()) };
        let zoom = zoom.map(|zoom| format!(" - zoom {:.0}%", 100.0 * zoom)).unwrap_or_default();
        format!("Carom - {} - {} - {progress}{zoom}", self.scene, self.count())
    }

    pub fn count(&self) -> String {
        let count = self.status.count;
        format!("{} particle{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
    }

    /// The frame rate and the speed against real time.
    pub fn rates(&self) -> [String; 2] {
        match (self.status.paused, self.picture_rate, self.status.real_time_ratio) {
            (true, ..) => ["paused".into(), format!("frame {}", self.status.frame)],
            (false, Some(rate), Some(ratio)) => {
                [format!("{} fps", significant(rate, 2)), format!("{}× real time", significant(ratio, 2))]
            }
            _ => ["… fps".into(), "…× real time".into()],
        }
    }
}

/// A positive number with at least this many significant digits, and an exponent only if it is very large or small.
pub(super) fn significant(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    let exponent = scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<isize>().ok());
    match exponent {
        Some(exponent @ -4..6) => format!("{value:.*}", (digits - 1).saturating_add_signed(-exponent)),
        _ => scientific,
    }
}

#[cfg(test)]
mod tests {
    use super::significant;

    #[test]
    fn numbers_keep_their_leading_digits_at_any_size() {
        let shown = [0.0, 0.0123, 0.999, 9.96, 59.7, 144.2, 3.21e-7, 4.56e9].map(|value| significant(value, 2));
        assert_eq!(shown, ["0.0", "0.012", "1.0", "10", "60", "144", "3.2e-7", "4.6e9"]);
    }
}
