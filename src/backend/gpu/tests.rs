//! The paths by which the GPU back end recovers, or fails by name.

use super::compile;
use super::context::ComputeContext;
use super::device::{Gpu, adapters, instance};
use super::recorder::{Clock, Recorder};
use crate::layout::features::Features;
use crate::{Error, Options, Scene, Simulation};

fn run(
    scene: &str,
    gpu: Option<Gpu>,
    frames: u32,
    prepare: impl Fn(&mut crate::backend::gpu::GpuBackend),
) -> Simulation {
    let mut simulation = Simulation::on(&Scene::from_toml(scene).unwrap(), Options::default(), gpu).unwrap();
    simulation.gpu_mut().into_iter().for_each(prepare);
    (0..frames).for_each(|_| simulation.step().unwrap());
    simulation.finish().unwrap();
    simulation
}

/// Runs a scene on the GPU, checks that it ends as on the CPU, and returns it.
fn matching_the_cpu(scene: &str, frames: u32, prepare: impl Fn(&mut crate::backend::gpu::GpuBackend)) -> Simulation {
    let mut simulation = run(scene, Some(Gpu::best().unwrap()), frames, prepare);
    assert_eq!(simulation.hash().unwrap(), run(scene, None, frames, |_| ()).hash().unwrap());
    simulation
}

const GAS: &str = "world = { size = [9, 9], gravity = [0, 0] }\nmaterials.default.restitution = 1
                   fill = [{ count = 3000, radius = 0.05, velocity_spread = 0.5 }]";

#[test]
fn a_buffer_that_fills_in_mid_run_grows_and_nothing_is_lost() {
    let scene = "world = { size = [30, 30], gravity = [0, 0] }\nfield = [{ drag = 3 }, { attractor = { centre = [15, 15], strength = 20000, softening = 10 } }]
                 fill = [{ count = 1500, radius = 0.1 }]";
    let first_bytes = run(scene, Some(Gpu::best().unwrap()), 0, |_| ()).bytes();
    assert!(matching_the_cpu(scene, 70, |_| ()).bytes() > first_bytes);
}

#[test]
fn an_escape_is_mended_and_nothing_is_lost() {
    // Nothing warns that the still grains are about to move at the bullet's speed.
    let scene = "world = { size = [40, 4], gravity = [0, 0] }\nparticle = [{ position = [1, 2], radius = 0.1, velocity = [100, 0] }]
                 fill = [{ count = 2500, radius = 0.03, region = { rect = [20, 0, 24, 4] } }]";
    let settled = run(scene, Some(Gpu::best().unwrap()), 8, |_| ()).profile().stalls;
    assert!(matching_the_cpu(scene, 20, |_| ()).profile().stalls > settled);
}

#[test]
fn a_steady_gas_never_stalls_and_takes_one_submission_a_frame() {
    let mut simulation = matching_the_cpu(GAS, 10, |_| ());
    let before = simulation.profile();
    (0..120).for_each(|_| simulation.step().unwrap());
    simulation.finish().unwrap();
    let after = simulation.profile();
    assert_eq!((after.stalls - before.stalls, after.submissions - before.submissions), (0, 120));
}

#[test]
fn a_large_gas_queues_few_particles_and_takes_at_most_six_dispatches_a_substep() {
    let scene = GAS.replace("[9, 9]", "[42, 42]").replace("3000", "66000");
    let mut simulation = matching_the_cpu(&scene, 4, |_| ());
    let before = simulation.profile();
    (0..4).for_each(|_| simulation.step().unwrap());
    simulation.finish().unwrap();
    let after = simulation.profile();
    let (substeps, queued) = (after.substeps - before.substeps, after.queued - before.queued);
    assert!(simulation.gpu_mut().unwrap().solver.is_lean);
    assert!(after.dispatches - before.dispatches <= 6 * substeps, "{before:?}, {after:?}");
    assert!(queued > 0 && queued < 66_000 * substeps / 5, "{queued} in {substeps} substeps");
}

#[test]
fn a_direct_rebuild_that_meets_a_crowd_gives_way_to_pairs() {
    let crowd = (0..150).map(|at| format!("{{ position = [{}, 4], radius = 0.05 }},", 4.0 + 1e-4 * f64::from(at)));
    let scene = format!("{GAS}\nparticle = [{}]", crowd.collect::<String>());
    let (plain, crowded) = (matching_the_cpu(GAS, 5, |_| ()).profile(), matching_the_cpu(&scene, 5, |_| ()).profile());
    assert_eq!(plain.direct_rebuilds, plain.rebuilds);
    assert!(0 < crowded.direct_rebuilds && crowded.direct_rebuilds < crowded.rebuilds, "{crowded:?}");
}

