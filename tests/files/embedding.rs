//! A simulation inside another wgpu program.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use carom::wgpu::{self, BufferUsages};
use carom::{Backend, Error, Options, ParticleBinding, Scene, Simulation};

use crate::common::{assert_mentions, assert_near};

const COPY: &str = "
    @group(0) @binding(0) var<storage, read_write> seen: array<array<f32, 10>>;

    @compute @workgroup_size(1)
    fn copy(@builtin(global_invocation_id) at: vec3u) {
        let p = carom_particle(at.x);
        let current = f32(carom_is_current());
        seen[at.x] = array(f32(p.id), p.position.x, p.position.y, p.velocity.x, p.velocity.y, p.spin, p.radius, p.mass,
            f32(p.material), current);
    }";

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// How often its own error handler has been called.
    errors: Arc<AtomicUsize>,
}

impl Host {
    fn new(required_limits: wgpu::Limits) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let request = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&request)).unwrap();
        let errors = Arc::new(AtomicUsize::new(0));
        let counter = errors.clone();
        device.on_uncaptured_error(Arc::new(move |_| _ = counter.fetch_add(1, Ordering::Relaxed)));
        Self { device, queue, errors }
    }

    fn start(&self, scene: &str) -> carom::Result<Simulation> {
        Simulation::on_device(&Scene::from_toml(scene)?, Options::default(), &self.device, &self.queue)
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    fn pipeline(&self) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl((ParticleBinding::wgsl(1) + COPY).into());
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
        let own = self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let bind_group_layouts =
            &[Some(&own), Some(&ParticleBinding::layout(&self.device, wgpu::ShaderStages::COMPUTE))];
        let layout = self
            .device
            .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// Records a frame and then the host's own pass in one encoder. Returns the particles that the pass saw, by id.
    fn step_and_look(&self, simulation: &mut Simulation, pipeline: &wgpu::ComputePipeline) -> Vec<[f32; 10]> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        simulation.record_step(&mut encoder).unwrap();
        let binding = simulation.bind_particles(&pipeline.get_bind_group_layout(1)).unwrap();
        let size = 40 * u64::from(binding.slots + 1);
        let seen = self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let staging = self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let (layout, entries) = (
            &pipeline.get_bind_group_layout(0),
            &[wgpu::BindGroupEntry { binding: 0, resource: seen.as_entire_binding() }],
        );
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.set_bind_group(1, &binding.bind_group, &[]);
        pass.dispatch_workgroups(binding.slots + 1, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&seen, 0, &staging, 0, size);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
        simulation.submitted(self.queue.submit([encoder.finish()]));

        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let mut rows: Vec<[f32; 10]> = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap());
        rows.retain(|row| row[6] > 0.0);
        rows.sort_by_key(|row| row[0] as u32);
        rows
    }
}

/// Particles come and go, so slots are empty and out of order; and their colour makes their kind differ from their material.
const STREAM: &str = "world = { size = [2, 0.5], edges.bottom = 'open' }
    materials.steel.density = 8
    particle = [{ position = [0.2, 0.4], radius = 0.05, spin = 3 }]
    emitter = [{ region.rect = [0.5, 0.3, 2, 0.4], rate = 200, radius = 0.03, material = 'steel', colour = 'red' }]";

/// So many land at once that the lists must grow, which holds a frame up.
const LANDING: &str = "world = { size = [3, 2], origin = [-5, 7] }
    fill = [{ count = 1500, radius = 0.02, velocity = [0, -6] }]";

#[test]
fn a_host_records_frames_and_reads_them_in_its_own_shader() {
    let host = Host::new(wgpu::Limits::default());
    let (pipeline, mut held_up) = (host.pipeline(), 0);
    for (scene, frames) in [(STREAM, 30), (LANDING, 12)] {
        let mut simulation = host.start(scene).unwrap();
        let mut reference =
            Simulation::new(&Scene::from_toml(scene).unwrap(), Options::default().backend(Backend::Cpu)).unwrap();
        let mut compared = 0;
        for _ in 0..frames {
            let seen = host.step_and_look(&mut simulation, &pipeline);
            reference.step().unwrap();
            if seen[0][9] == 0.0 {
                held_up += 1;
                continue;
            }
            let particles = reference.particles().unwrap();
            assert_eq!(seen.len(), particles.len());
            for (row, p) in seen.iter().zip(particles) {
                let ([x, y], [vx, vy]) = (p.position, p.velocity);
                let wanted = [p.id as f64, x, y, vx, vy, p.spin, p.radius, p.mass, p.material as f64];
                row.iter()
                    .zip(wanted)
                    .for_each(|(&got, wanted)| assert_near(got.into(), wanted, 1e-6 * (1.0 + wanted.abs())));
            }
            compared += 1;
        }
        assert!(compared > frames / 3);
        assert_eq!(simulation.hash().unwrap(), reference.hash().unwrap());
    }
    assert!(held_up > 0, "no frame was held up, so that went untested");

    // The handler is still the host's, and has heard only of the host's own mistake.
    host.buffer(4, BufferUsages::empty());
    assert_eq!(host.errors.load(Ordering::Relaxed), 1);
}

const DROP: &str = "world.size = [2, 2]\nparticle = [{ position = [1, 1], radius = 0.1 }]";

