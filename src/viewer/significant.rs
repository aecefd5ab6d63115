//! Numbers for people to read.

/// A number with at least this many significant digits, and an exponent only if it is very large or small.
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
