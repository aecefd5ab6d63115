//! What the page shows beside the picture. `web/site/protocol.ts` has the types.

use glam::DVec2;
use serde_json::{Value, json};

use super::Playground;
use super::change::broad_phases;
use crate::render::palette::{ANGLE_PALETTE, CONTACTS_PALETTE, Legend, by_place};
use crate::scene::catalogue::SCENES;
use crate::viewer::fit::{MILLION, Offer};
use crate::viewer::notice::Notice;
use crate::viewer::run::{Sample, Verdict};
use crate::viewer::significant::significant;
use crate::viewer::speeds::Speeds;
use crate::viewer::ui_state::{COLOURING_HINTS, OVERLAY_HINTS, Tool};
use crate::world::look::{Colouring, Overlay};
use crate::{Backend, Result};

/// The built-in scenes, and the choices that the controls offer.
pub fn menus() -> Result<Value> {
    let choice = |(name, hint): (&str, &str)| json!({ "name": name, "hint": hint });
    let scenes = SCENES.iter().map(|it| Ok(json!({ "name": it.name, "hint": it.description()?, "text": it.text })));
    Ok(json!({
        "scenes": scenes.collect::<Result<Vec<_>>>()?,
        "tools": Tool::ALL.map(|(_, name, hint)| choice((name, hint))),
        "colourings": Vec::from_iter(Colouring::ALL.map(Colouring::name).into_iter().zip(COLOURING_HINTS).map(choice)),
        "overlays": Vec::from_iter(Overlay::ALL.map(Overlay::name).into_iter().zip(OVERLAY_HINTS).map(choice)),
        "broadPhases": Vec::from_iter(broad_phases().into_iter().map(|strategy| strategy.name())),
    }))
}

impl Playground {
    /// The state of the run and of the controls, and the notices since the last report.
    pub fn report(&mut self) -> Value {
        let notices: Vec<_> = self.notices.drain(..).map(notice).collect();
        let (status, render_state, controls) =
            (&self.ui_state.status, &self.ui_state.render_state, &self.ui_state.controls);
        // `default` may be unused, so the sliders show the material of the scene's last particle.
        let usual = status.scene.world().particles.last().map_or(0, |particle| particle.material);
        let material = &controls.materials[usual.min(controls.materials.len() - 1)];
        let colouring = controls.look.colouring.unwrap_or(render_state.colouring);
        let column = |value: fn(&Sample) -> f64| Vec::from_iter(status.samples.iter().map(value));
        let Speeds { width, bars, curve, temperature } = Speeds::of(&render_state.sample, &render_state.space);
        let run = json!({
            "name": status.scene.name(),
            "frame": status.frame,
            "time": render_state.time,
            "count": status.count,
            "firstCount": status.scene.count(),
            "rescaledTo": self.count,
            "substeps": status.substeps,
            "bottleneck": status.bottleneck,
            "speed": status.frame_rate.map(|rate| rate * render_state.space.frame_time),
            "adapter": status.adapter,
            "broadPhase": status.broad_phase.name(),
            "counters": status.counters,
            "replaying": status.replaying,
            "differsFrom": status.verdict.and_then(|it| if let Verdict::Differ(frame) = it { Some(frame) } else { None }),
            "agrees": status.verdict == Some(Verdict::Agree),
            "hash": self.hash,
        });
        let controls = json!({
            "paused": controls.paused,
            "tool": Tool::ALL.iter().position(|tool| tool.0 == self.ui_state.tool),
            "brush": self.ui_state.brush_radius,
            "timeScale": controls.time_scale,
            "gravity": controls.gravity.length(),
            "tilt": controls.gravity.try_normalize().map(|down| DVec2::NEG_Y.angle_to(down).to_degrees()),
            "restitution": material.restitution,
            "friction": material.friction,
            "colouring": colouring as usize,
            "overlays": Overlay::ALL.map(|overlay| controls.look.shows(overlay)),
            "broadPhase": broad_phases().iter().position(|&strategy| strategy == controls.broad_phase),
            "onGpu": controls.backend == Backend::Gpu,
            "checking": controls.checking,
        });
        let plots = json!({
            "time": column(|sample| sample.time),
            "kinetic": column(|sample| sample.kinetic),
            "potential": column(|sample| sample.potential),
            "pressure": column(|sample| sample.pressure),
            "speeds": { "width": width, "bars": bars, "curve": curve, "temperature": temperature },
        });
        json!({ "run": run, "controls": controls, "plots": plots, "legend": legend(&render_state.legend), "notices": notices })
    }
}

fn notice(notice: Notice) -> Value {
    match notice {
        Notice::Done(text) => json!({ "kind": "done", "text": text }),
        Notice::Error(text) => json!({ "kind": "error", "text": text }),
        Notice::Warning(text) => json!({ "kind": "warning", "text": text }),
        Notice::Offer(Offer::Full(count)) => {
            json!({ "kind": "offer", "text": "Sized to run in real time here.", "count": count })
        }
        Notice::Offer(Offer::Million) => {
            json!({ "kind": "offer", "text": "This GPU has time to spare.", "count": MILLION })
        }
    }
}

/// A ramp of colours between two labels, or named swatches.
fn legend(legend: &Legend) -> Value {
    let ramp = |colours: &[[u8; 3]], from: &str, to: &str| json!({ "ramp": colours, "from": from, "to": to });
    match legend {
        Legend::Ramp { palette, top, unit } => ramp(palette, "0", &format!("{} {unit}", significant(*top, 2))),
        Legend::Counts => ramp(&CONTACTS_PALETTE, "0", &format!("{}+", CONTACTS_PALETTE.len() - 1)),
        Legend::Angles => ramp(&[&ANGLE_PALETTE[..], &ANGLE_PALETTE[..1]].concat(), "0°", "360°"),
        Legend::Places => ramp(&[0.0, 1.0].map(|x| by_place(DVec2::new(x, 0.5))), "left", "right"),
        Legend::Swatches(swatches) => json!({ "swatches": swatches }),
    }
}
