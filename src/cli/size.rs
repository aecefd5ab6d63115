//! `--size WxH`.

use glam::UVec2;

/// No common adapter draws more pixels than this a side.
const LONGEST_SIDE: u32 = 16_384;

pub(super) fn parse(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give a width and a height from 1 to {LONGEST_SIDE} pixels, as in 1920x1080"))
}