#[test]
fn a_direct_rebuild_that_runs_out_of_room_gets_more() {
    // Packed this densely, the particles have more pairs than the first guess of one each.
    let scene = "world.size = [6.4, 6.4]\nfill = [{ count = 4000, radius = 0.05 }]";
    let profile = matching_the_cpu(scene, 2, |_| ()).profile();
    assert!(profile.stalls > 0 && profile.entries > 2 * (4000 + 1024), "{profile:?}");
    assert_eq!(profile.direct_rebuilds, profile.rebuilds);
}

#[test]
fn lists_that_outgrow_the_largest_buffer_get_a_narrower_skin() {
    // Room for 3.5 entries a particle, and at its usual skin this gas has about 4.
    let required_limits = wgpu::Limits { max_storage_buffer_binding_size: 126_000, ..Default::default() };
    let request = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapters(&instance())[0].request_device(&request)).unwrap();
    let mut simulation = run(GAS, Some(Gpu::borrow(&device, &queue)), 10, |_| ());
    assert!(simulation.gpu_mut().unwrap().max_skin.is_finite());
    assert_eq!(simulation.hash().unwrap(), run(GAS, None, 10, |_| ()).hash().unwrap());
}

#[test]
fn dispatches_fold_into_two_axes() {
    matching_the_cpu(GAS, 10, |engine| engine.context.max_groups = 7);
}

#[test]
fn a_long_frame_is_split_and_its_result_stays() {
    let whole = run(GAS, Some(Gpu::best().unwrap()), 10, |_| ()).profile().submissions;
    let split = matching_the_cpu(GAS, 10, |engine| engine.context.max_work = 20_000).profile();
    assert!(split.submissions > 3 * whole && split.submissions >= split.dispatches / 8, "{split:?}");
}

#[test]
fn timed_stages_stay_within_the_passes_that_metal_allows() {
    let gpu = Gpu::best().unwrap();
    let context = ComputeContext::new(gpu, Features::default());
    let [kernel] = context.compile("idle", "@compute @workgroup_size(1) fn idle() {}", ["idle"]).unwrap();
    let clock = Clock::best(&context).unwrap();
    let mut recorder = Recorder::new(&context, clock);
    for pass in 0..5000 {
        recorder.stage(pass % 2);
        recorder.run_groups(&kernel, &[], 1);
    }
    assert!(
        recorder.passes == 5000 && recorder.submissions >= 3 * 5000 / 1024,
        "a submission may have 1,024 command buffers"
    );
    let mut seconds = [0.0; 2];
    recorder.submit(&mut seconds).unwrap();
    assert!(seconds.iter().all(|&stage| stage > 0.0));
}

#[test]
fn compiling_reports_each_kernel_once() {
    let (sender, reports) = std::sync::mpsc::channel();
    // Other tests compile too, and none has a batch of this size.
    compile::watch(move |progress| {
        if progress.total == 41 {
            sender.send(progress.done).ok();
        }
    });
    let names: [_; 41] = std::array::from_fn(|index| format!("idle_{index}"));
    let source = names.each_ref().map(|name| format!("@compute @workgroup_size(1) fn {name}() {{}}\n")).concat();
    let context = ComputeContext::new(Gpu::best().unwrap(), Features::default());
    context.compile("idle", &source, names.each_ref().map(|name| &name[..])).unwrap();
    assert_eq!(reports.try_iter().collect::<Vec<_>>(), (0..=41).collect::<Vec<_>>());
}

#[test]
fn a_buffer_past_the_binding_limit_is_refused_with_what_would_fit() {
    let context = ComputeContext::new(Gpu::best().unwrap(), Features::default());
    let refusal = context.storage("lists", 2 * context.max_bytes()).unwrap_err().to_string();
    assert!(refusal.contains("about 50% of the particles would fit"), "{refusal}");
}

#[test]
fn ticks_restart_before_they_wrap() {
    let mut simulation = matching_the_cpu(GAS, 10, |engine| engine.next_tick = (1 << 31) - 9);
    assert!(simulation.gpu_mut().unwrap().next_tick < 100);
}

#[test]
fn a_lost_device_is_an_error_and_never_a_result() {
    let gpu = Gpu::best().unwrap();
    let mut simulation = run(GAS, Some(gpu.clone()), 2, |_| ());
    gpu.device.destroy();
    let failure = simulation.step().and_then(|()| simulation.hash()).unwrap_err();
    assert!(matches!(failure, Error::Device(_)), "{failure}");
    assert!(simulation.particles().is_err() && simulation.step().is_err());
}
