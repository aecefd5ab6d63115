//! Starting the runner: from a scene, or from the state salvaged after a device was lost.

use std::collections::VecDeque;
use std::sync::Arc;

use web_time::Instant;

use super::Runner;
use crate::backend::gpu::device::Gpu;
use crate::viewer::fit::{self, Offer};
use crate::viewer::notice::Notice;
use crate::viewer::pace::{Pace, RateMeter};
use crate::viewer::play::Game;
use crate::viewer::run::focus::Watcher;
use crate::viewer::run::pointer_tool::PointerTool;
use crate::viewer::run::{Run, SalvagedRun, Watch};
use crate::viewer::{Finished, Settings};
use crate::{Backend, Result, Scene};

/// All that a runner starts from. None of it is on a device.
pub(in crate::viewer) struct Start {
    pub settings: Settings,
    pub game: Option<Game>,
    pub origin: Origin,
}

pub(in crate::viewer) enum Origin {
    Scene(Box<Scene>),
    Salvage { scene: Arc<Scene>, salvaged: Box<SalvagedRun>, first_frame: u64, time_scale: f64 },
}

impl Start {
    /// The frame that the run will go on from.
    pub fn frame(&self) -> u64 {
        match &self.origin {
            Origin::Scene(_) => 0,
            Origin::Salvage { salvaged, .. } => salvaged.snapshot.frame(),
        }
    }
}

impl Runner {
    /// `gpu` draws, and may simulate. With none, the host does both.
    pub fn new(Start { mut settings, game, origin }: Start, gpu: Option<&Gpu>) -> Result<Self> {
        settings.options.measure |= game.is_none();
        let (options, mut offer) = (settings.options.clone(), None::<Offer>);
        let (run, first_frame, time_scale) = match origin {
            Origin::Scene(scene) => {
                let mut scene = *scene;
                if settings.fits_machine {
                    (scene, offer) = fit::to_machine(scene, &mut settings.source, &options, gpu)?;
                }
                let look = settings.look.clone().over(scene.look());
                let run = Run::new(scene.into(), gpu, options, look, game.is_none())?;
                let first_frame = run.simulation.frame();
                (run, first_frame, 1.0)
            }
            Origin::Salvage { scene, salvaged, first_frame, time_scale } => {
                (Run::resume(scene, gpu, options, settings.look.clone(), *salvaged)?, first_frame, time_scale)
            }
        };
        let now = Instant::now();
        let warning = run.simulation.fallback().map(|text| Notice::Warning(text.into()));
        Ok(Self {
            pace: Pace::new(run.simulation.world().frame_rate * time_scale, 0.0),
            watch: ([settings.source.stamp(); 2], now),
            pointer_tool: PointerTool::default(),
            lead: 0.0,
            timing: false,
            watcher: Watcher::new(Watch { followed: settings.follow, ..Watch::default() }),
            control_changes: 0,
            steps_queued: 0,
            render_state: None,
            focus: None,
            notices: warning.into_iter().chain(offer.map(Notice::Offer)).collect(),
            clock: now,
            meter: RateMeter::default(),
            ended: now,
            stage_times: VecDeque::new(),
            overlap_cause: None,
            omission: None,
            first_frame,
            time_scale,
            settings,
            run,
            game,
        })
    }

    /// What a new runner needs to go on without this device. None for a game on the GPU, which has no snapshots.
    pub fn salvage(self) -> Option<Start> {
        let Self { mut settings, run, game, first_frame, time_scale, .. } = self;
        (settings.options, settings.look) = (run.options.clone(), run.observer.look.clone());
        // On Vulkan, a kernel that will not compile loses the device, and would do so again.
        if run.simulation.fallback().is_some() {
            settings.options.backend = Backend::Cpu;
        }
        let (scene, salvaged) = (run.scene.clone(), run.salvage()?.into());
        Some(Start { settings, game, origin: Origin::Salvage { scene, salvaged, first_frame, time_scale } })
    }

    pub fn finish(self) -> Finished {
        let Run { scene, simulation, stepping, .. } = self.run;
        Finished { scene, simulation, stepping }
    }
}
