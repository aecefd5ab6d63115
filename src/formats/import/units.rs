//! The units that a column's title may name.

/// Spellings of the metre, the kilogram and the radian, and then of other units of length, mass and angle.
const SI: [(&str, &[&str]); 3] = [
    ("m", &["m", "metre", "meter", "metres", "meters"]),
    ("kg", &["kg", "kilogram", "kilograms"]),
    ("rad", &["rad", "radian", "radians"]),
];
const OTHERS: &str = "mm cm dm km um µm μm nm micron microns millimetres millimeters centimetres centimeters in inch \
                      inches ft px pix pixel pixels g mg ug µg μg gram grams lb deg degrees rpm hz kmh";
/// Spellings of "per second", without their punctuation.
const PER_SECOND: [&str; 7] = ["s", "sec", "ps", "pers", "persec", "persecond", "s1"];

/// The letters and digits of `text`, in lower case, so that `m/s` and `M_s` are alike.
pub(super) fn squeeze(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().replace('¹', "1").to_lowercase()
}

/// Whether `text` spells `si_unit`, which is `m`, `kg` or `rad`, and may end in `/s`.
pub(super) fn spells(text: &str, si_unit: &str) -> bool {
    let (base, endings) = si_unit.strip_suffix("/s").map_or((si_unit, &[""][..]), |base| (base, &PER_SECOND));
    let (text, spellings) = (squeeze(text), SI.iter().filter(|(unit, _)| *unit == base).flat_map(|(_, all)| *all));
    spellings.filter_map(|spelling| text.strip_prefix(spelling)).any(|ending| endings.contains(&ending))
}

/// Whether `text` is a unit that people measure particles in, SI or not.
pub(super) fn is_unit(text: &str) -> bool {
    let (text, bases) = (squeeze(text), SI.iter().flat_map(|(_, all)| all.iter().copied()).chain(OTHERS.split(' ')));
    let is_ending = |ending| PER_SECOND.contains(&ending) || ["", "frame", "perframe", "min"].contains(&ending);
    bases.filter_map(|base| text.strip_prefix(base)).any(is_ending)
}
