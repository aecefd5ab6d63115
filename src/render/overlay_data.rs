//! What the overlays need besides the particles: the contacts, and the broad phase's structure. A simulation on the
//! device that draws leaves them there, and any other uploads them.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, IVec2};
use wgpu::Buffer;

use super::pool::Pool;
use super::{HostParticles, WorldSpace};
use crate::backend::broad::table::Table;
use crate::backend::gpu::context::uniform_bytes;
use crate::backend::gpu::device::Gpu;
use crate::layout::broad::{BvhNode, PackedTable};
use crate::layout::draw::{CONTACT_HEADER_WORDS, ContactSide, LINE_VERTICES};
use crate::{BroadPhase, Party, Result, Simulation};

/// More would hide the picture, and might not fit in a buffer.
const MAX_SIDES: usize = 4_000_000;
/// Discs in a plane have under six contacts each on average. One more is for walls and obstacles.
const SIDES_PER_SLOT: usize = 7;
const SIDE_WORDS: usize = size_of::<ContactSide>() / 4;

/// The boxes of the `cells` overlay.
pub(crate) enum Boxes {
    /// The occupied cells of the grids of a [`PackedTable`].
    Cells(Arc<Buffer>),
    /// The box round each bound.
    Bounds,
    /// This many [`BvhNode`]s.
    Nodes(Arc<Buffer>, u32),
}

/// `host` is every particle, or none if the simulation is on `gpu`. The lists must be fresh.
pub(super) fn boxes(gpu: &Gpu, pool: &mut Pool, simulation: &Simulation, host: Option<&HostParticles>) -> Boxes {
    let (frame, strategy) = (simulation.frame_input(), simulation.broad_phase());
    let domain = &frame.plan.domain(&frame.params);
    let table = match (strategy, host, simulation.gpu().and_then(|backend| backend.tree_nodes())) {
        (BroadPhase::Auto | BroadPhase::Grid | BroadPhase::Linked, ..) => {
            Table { grids: vec![domain.grid()], ..Table::flat(domain) }
        }
        (BroadPhase::Hash, ..) => Table::flat(domain),
        (BroadPhase::Levels, ..) => Table::layered(domain),
        (BroadPhase::Bvh, Some(host), _) => {
            let mut tree = strategy.on_cpu();
            tree.build(domain, &host.bounds);
            let node = |[low, high]: [IVec2; 2]| [low, high, IVec2::ZERO];
            let nodes: Vec<_> = tree.boxes().into_iter().map(node).collect();
            return Boxes::Nodes(pool.filled(gpu, &nodes), nodes.len() as u32);
        }
        (_, None, Some(nodes)) => {
            // A tree has one inner node fewer than it has leaves.
            let (mut encoder, count) = (gpu.encoder(), simulation.slots().saturating_sub(1));
            let copy = pool.copied::<BvhNode>(gpu, &mut encoder, nodes, count as usize);
            gpu.submit([encoder.finish()]);
            return Boxes::Nodes(copy, count);
        }
        _ => return Boxes::Bounds,
    };
    Boxes::Cells(pool.filled(gpu, &uniform_bytes(&PackedTable::of(&table))))
}

/// Each [`ContactSide`], after a header. The arguments are as for [`boxes`].
pub(super) fn contacts(
    gpu: &Gpu,
    pool: &mut Pool,
    simulation: &mut Simulation,
    host: Option<&HostParticles>,
) -> Result<Arc<Buffer>> {
    let room = MAX_SIDES.min(SIDES_PER_SLOT * (simulation.slots() as usize + 1));
    let buffer = pool.lend::<u32>(gpu, CONTACT_HEADER_WORDS + SIDE_WORDS * room);
    let mut sides = host.map_or(Ok(Vec::new()), |host| sides_on_host(simulation, host))?;
    sides.truncate(room);
    let header = [1, 3].map(|lines| [lines * LINE_VERTICES, sides.len() as u32, 0, 0]);
    gpu.write(&buffer, 0, &header);
    gpu.write(&buffer, size_of_val(&header) as u64, &sides);
    if let Some(backend) = simulation.gpu().filter(|_| host.is_none()) {
        backend.list_contact_sides(&buffer)?;
    }
    Ok(buffer)
}

fn sides_on_host(simulation: &mut Simulation, host: &HostParticles) -> Result<Vec<ContactSide>> {
    let (space, units) = (WorldSpace::new(simulation.world(), simulation.units()), simulation.units());
    let centres: HashMap<u64, _> = host.iter().map(|(id, disc)| (id.into(), disc.position)).collect();
    let mut sides = Vec::new();
    for contact in simulation.contact_forces()? {
        let force = (DVec2::from(contact.force).length() / (units.mass * units.acceleration())) as f32;
        for party in [contact.a, contact.b] {
            if let Party::Particle(id) = party
                && let Some(&centre) = centres.get(&id)
            {
                let arm = space.shortest(DVec2::from(contact.point) - space.point(centre)) / units.length;
                sides.push(ContactSide { centre, arm: arm.as_vec2(), force, padding: 0 });
            }
        }
    }
    Ok(sides)
}
