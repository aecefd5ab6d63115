//! What a look needs the solver to follow.

use crate::world::look::{Colouring, Look};
use crate::world::things::Traits;
use crate::{Options, Scene};

impl Look {
    /// These options, with whatever else it takes to draw a scene in this way. That changes no result.
    pub(crate) fn options(&self, scene: &Scene, options: Options) -> Options {
        self.options_when(true, scene, options)
    }

    /// The same, whether or not a device draws. Only a device infers impacts from changes of velocity.
    pub(crate) fn options_when(&self, device_draws: bool, scene: &Scene, options: Options) -> Options {
        let stresses = match self.colouring {
            Some(Colouring::Stress) => true,
            Some(Colouring::Pressure | Colouring::Colliding) => !device_draws || hides_impacts(scene),
            _ => false,
        };
        let angles = self.colouring == Some(Colouring::Angle);
        Options { angles: options.angles || angles, stresses: options.stresses || stresses, ..options }
    }
}

/// Whether the forces cannot be told from the state at the end of a frame: velocities change for reasons that a picture
/// does not know, or contacts are springs that come and go within the frame.
fn hides_impacts(scene: &Scene) -> bool {
    let (world, swims) = (scene.world(), |traits: &Traits| traits.propulsion.is_some());
    world.stiffest().is_some()
        || world.shear_rate.is_some()
        || world.thermostats().0 > 0.0
        || world.traits.iter().any(|(_, traits)| swims(traits))
        || world.emitters.iter().any(|emitter| swims(&emitter.traits))
        || scene.resumed().is_some_and(|snapshot| snapshot.run.kinds.0.iter().any(|kind| swims(&kind.traits)))
}
