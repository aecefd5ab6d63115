//! Kinds: the distinct combinations of material and traits in a world. A particle stores only the index of its own.

use crate::layout::params::{MAX_MATERIALS, Surface};
use crate::world::World;
use crate::world::things::{Obstacle, Traits};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kind {
    /// None only for an obstacle that takes the material of whatever touches it.
    pub material: Option<usize>,
    pub traits: Traits,
}

impl Kind {
    pub fn plain(material: usize) -> Self {
        Self { material: Some(material), traits: Traits::default() }
    }

    pub fn of(obstacle: &Obstacle) -> Self {
        Self {
            material: obstacle.material,
            traits: Traits { filter: obstacle.filter, colour: obstacle.colour, ..Traits::default() },
        }
    }
}

/// Kinds are only ever added. The first are the scene's materials, with the default traits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kinds(pub Vec<Kind>);

impl Kinds {
    pub fn of(world: &World) -> Self {
        Self((0..world.materials.len()).map(Kind::plain).collect())
    }

    /// The index of a kind, which is added if it is new.
    pub fn intern(&mut self, kind: Kind) -> Result<u32> {
        let index = self.0.iter().position(|known| *known == kind).unwrap_or(self.0.len());
        if index == MAX_MATERIALS {
            return Err(Error::Input(format!(
                "there are over {MAX_MATERIALS} combinations of material, layers, colour and lifetime, counting those \
                 that rules can make; use fewer colours or lifetimes"
            )));
        }
        if index == self.0.len() {
            self.0.push(kind);
        }
        Ok(index as u32)
    }

    pub fn surfaces(&self, world: &World) -> Vec<Surface> {
        let surface = |kind: &Kind| Surface::of(kind.material.map(|index| &world.materials[index]), kind.traits.filter);
        self.0.iter().map(surface).collect()
    }
}
