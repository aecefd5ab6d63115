//! Rewinding: a keyframe for each of the last few seconds, and the user's edits since the first. A replay is bit-exact.
//!
//! A large run on a GPU keeps its keyframes there. Now and then one goes to the host instead, to outlast the device.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::simulation::Mark;
use crate::{Result, Simulation, Snapshot};

/// Keyframes are a simulated second apart, but at least and at most this many frames.
const SPACING: [f64; 2] = [10.0, 600.0];
/// A snapshot stalls a frame. Above this many particles a GPU keeps its own keyframes, and the CPU's are rarer, in
/// proportion to the count.
const PARTICLES_A_SECOND: f64 = 100_000.0;
/// After this many in a row on the device, one goes to the host, as soon as the user has left the world alone for one.
const BACKUP_EVERY: u32 = 60;
const MAX_KEYFRAMES: usize = 30;
/// The keyframes' memory budget. At least four are kept regardless, and on the host if they would pass it. A
/// browser's whole address space is 4 GiB.
const MAX_BYTES: u64 = if cfg!(target_arch = "wasm32") { 1 << 27 } else { 1 << 30 };
const MIN_KEYFRAMES: usize = 4;

/// A change to a simulation, whose effect depends only on that simulation's state.
pub(super) type Edit = Arc<dyn Fn(&mut Simulation) -> Result<()> + Send + Sync>;

pub(super) enum Kept {
    OnHost(Box<Snapshot>),
    OnDevice(Box<Mark>),
}

struct Keyframe {
    frame: u64,
    kept: Kept,
    /// The edits made until the next keyframe, each with the frame that it followed.
    edits: Vec<(u64, Edit)>,
}

pub(super) struct History {
    /// The first is on the host.
    keyframes: VecDeque<Keyframe>,
    /// The index of the current keyframe, and how many of its edits have been applied.
    now: usize,
    made: usize,
    /// The farthest frame reached.
    end: u64,
    marks_in_a_row: u32,
}

impl History {
    pub fn new(simulation: &mut Simulation) -> Result<Self> {
        let first = Keyframe {
            frame: simulation.frame(),
            kept: Kept::OnHost(simulation.snapshot()?.into()),
            edits: Vec::new(),
        };
        Ok(Self { keyframes: [first].into(), now: 0, made: 0, end: simulation.frame(), marks_in_a_row: 0 })
    }

    /// Call this after every frame.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (frame, size) = (simulation.frame(), simulation.latest_count() as f64 / PARTICLES_A_SECOND);
        // A GPU has two of each buffer, and a mark copies one.
        let room = |copies: u64| (copies * MAX_BYTES / simulation.bytes().max(1)) as usize;
        let may_mark = size > 1.0 && simulation.gpu().is_some() && room(2) >= MIN_KEYFRAMES;
        let (rarity, room) = if may_mark { (1.0, room(2)) } else { (size.max(1.0), room(1)) };
        let spacing = (simulation.world().frame_rate.clamp(SPACING[0], SPACING[1]) * rarity) as u64;
        let next = self.keyframes.get(self.now + 1).map_or(u64::MAX, |next| next.frame);
        self.end = self.end.max(frame);
        if frame >= next {
            (self.now, self.made) = (self.now + 1, 0);
        } else if frame >= self.keyframes[self.now].frame + spacing && next - frame >= spacing {
            let needs_backup = self.marks_in_a_row >= BACKUP_EVERY && self.made == 0;
            let mark = if may_mark && !needs_backup { simulation.mark()? } else { None };
            self.marks_in_a_row = if mark.is_some() { self.marks_in_a_row + 1 } else { 0 };
            let kept = match mark {
                Some(mark) => Kept::OnDevice(mark.into()),
                None => Kept::OnHost(simulation.snapshot()?.into()),
            };
            let edits = self.keyframes[self.now].edits.split_off(self.made);
            (self.now, self.made) = (self.now + 1, 0);
            self.keyframes.insert(self.now, Keyframe { frame, kept, edits });
            while self.keyframes.len() > room.clamp(MIN_KEYFRAMES, MAX_KEYFRAMES)
                && let Some(index) = self.least_missed(frame)
            {
                self.remove(index);
            }
        }
        Ok(())
    }

    /// The first keyframe, if the second can take its place. Otherwise the mark that would leave the smallest gap for
    /// its distance from `frame`, so that they thin out with age.
    fn least_missed(&self, frame: u64) -> Option<usize> {
        let keyframes = &self.keyframes;
        if !keyframes[1].is_on_device() {
            return Some(0);
        }
        let loss = |&index: &usize| {
            let gap = keyframes.get(index + 1).map_or(self.end, |next| next.frame) - keyframes[index - 1].frame;
            gap as f64 / keyframes[index].frame.abs_diff(frame) as f64
        };
        let marks = (1..keyframes.len()).filter(|&index| index != self.now && keyframes[index].is_on_device());
        marks.min_by(|a, b| loss(a).total_cmp(&loss(b)))
    }

    /// The keyframe before it, if any, takes over its edits.
    fn remove(&mut self, index: usize) {
        let Some(Keyframe { edits, .. }) = self.keyframes.remove(index) else { return };
        if let Some(before) = index.checked_sub(1).map(|index| &mut self.keyframes[index]) {
            self.made += if self.now == index { before.edits.len() } else { 0 };
            before.edits.extend(edits);
        }
        self.now -= usize::from(self.now >= index);
    }

    /// Forgets the keyframes that are on the device.
    pub fn leave_device(&mut self) {
        while let Some(index) = self.keyframes.iter().position(Keyframe::is_on_device) {
            self.remove(index);
        }
    }

    /// Records an edit that has been applied, and discards any history after it.
    pub fn record(&mut self, frame: u64, edit: Edit) {
        self.keyframes.truncate(self.now + 1);
        let edits = &mut self.keyframes[self.now].edits;
        edits.truncate(self.made);
        edits.push((frame, edit));
        (self.made, self.end) = (edits.len(), frame);
    }

    /// The edits that a replay must make before it goes on from a frame.
    pub fn due(&mut self, frame: u64) -> Vec<Edit> {
        let waiting = self.keyframes[self.now].edits[self.made..].iter();
        let due: Vec<_> = waiting.take_while(|edit| edit.0 <= frame).map(|edit| edit.1.clone()).collect();
        self.made += due.len();
        due
    }

    pub fn is_replaying(&self, frame: u64) -> bool {
        frame < self.end || self.made < self.keyframes[self.now].edits.len()
    }

    /// Seeks to the latest keyframe at or before `frame`, or else the earliest. The caller must restore it.
    pub fn rewind(&mut self, frame: u64) -> &Kept {
        (self.now, self.made) =
            (self.keyframes.partition_point(|keyframe| keyframe.frame <= frame).saturating_sub(1), 0);
        &self.keyframes[self.now].kept
    }

    /// Like [`rewind`](Self::rewind), once the history has [left the device](Self::leave_device).
    pub fn salvage(&mut self, frame: u64) -> Option<Snapshot> {
        if let Kept::OnHost(snapshot) = self.rewind(frame) { Some(Snapshot::clone(snapshot)) } else { None }
    }
}

impl Keyframe {
    fn is_on_device(&self) -> bool {
        matches!(self.kept, Kept::OnDevice(_))
    }
}
