//! What a simulation says of its world, and of its own faults.

use super::Simulation;

/// A way in which a run has fallen short of the physics.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// `delayed`, `capped`, `unreported`, `crushed` or `overlap`. It stays the same as the message's figures change.
    pub kind: &'static str,
    /// For people to read.
    pub message: String,
}

impl Simulation {
    /// The [name](crate::Scene::name) of its scene.
    pub fn name(&self) -> &str {
        &self.run.name
    }

    /// The world's lower left corner, in m.
    pub fn origin(&self) -> [f64; 2] {
        self.world().origin.into()
    }

    /// The world's width and height, in m.
    pub fn size(&self) -> [f64; 2] {
        self.world().size.into()
    }

    /// The frames in a second of simulated time.
    pub fn frame_rate(&self) -> f64 {
        self.world().frame_rate
    }

    /// The names that [`Particle::material`](crate::Particle::material) indexes.
    pub fn material_names(&self) -> Vec<&str> {
        self.world().materials.iter().map(|material| material.name.as_str()).collect()
    }

    /// Measurements of this run as the named columns of `carom run --log`. With no measurements, every column is
    /// [`Real`](crate::Column::Real). It needs the `files` feature.
    #[cfg(feature = "files")]
    pub fn tabulate(&self, measurements: &[crate::Measurement]) -> Vec<(String, crate::Column)> {
        crate::formats::log::LogColumns::of(self.world()).tabulate(measurements)
    }

    /// What the commands warn of: each sort of fault that the finished frames have had. It never waits.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (kind, times, what) in [
            ("delayed", self.delayed(), "met more impacts than its substeps could take, and lost time"),
            ("capped", self.capped(), "was slowed to the world's speed limit"),
            ("unreported", self.unreported(), "bounced off a second wall within a substep, which gives no event"),
        ] {
            if times > 0 {
                let remedy = "a higher world.frame_rate or more world.substeps avoids that";
                faults.push(Fault { kind, message: format!("a particle {what} ({times} times in all); {remedy}") });
            }
        }
        if self.crushed() > 0 {
            let what = "a particle or a body was crushed into something, and may have passed through it";
            faults.push(Fault { kind: "crushed", message: format!("{what} ({} times in all)", self.crushed()) });
        }
        faults.extend(self.overlap_warning().map(|message| Fault { kind: "overlap", message }));
        faults
    }
}
