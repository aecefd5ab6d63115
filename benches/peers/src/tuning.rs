//! The settings that trade a peer's speed for quality. Both peers use soft contacts and substeps, so they share them.

use std::error::Error;
use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

/// The cheapest settings found for the gas. More substeps keep hardly any more energy.
pub const GAS_FAST: Tuning = Tuning { substeps: 1, recycle: false, ..Tuning::BASE };
/// The gas with less loss of energy, which takes shorter steps.
pub const GAS_FINE: Tuning = Tuning { steps: 4, ..GAS_FAST };
/// The cheapest settings found that hold Rapier's pile within 1% mean overlap. It still jitters; 8 substeps calm it.
pub const RAPIER_PILE: Tuning = Tuning { steps: 2, substeps: 6, hertz: 225.0, push: 3.0, ..Tuning::BASE };
/// The same for Box2D, whose cap on frequency asks for 28 substeps a frame. With one step a frame the pile leaks.
pub const BOX2D_PILE: Tuning = Tuning { steps: 4, substeps: 7, hertz: 210.0, push: 3.0, ..Tuning::BASE };

/// A tuned peer also has no restitution threshold, and no continuous collision, which thick walls make needless.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Steps per frame. Each detects collisions afresh.
    pub steps: u32,
    /// Solver substeps per step.
    pub substeps: u32,
    /// The natural frequency of a contact, in Hz. Box2D caps it at an eighth of the substep rate.
    pub hertz: f32,
    /// The damping ratio of a contact.
    pub damping: f32,
    /// The greatest speed at which overlap is pushed out, in m/s.
    pub push: f32,
    /// Whether a pair that has barely moved keeps its old contact point and normal.
    pub recycle: bool,
}

impl Tuning {
    /// What both peers do by default at a length unit of 0.1 m.
    pub const BASE: Self = Self { steps: 1, substeps: 4, hertz: 30.0, damping: 10.0, push: 0.3, recycle: true };
}

impl FromStr for Tuning {
    type Err = Box<dyn Error + Send + Sync>;

    /// Reads `key=value` pairs, separated by commas, as changes to [`Tuning::BASE`].
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = |value: &str| value.parse::<NonZeroU16>().map(|count| u32::from(count.get()));
        let mut tuning = Self::BASE;
        for pair in text.split(',') {
            match pair.split_once('=') {
                Some(("steps", value)) => tuning.steps = count(value)?,
                Some(("substeps", value)) => tuning.substeps = count(value)?,
                Some(("hertz", value)) => tuning.hertz = value.parse()?,
                Some(("damping", value)) => tuning.damping = value.parse()?,
                Some(("push", value)) => tuning.push = value.parse()?,
                Some(("recycle", value)) => tuning.recycle = value.parse()?,
                _ => return Err(format!("`{pair}` is not a setting; a full list looks like {}", Self::BASE).into()),
            }
        }
        Ok(tuning)
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { steps, substeps, hertz, damping, push, recycle } = self;
        write!(f, "steps={steps},substeps={substeps},hertz={hertz},damping={damping},push={push},recycle={recycle}")
    }
}