#[test]
fn misuse_and_loss_of_the_device_are_errors() {
    let host = Host::new(wgpu::Limits::default());
    let mut simulation = host.start(DROP).unwrap();
    let mut encoder = host.device.create_command_encoder(&Default::default());
    simulation.record_step(&mut encoder).unwrap();
    for refused in [simulation.record_step(&mut encoder), simulation.step(), simulation.particles().map(drop)] {
        assert_mentions(&refused.unwrap_err().to_string(), &["`submitted`"]);
    }
    let empty = host.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] });
    assert!(simulation.bind_particles(&empty).is_err());
    simulation.submitted(host.queue.submit([encoder.finish()]));
    assert_near(simulation.particles().unwrap()[0].velocity[1], -9.81 / 60.0, 1e-5);

    let mut forgetful =
        Simulation::restore_on_device(&simulation.snapshot().unwrap(), Options::default(), &host.device, &host.queue)
            .unwrap();
    forgetful.record_step(&mut host.device.create_command_encoder(&Default::default())).unwrap();
    forgetful.submitted(host.queue.submit([]));
    assert!(matches!(forgetful.particles(), Err(Error::Device(_))));

    simulation.step().unwrap();
    host.device.destroy();
    assert!(matches!(simulation.step().and_then(|()| simulation.particles()), Err(Error::Device(_))));
    assert!(simulation.particles().is_err() && simulation.snapshot().is_err());
    assert!(matches!(host.start(DROP), Err(Error::Device(_))));
    assert_eq!(host.errors.load(Ordering::Relaxed), 0);
}

#[test]
fn a_device_that_is_too_small_is_an_error() {
    let few_buffers = wgpu::Limits { max_storage_buffers_per_shader_stage: 4, ..Default::default() };
    let small_buffers = wgpu::Limits { max_storage_buffer_binding_size: 100_000, ..Default::default() };
    for (limits, phrase) in [(few_buffers, "max_storage_buffers_per_shader_stage"), (small_buffers, "would fit")] {
        let host = Host::new(limits);
        let Err(Error::Device(message)) = host.start(&LANDING.replace("1500, radius = 0.02", "5000, radius = 0.01"))
        else {
            panic!("it started")
        };
        assert_mentions(&message, &[phrase]);
        assert_eq!(host.errors.load(Ordering::Relaxed), 0);
    }
}

#[test]
fn a_hook_sees_each_frame_and_can_stop_the_run() {
    let mut simulation = Simulation::new(&Scene::from_toml(DROP).unwrap(), Options::default()).unwrap();
    let mut seen = Vec::new();
    let hook = |simulation: &mut Simulation| {
        seen.push(simulation.frame());
        Ok(if simulation.particles()?[0].position[1] < 0.9 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    };
    simulation.run(100, hook).unwrap();
    // It falls 0.1 m in 8.6 frames.
    assert!(seen.into_iter().eq(1..=9));
    simulation.run(3, |_| Ok(ControlFlow::Continue(()))).unwrap();
    assert_eq!(simulation.frame(), 12);
}

#[cfg(feature = "render")]
#[test]
fn a_host_draws_particles_in_their_own_colours_into_its_own_texture() {
    use carom::{Keys, Renderer};
    let host = Host::new(wgpu::Limits::default());
    let text = "world = { size = [4, 4], gravity = [0, 0] }
        materials.default.colour = '#0000ff'
        particle = [{ position = [1, 3], radius = 0.5 }, { position = [3, 1], radius = 0.5 }]";
    let texture = |format| {
        host.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        })
    };
    let (target, staging) = (
        texture(wgpu::TextureFormat::Rgba8UnormSrgb),
        host.buffer(64 * 256, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
    );
    let on_cpu = Simulation::new(&Scene::from_toml(text).unwrap(), Options::default().backend(Backend::Cpu));
    for mut simulation in [host.start(text).unwrap(), on_cpu.unwrap()] {
        let mut renderer = Renderer::new(&mut simulation, &host.device, &host.queue, target.format()).unwrap();
        assert_mentions(&renderer.set_look(Keys::new().set("colour", "plaid")).unwrap_err().to_string(), &["plaid"]);
        simulation.recolour(&[(1, [255, 128, 0])]).unwrap();
        simulation.step().unwrap();
        let mut encoder = host.device.create_command_encoder(&Default::default());
        let refusal = renderer.draw(&mut simulation, &mut encoder, &texture(wgpu::TextureFormat::Bgra8Unorm));
        assert!(matches!(refusal, Err(Error::Input(_))));
        renderer.draw(&mut simulation, &mut encoder, &target).unwrap();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &staging, layout },
            target.size(),
        );
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
        host.queue.submit([encoder.finish()]);
        host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let pixels: Vec<[u8; 4]> = staging.get_mapped_range(..).unwrap().as_chunks().0.into();
        staging.unmap();
        assert_eq!([16, 48].map(|at| pixels[64 * at + at]), [[0, 0, 255, 255], [255, 128, 0, 255]]);
        assert_eq!(renderer.point_at([32.0; 2]).map(|point| point.map(f64::round)), Some([2.0; 2]));
    }
    assert_eq!(host.errors.load(Ordering::Relaxed), 0);
}

#[test]
fn more_ids_than_one_buffer_holds_are_looked_up_in_parts() {
    let host = Host::new(wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() });
    let mut simulation = host.start("world.size = [4, 4]\nfill = [{ count = 30, radius = 0.1 }]").unwrap();
    assert_eq!(simulation.remove_particles(&Vec::from_iter(10..50_000)).unwrap(), 20);
    simulation.step().unwrap();
    assert_eq!(simulation.count().unwrap(), 10);
}
