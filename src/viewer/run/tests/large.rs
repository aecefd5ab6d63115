//! A large world on a GPU, whose particles must stay there.

use super::*;
use crate::world::look::{Colouring, Overlay};

/// Still particles round a paddle and a bank of earth, 110,000 of them at a `scale` of 1. A keyframe comes every ten
/// frames.
fn field(scale: f64) -> Scene {
    let scaled = |lengths: &[f64]| format!("{:?}", Vec::from_iter(lengths.iter().map(|length| length * scale)));
    Scene::from_toml(&format!(
        "world = {{ size = {}, gravity = [0, 0], frame_rate = 10, substeps = 2, sleep = false }}
         obstacle = [{{ shape.capsule = {} }}, {{ shape.rect = {} }}]
         fill = [{{ count = {}, radius = 0.03 }}]",
        scaled(&[48.0, 36.0]),
        scaled(&[20.0, 10.0, 22.0, 14.0, 0.2]),
        scaled(&[30.0, 0.0, 48.0, 3.0]),
        (110_000.0 * scale * scale).round()
    ))
    .unwrap()
}

/// The most waits and bytes in a frame with each tool held, while the pointer hovers, a particle is followed, an obstacle
/// is selected, and pressure and every overlay are shown. A brush has the size that the window starts with.
fn costs_of_tools(scale: f64) -> Vec<(&'static str, u64, u64)> {
    let mut fixture = Fixture::on(field(scale), &GPU.counting_afresh(), Backend::Gpu);
    fixture.watcher.watch =
        Watch { pointer: Some(([5.0, 5.0].into(), 0.1)), followed: Some(7), selected: Some(0), tied: None };
    fixture.run.observer.look =
        Look { colouring: Some(Colouring::Pressure), overlays: Overlay::ALL.into(), ..Look::default() };
    let held = fixture.frames(0)[500];
    let brush = |brush, y: f64| {
        move |tool: &mut PointerTool, x: f64| {
            tool.hold(Grab::Brush(brush, scale * DVec2::new(35.0 + x, y), 2.5 * scale))
        }
    };
    type Hold<'a> = &'a dyn Fn(&mut PointerTool, f64);
    let tools: [(&str, Hold); 7] = [
        ("nothing", &|_, _| {}),
        ("grab", &|tool, x| tool.hold(Grab::Particle(held.id as u32, DVec2::from(held.position) + 0.001 * x))),
        ("erase", &brush(Brush::Erase, 20.0)),
        ("pour", &brush(Brush::Pour, 20.0)),
        ("dig", &brush(Brush::Dig, 4.0)),
        ("obstacle", &|tool, _| tool.carry(0, PoseDelta { shift: DVec2::X * 0.01, ..PoseDelta::default() }, true)),
        ("push", &brush(Brush::Push, 20.0)),
    ];
    let costs = tools.map(|(name, hold)| {
        fixture.pointer_tool = PointerTool::default();
        let mut most = (name, 0, 0);
        for frame in 0..7 {
            let (before, stalls) = (fixture.run.simulation.costs(), fixture.run.simulation.profile().stalls);
            hold(&mut fixture.pointer_tool, 0.5 * f64::from(frame));
            fixture.frame();
            let after = fixture.run.simulation.costs();
            // A tool's first frames may compile kernels, or grow buffers. A stall of the solver has waits of its own.
            if fixture.run.simulation.profile().stalls > stalls {
                println!("{name}: frame {frame} stalled, with {} waits", after.waits - before.waits);
            } else if frame >= 3 {
                most = (name, most.1.max(after.waits - before.waits), most.2.max(after.bytes - before.bytes));
            }
        }
        most
    });
    assert!(fixture.render_state().in_focus.iter().any(|(id, _)| id == 7));
    costs.into()
}

/// Digging changes a shape, and so waits twice more.
fn is_cheap(&(name, waits, bytes): &(&str, u64, u64)) -> bool {
    waits <= if name == "dig" { 3 } else { 1 } && (1..1_000_000).contains(&bytes)
}

#[test]
fn a_frame_takes_one_wait_and_few_bytes_whatever_is_held_or_shown() {
    let costs = costs_of_tools(1.0);
    assert!(costs.iter().all(is_cheap), "{costs:?}");
}

#[test]
#[ignore = "takes minutes on a software adapter; it prints the figures of docs/performance.md"]
fn tools_among_a_million() {
    let costs = costs_of_tools(f64::sqrt(100.0 / 11.0));
    costs.iter().for_each(|(name, waits, bytes)| println!("{name:10}{waits:3} waits{bytes:10} bytes"));
    assert!(costs.iter().all(is_cheap));
}

#[test]
fn a_large_run_rewinds_within_its_device_and_outlasts_it() {
    let gpu = GPU.counting_afresh();
    let mut fixture = Fixture::on(field(1.0), &gpu, Backend::Gpu);
    fixture.brush(Brush::Erase, [10.0, 10.0], 2.0, 12);
    fixture.brush(Brush::Erase, [30.0, 10.0], 2.0, 11);
    let (hash, before) = (fixture.run.simulation.hash().unwrap(), fixture.run.simulation.costs());
    fixture.run.rewind(1.0).unwrap();
    assert!(fixture.run.simulation.frame() == 10 && fixture.run.simulation.costs().bytes - before.bytes < 100_000);
    fixture.frames(13);
    assert_eq!(fixture.run.simulation.hash().unwrap(), hash);

    // With other obstacles, the way back is through the host.
    fixture.run.edit(|simulation| simulation.remove_obstacle(0)).unwrap();
    fixture.run.rewind(0.0).unwrap();
    fixture.frames(3);
    assert_eq!(fixture.run.simulation.hash().unwrap(), hash);

    let (scene, options) = (fixture.run.scene.clone(), fixture.run.options.clone().backend(Backend::Cpu));
    fixture.run = Run::resume(scene, Some(&gpu), options, Look::default(), fixture.run.salvage().unwrap()).unwrap();
    assert_eq!(fixture.run.simulation.frame(), 0);
    fixture.frames(23);
    assert_eq!(fixture.run.simulation.hash().unwrap(), hash);
}
