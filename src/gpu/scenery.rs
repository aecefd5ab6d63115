//! The tables of obstacles and rules as one buffer of words. Twin of `shaders/scenery/tables.wgsl`.
//!
//! A header gives the place of each table. The tables that last come next, and then those of the frame in hand.

use bytemuck::Pod;
use wgpu::Buffer;

use super::workshop::Workshop;
use crate::Result;
use crate::engine::{Frame, Registers};
use crate::scenery::Scenery;
use crate::scenery::cover::Cover;

/// The words of the header that last, and of all of it. The features follow at once.
const LASTING_HEADER: usize = 16;
const HEADER: usize = 24;

pub(crate) struct GpuScenery {
    pub buffer: Buffer,
    /// The words that last.
    lasting: u32,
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
        ];
        packer.words[..LASTING_HEADER].copy_from_slice(&header);
        let buffer = workshop.storage("obstacles", size_of_val(&packer.words[..]) as u64)?;
        workshop.write(&buffer, &packer.words);
        Ok(Self { buffer, lasting: packer.words.len() as u32 })
    }

    /// Sets what the next submission's kernels read.
    pub fn set_frame(&mut self, workshop: &Workshop, frame: &Frame) -> Result<()> {
        let (mut packer, mut header) = (Packer { first: self.lasting, words: Vec::new() }, Vec::new());
        header.push(packer.add(&frame.stances));
        if let Some(turnover) = &frame.turnover {
            let places = packer.add(&turnover.places);
            let cover = packer.add_cover(&turnover.cover, places);
            header.extend([packer.add(&turnover.expired_below), turnover.expired_below.len() as u32]);
            header.extend([packer.add(&turnover.orders), packer.add(&turnover.proposals)]);
            header.extend([turnover.proposals.len() as u32, packer.add(&cover)]);
        }
        if packer.words.is_empty() {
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
