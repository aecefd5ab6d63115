//! The right pairs of a frame, and how a strategy's differ from them.

use std::rc::Rc;

use super::runner::{Entrant, Frozen, Rig};
use crate::backend::broad::BroadPhase;
use crate::common::parallel::*;
use crate::{Error, Result};

/// Pairs as single numbers, sorted.
#[derive(Debug, PartialEq)]
pub(crate) struct Answer(Vec<u64>);

impl Answer {
    pub fn of(pairs: Vec<[u32; 2]>) -> Self {
        let mut keys: Vec<_> =
            pairs.into_iter().map(|[a, b]| (u64::from(a.min(b)) << 32) | u64::from(a.max(b))).collect();
        keys.par_sort_unstable();
        Self(keys)
    }

    /// The pairs on which two of three unrelated CPU strategies agree. The first two are quick on any layout.
    pub fn agreed(frozen: &Rc<Frozen>) -> Result<Self> {
        let (rig, mut answers) = (Rig::new(None)?, Vec::new());
        for strategy in [BroadPhase::Levels, BroadPhase::Bvh, BroadPhase::Sweep] {
            let mut runner = rig.runner(&Entrant::of(strategy), frozen, false)?;
            runner.run()?;
            let answer = Self::of(runner.pairs()?);
            if answers.contains(&answer) {
                return Ok(answer);
            }
            answers.push(answer);
        }
        Err(Error::Input("levels, bvh and sweep all find different pairs, which is a fault in Carom".into()))
    }

    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    /// What is wrong with these pairs, if anything.
    pub fn fault_in(&self, pairs: Vec<[u32; 2]>) -> Option<String> {
        let mut theirs = Self::of(pairs);
        if theirs == *self {
            return None;
        }
        let reported = theirs.len();
        theirs.0.dedup();
        let right = theirs.0.iter().filter(|pair| self.0.binary_search(pair).is_ok()).count() as u64;
        let (missed, invented, repeated) = (self.len() - right, theirs.len() - right, reported - theirs.len());
        Some(format!("of {} pairs, it missed {missed}, invented {invented} and repeated {repeated}", self.len()))
    }
}

#[test]
fn each_kind_of_fault_is_counted() {
    let answer = Answer::of(vec![[0, 1], [2, 1], [3, 4]]);
    assert_eq!(answer.fault_in(vec![[4, 3], [1, 2], [1, 0]]), None);
    let fault = answer.fault_in(vec![[0, 1], [1, 0], [0, 1], [0, 1], [5, 5]]);
    assert_eq!(fault.unwrap(), "of 3 pairs, it missed 2, invented 1 and repeated 3");
}
