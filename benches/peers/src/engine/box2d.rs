//! Box2D v3 with AVX2, on its built-in scheduler.

use std::f64::consts::PI;

use boxdd_sys::ffi::*;
use carom::{Particle, Result};

use super::{Engine, LENGTH_UNIT, moved};
use crate::scene::{FRAME_TIME, Scene};
use crate::tuning::Tuning;

/// Box2D has no default for this; its manual recommends four.
const USUAL_SUBSTEPS: u32 = 4;

/// Owns a world. Its ids stay valid until it is dropped.
pub struct Box2d {
    world: b2WorldId,
    bodies: Vec<(b2BodyId, Particle)>,
    steps: u32,
    substeps: u32,
}

impl Box2d {
    pub fn new(scene: &Scene, tuning: Option<Tuning>, threads: u8) -> Self {
        let (steps, substeps) = tuning.map_or((1, USUAL_SUBSTEPS), |tuning| (tuning.steps, tuning.substeps));
        let vector = |[x, y]: [f64; 2]| b2Vec2 { x: x as f32, y: y as f32 };
        // SAFETY: every definition starts from Box2D's default and is copied by the call that takes it. Only one
        // world exists at a time, so none sees the global length unit change.
        unsafe {
            b2SetLengthUnitsPerMeter(LENGTH_UNIT);
            let mut settings = b2DefaultWorldDef();
            settings.gravity = vector([0.0, -scene.gravity]);
            settings.enableSleep = false;
            settings.workerCount = threads.into();
            if let Some(tuning) = tuning {
                settings.contactHertz = tuning.hertz;
                settings.contactDampingRatio = tuning.damping;
                settings.contactSpeed = tuning.push;
                settings.restitutionThreshold = 0.0;
                settings.enableContinuous = false;
            }
            let world = b2CreateWorld(&settings);
            if tuning.is_some_and(|tuning| !tuning.recycle) {
                b2World_SetContactRecycleDistance(world, 0.0);
            }

            let mut shape = b2DefaultShapeDef();
            shape.material.friction = 0.0;
            shape.material.restitution = scene.restitution as f32;
            for wall in scene.walls() {
                let body = b2BodyDef { position: vector(wall.centre.map(f64::from)), ..b2DefaultBodyDef() };
                let [x, y] = wall.half_size;
                b2CreatePolygonShape(b2CreateBody(world, &body), &shape, &b2MakeBox(x, y));
            }
            let add = |particle: &Particle| {
                let body = b2BodyDef {
                    type_: b2BodyType_b2_dynamicBody,
                    position: vector(particle.position),
                    linearVelocity: vector(particle.velocity),
                    ..b2DefaultBodyDef()
                };
                let body = b2CreateBody(world, &body);
                shape.density = (particle.mass / (PI * particle.radius.powi(2))) as f32;
                let disc = b2Circle { center: vector([0.0; 2]), radius: particle.radius as f32 };
                b2CreateCircleShape(body, &shape, &disc);
                (body, *particle)
            };
            Self { world, bodies: scene.particles.iter().map(add).collect(), steps, substeps }
        }
    }
}

impl Engine for Box2d {
    fn step(&mut self) -> Result<()> {
        for _ in 0..self.steps {
            // SAFETY: the world is alive, and borrowed exclusively.
            unsafe { b2World_Step(self.world, FRAME_TIME / self.steps as f32, self.substeps as i32) };
        }
        Ok(())
    }

    fn particles(&mut self) -> Result<Vec<Particle>> {
        let read = |&(body, ref start): &(b2BodyId, Particle)| {
            // SAFETY: the body lives as long as the world, which is between steps.
            let (position, velocity, spin) =
                unsafe { (b2Body_GetPosition(body), b2Body_GetLinearVelocity(body), b2Body_GetAngularVelocity(body)) };
            moved(start, [position.x, position.y], [velocity.x, velocity.y], spin)
        };
        Ok(self.bodies.iter().map(read).collect())
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: this is the world's only owner.
        unsafe { b2DestroyWorld(self.world) };
    }
}
