//! The tables of obstacles and rules as one buffer of words. Twin of `shaders/scenery/tables.wgsl`.
//!
//! A header gives the place of each table. The tables that last come next, and then those of the frame in hand.

use bytemuck::Pod;
use wgpu::Buffer;

use super::workshop::Workshop;
use crate::Result;
use crate::layout::bodies::{Grip, Tether};
use crate::planner::frame::{Frame, Registers};
use crate::world::tables::Scenery;
use crate::world::tables::cover::Cover;

/// The columns of the world, and its rows, that have a set of the movers near them.
const STRIPES: usize = 128;
/// The words of the header that last, and of all of it. The features follow at once.
const LASTING_HEADER: usize = 27;
const HEADER: usize = 36;

pub(crate) struct GpuScenery {
    pub buffer: Buffer,
    /// The words that last.
    lasting: u32,
    /// Where the grips are, and how many.
    pub grips: (u32, usize),
    pub bodies: u32,
    /// The words of all the columns' sets of movers.
    pub stripe_words: u32,
}

/// Words that will lie from some place in the buffer on.
struct Packer {
    first: u32,
    words: Vec<u32>,
}

impl Packer {
    /// Appends a table, and returns its place.
    fn add<T: Pod>(&mut self, table: &[T]) -> u32 {
        let place = self.first + self.words.len() as u32;
        self.words.extend_from_slice(bytemuck::cast_slice(table));
        place
    }

    /// Appends a grid's tables, and returns the words that describe it.
    fn add_cover(&mut self, cover: &Cover, features: u32) -> Vec<u32> {
        [bytemuck::cast_slice(&[cover.cells]), &[self.add(&cover.starts), self.add(&cover.items), features][..]]
            .concat()
    }
}

impl GpuScenery {
    pub fn new(workshop: &Workshop, scenery: &Scenery, registers: &Registers) -> Result<Self> {
        let mut packer = Packer { first: 0, words: vec![0; HEADER] };
        let features = packer.add(&scenery.features);
        let covers: Vec<u32> = scenery.covers.iter().flat_map(|cover| packer.add_cover(cover, features)).collect();
        let (bodies, grips) = (&scenery.bodies, packer.add(&registers.grips));
        let stripe_words = STRIPES * scenery.covers.len().saturating_sub(1).div_ceil(32);
        let header: [u32; LASTING_HEADER] = [
            packer.add(&scenery.solids),
            packer.add(&covers),
            scenery.covers.len() as u32,
            packer.add(&scenery.zones.starts),
            packer.add(&scenery.zones.segments),
            packer.add(&scenery.rules.all),
            scenery.rules.all.len() as u32,
            packer.add(&scenery.rules.fates),
            packer.add(&registers.solid_kinds),
            scenery.solids.len() as u32,
            packer.add(&registers.emitted),
            registers.emitted.len() as u32,
            registers.next_id,
            scenery.ledger.counters,
            scenery.ledger.births,
            scenery.ledger.changes,
            scenery.movers.len() as u32,
            packer.add(&vec![0_u32; 2 * stripe_words]),
            bodies.builds.len() as u32,
            scenery.ledger.bodies,
            packer.add(&bodies.builds),
            packer.add(&bodies.parts),
            packer.add(&bodies.vertices),
            packer.add(&registers.bodies),
            packer.add(&vec![Tether::default(); bodies.builds.len()]),
            grips,
            packer.add(&vec![Grip::default(); registers.grips.len()]),
        ];
        packer.words[..LASTING_HEADER].copy_from_slice(&header);
        let buffer = workshop.storage("obstacles", size_of_val(&packer.words[..]) as u64)?;
        workshop.write(&buffer, &packer.words);
        let (lasting, grips) = (packer.words.len() as u32, (grips, registers.grips.len()));
        Ok(Self { buffer, lasting, grips, bodies: bodies.builds.len() as u32, stripe_words: stripe_words as u32 })
    }

    /// No frame may be queued.
    pub fn read_grips(&self, workshop: &Workshop) -> Result<Vec<Grip>> {
        workshop.read_from(&self.buffer, 4 * u64::from(self.grips.0), self.grips.1)
    }

    /// Sets what the next submission's kernels read.
    pub fn set_frame(&mut self, workshop: &Workshop, frame: &Frame) -> Result<()> {
        let (mut packer, mut header) = (Packer { first: self.lasting, words: Vec::new() }, Vec::new());
        header.extend([packer.add(&frame.stances), packer.add(&frame.tugs), frame.tugs.len() as u32]);
        if let Some(turnover) = &frame.turnover {
            let places = packer.add(&turnover.places);
            let cover = packer.add_cover(&turnover.cover, places);
            header.extend([packer.add(&turnover.expired_below), turnover.expired_below.len() as u32]);
            header.extend([packer.add(&turnover.orders), packer.add(&turnover.proposals)]);
            header.extend([turnover.proposals.len() as u32, packer.add(&cover)]);
        }
        if packer.words.is_empty() && self.bodies == 0 {
            return Ok(());
        }
        let (lasting, bytes) = (4 * u64::from(self.lasting), size_of_val(&packer.words[..]) as u64);
        if self.buffer.size() < lasting + bytes {
            self.buffer = workshop.regrown("obstacles", &self.buffer, lasting + 2 * bytes)?;
        }
        workshop.gpu.queue.write_buffer(&self.buffer, 4 * LASTING_HEADER as u64, bytemuck::cast_slice(&header));
        workshop.gpu.queue.write_buffer(&self.buffer, lasting, bytemuck::cast_slice(&packer.words));
        Ok(())
    }
}
