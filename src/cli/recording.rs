//! The states that `carom run` writes.

use std::num::NonZeroU64;
use std::path::PathBuf;

use crate::formats::export::{self, FrameFile, Layout, Still};
use crate::formats::import::Cell;
use crate::unwrap::Unwrapper;
use crate::{Result, Scene, Simulation};

#[derive(clap::Args)]
#[command(next_help_heading = "States")]
pub(super) struct RecordingArgs {
    /// Write the last state as .csv, .npz, .dump or .data (LAMMPS), .xyz, or .vtp or .pvd (VTK); may be repeated
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Make --out a trajectory of frames 0, K, 2K…
    #[arg(long, value_name = "K", requires = "out")]
    every: Option<NonZeroU64>,
    /// Also give positions as if periodic sides did not wrap them
    #[arg(long)]
    unwrap: bool,
}

impl RecordingArgs {
    /// Every path that will be written, but for the frames of a VTK series.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.out.iter().map(|path| export::main_path(path, self.every.is_some())).collect()
    }
}

pub(super) struct Recording {
    files: Vec<Box<dyn FrameFile>>,
    every: Option<NonZeroU64>,
    unwrapper: Option<Unwrapper>,
    cell: Cell,
    materials: Vec<String>,
}

impl Recording {
    pub fn start(args: &RecordingArgs, scene: &Scene, simulation: &mut Simulation) -> Result<Self> {
        let layout = Layout { is_trajectory: args.every.is_some(), is_unwrapped: args.unwrap };
        let world = scene.world();
        let cell =
            Cell { origin: world.origin, size: world.size, periodic: [0, 1].map(|axis| world.is_periodic(axis)) };
        let periods = [0, 1].map(|axis| cell.periodic[axis].then_some(cell.size[axis]));
        Ok(Self {
            files: args.out.iter().map(|path| export::create(path, layout)).collect::<Result<_>>()?,
            every: args.every,
            unwrapper: args
                .unwrap
                .then(|| Unwrapper::new(simulation, periods, 1.0 / world.frame_rate, &[]))
                .transpose()?,
            cell,
            materials: scene.material_names().into_iter().map(String::from).collect(),
        })
    }

    /// Whether [`record`](Self::record) will write this frame.
    pub fn wants(&self, frame: u64, is_last: bool) -> bool {
        self.every.map_or(is_last, |every| frame % every == 0)
    }

    /// Call this at every frame.
    pub fn record(&mut self, simulation: &mut Simulation, is_last: bool) -> Result<()> {
        let (frame, time) = (simulation.frame(), simulation.time());
        if self.files.is_empty() || !self.wants(frame, is_last) {
            return self.unwrapper.as_mut().map_or(Ok(()), |unwrapper| unwrapper.follow(simulation));
        }
        let particles = &simulation.particles()?;
        let images = self.unwrapper.as_mut().map(|unwrapper| unwrapper.images(frame, particles)).transpose()?;
        let materials = &self.materials.iter().map(String::as_str).collect::<Vec<_>>();
        let still = Still { frame, time, cell: self.cell, materials, particles, images: images.as_deref() };
        self.files.iter_mut().try_for_each(|file| file.write(&still))
    }

    pub fn commit(self) -> Result<()> {
        self.files.into_iter().try_for_each(FrameFile::commit)
    }
}
