//! Writes a simulation's particles and contacts to files.

use std::path::PathBuf;

use super::Simulation;
use super::unwrap::Unwrapper;
use crate::formats::export::{self, FrameFile, Layout, Still};
use crate::{Error, Result};

/// What a [`Recorder`] writes. Start from the default, and set its fields. A file's extension chooses its format.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outputs {
    /// Files of particles, as `carom run --out` takes.
    pub particles: Vec<PathBuf>,
    /// Files of contacts and links, as `--contacts` takes.
    pub contacts: Vec<PathBuf>,
    /// Whether the files take any number of frames, and not just one.
    pub is_trajectory: bool,
    /// Whether they also give unwrapped positions.
    pub is_unwrapped: bool,
    /// Whether they also give what [`Simulation::measure_particles`] finds.
    pub is_measured: bool,
}

/// Writes states in the formats of `docs/formats.md`. Dropping it leaves the files as they were. It needs the `files`
/// feature.
///
/// The columns are fixed at the start, so the files have links only if the world had had some by then.
pub struct Recorder {
    files: Vec<Box<dyn FrameFile>>,
    layout: Layout,
    has_contacts: bool,
}

impl Recorder {
    /// Starts the files, and writes no frame yet.
    ///
    /// # Errors
    /// [`Error::Input`] if a format is unknown or cannot hold a trajectory; [`Error::File`] if a file cannot be made.
    pub fn new(simulation: &Simulation, outputs: &Outputs) -> Result<Self> {
        let layout = Layout {
            is_trajectory: outputs.is_trajectory,
            is_unwrapped: outputs.is_unwrapped,
            is_sheared: simulation.shear_offset().is_some(),
            is_measured: outputs.is_measured,
            has_headings: simulation.has_swimmers(),
            has_links: simulation.world().links.next_id > 0,
        };
        let states = outputs.particles.iter().map(|path| export::create(path, layout));
        let networks = outputs.contacts.iter().map(|path| export::create_network(path, layout));
        let files = states.chain(networks).collect::<Result<_>>()?;
        Ok(Self { files, layout, has_contacts: !outputs.contacts.is_empty() })
    }

    /// Adds the latest frame to every file.
    ///
    /// # Errors
    /// [`Error::Input`] if the outputs are unwrapped and there is no `unwrapper`; [`Error::File`] if a file cannot be
    /// written; or as for [`Simulation::step`].
    pub fn write(&mut self, simulation: &mut Simulation, unwrapper: Option<&mut Unwrapper>) -> Result<()> {
        let Layout { is_unwrapped, is_measured, has_headings, has_links, .. } = self.layout;
        if is_unwrapped && unwrapper.is_none() {
            return Err(Error::Input("unwrapped outputs need an `Unwrapper`".into()));
        }
        let (frame, time, particles) = (simulation.frame(), simulation.time(), &simulation.particles()?);
        let images = unwrapper.map(|unwrapper| unwrapper.images(simulation, particles)).transpose()?;
        let contacts = &if self.has_contacts { simulation.contact_forces()? } else { Vec::new() };
        let measurements = is_measured.then(|| simulation.measure_particles()).transpose()?;
        let headings = if has_headings { simulation.angles()? } else { None };
        let links = has_links.then(|| simulation.links()).transpose()?;
        let materials = &simulation.material_names();
        let still = Still {
            tilt: simulation.shear_offset(),
            measurements: measurements.as_deref(),
            headings: headings.as_deref(),
            links: links.as_deref(),
            blobs: &simulation.world().links.blobs,
            images: images.as_deref().filter(|_| is_unwrapped),
            contacts,
            label: &|party| simulation.label(party),
            ..Still::new(frame, time, simulation.cell(), materials, particles)
        };
        self.files.iter_mut().try_for_each(|file| file.write(&still))
    }

    /// Puts every file in place that it can.
    ///
    /// # Errors
    /// [`Error::File`] for the first that fails.
    pub fn commit(self) -> Result<()> {
        self.files.into_iter().map(FrameFile::commit).fold(Ok(()), Result::and)
    }
}
