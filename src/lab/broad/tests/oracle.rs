//! All pairs by brute force, in wide arithmetic, sharing no code with the strategies.

use crate::lab::broad::runner::Frozen;

/// The strategies round to f32, so a pair this near to touching may fall either way.
const DOUBT: f64 = 1e-6;

/// The pairs that must be found, and those that may be. Each has its lower index first, and both lists are sorted.
pub struct Verdict {
    pub sure: Vec<[u32; 2]>,
    pub possible: Vec<[u32; 2]>,
}

pub fn judge(Frozen { domain, bounds }: &Frozen) -> Verdict {
    let mut verdict = Verdict { sure: Vec::new(), possible: Vec::new() };
    for (i, a) in bounds.iter().enumerate().filter(|(_, a)| a.reach >= 0.0) {
        for (j, b) in bounds.iter().enumerate().skip(i + 1).filter(|(_, b)| b.reach >= 0.0) {
            let gap = |axis: usize| {
                let direct = (i128::from(a.centre[axis]) - i128::from(b.centre[axis])).abs();
                if domain.periodic[axis] == 0 { direct } else { direct.min(i128::from(domain.size[axis]) - direct) }
            };
            let square = (gap(0) * gap(0) + gap(1) * gap(1)) as u64 as f64;
            let touching = ((f64::from(a.reach) + f64::from(b.reach)) * 1.0001).powi(2);
            if square <= touching * (1.0 + DOUBT) {
                verdict.possible.push([i as u32, j as u32]);
                if square <= touching * (1.0 - DOUBT) {
                    verdict.sure.push([i as u32, j as u32]);
                }
            }
        }
    }
    verdict
}
