//! The values that a number in an input file may take.

/// Products and squares of numbers within this magnitude stay far inside the range of f64.
const GREATEST: f64 = 1e30;
const MIN_POSITIVE: f64 = 1e-30;

/// An inclusive range of finite numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds(pub f64, pub f64);

impl Bounds {
    pub const ANY: Self = Self(-GREATEST, GREATEST);
    pub const POSITIVE: Self = Self(MIN_POSITIVE, GREATEST);
    pub const NOT_NEGATIVE: Self = Self(0.0, GREATEST);

    /// Returns `value` if it is within bounds, or else the end of a sentence that begins with its name.
    pub fn check(self, value: f64) -> Result<f64, String> {
        let Self(low, high) = self;
        if (low..=high).contains(&value) {
            Ok(value)
        } else if !value.is_finite() {
            Err(format!("must be a finite number, not {value}"))
        } else if low == MIN_POSITIVE && value <= 0.0 {
            Err(format!("must be greater than 0, not {value:?}"))
        } else if low == 0.0 && value < 0.0 {
            Err(format!("must not be negative, and is {value:?}"))
        } else {
            Err(format!("must be from {low:?} to {high:?}, not {value:?}"))
        }
    }
}
