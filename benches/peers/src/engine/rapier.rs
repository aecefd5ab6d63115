//! Rapier 2D with eight SIMD lanes, on rayon's global pool.

use carom::{Particle, Result};
use rapier2d::dynamics::SpringCoefficients;
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector};

use super::{Engine, LENGTH_UNIT, moved};
use crate::scene::{FRAME_TIME, Scene};
use crate::tuning::Tuning;

pub struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<(RigidBodyHandle, Particle)>,
    steps: u32,
}

impl Rapier {
    pub fn new(scene: &Scene, tuning: Option<Tuning>) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::new(0.0, -scene.gravity as f32);
        let steps = tuning.map_or(1, |tuning| tuning.steps);
        let parameters = &mut world.integration_parameters;
        parameters.length_unit = LENGTH_UNIT;
        parameters.dt = FRAME_TIME / steps as f32;
        if let Some(tuning) = tuning {
            parameters.num_solver_iterations = tuning.substeps as usize;
            parameters.contact_softness = SpringCoefficients::new(tuning.hertz, tuning.damping);
            // Twice as stiff against walls, as in Rapier's defaults and in Box2D.
            parameters.static_contact_softness = SpringCoefficients::new(2.0 * tuning.hertz, tuning.damping);
            parameters.normalized_max_corrective_velocity = tuning.push / LENGTH_UNIT;
            parameters.contact_recycling = tuning.recycle;
            parameters.max_ccd_substeps = 0;
        }

        let surface = |collider: ColliderBuilder| collider.friction(0.0).restitution(scene.restitution as f32);
        for wall in scene.walls() {
            let [x, y] = wall.half_size;
            let body = RigidBodyBuilder::fixed().translation(wall.centre.into());
            world.insert(body, surface(ColliderBuilder::cuboid(x, y)));
        }
        let vector = |[x, y]: [f64; 2]| Vector::new(x as f32, y as f32);
        let add = |particle: &Particle| {
            let body = RigidBodyBuilder::dynamic()
                .translation(vector(particle.position))
                .linvel(vector(particle.velocity))
                .can_sleep(false);
            let disc = surface(ColliderBuilder::ball(particle.radius as f32)).mass(particle.mass as f32);
            (world.insert(body, disc).0, *particle)
        };
        let bodies = scene.particles.iter().map(add).collect();
        Self { world, bodies, steps }
    }
}

impl Engine for Rapier {
    fn step(&mut self) -> Result<()> {
        for _ in 0..self.steps {
            self.world.step();
        }
        Ok(())
    }

    fn particles(&mut self) -> Result<Vec<Particle>> {
        let read = |(handle, start): &(RigidBodyHandle, Particle)| {
            let body = &self.world.bodies[*handle];
            moved(start, body.translation().into(), body.linvel().into(), body.angvel())
        };
        Ok(self.bodies.iter().map(read).collect())
    }
}
