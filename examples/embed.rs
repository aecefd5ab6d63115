//! A wgpu program that owns the device, records Carom's frames in its own encoder, and draws the particles with its own
//! shader: `cargo run --release --example embed -- grains.png`

use carom::{Options, ParticleBinding, Scene, Simulation, wgpu};

const SIDE: u32 = 512;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const SCENE: &str = "world = { size = [4, 4], origin = [-2, -2] }
                     fill = [{ count = 400, radius = [0.04, 0.06], region.rect = [-2, -2, -0.5, 2] }]";
const SHADER: &str = "
    struct Corner { @builtin(position) clip: vec4f, @location(0) offset: vec2f, @location(1) speed: f32 }

    // An empty slot has no radius, so its square has no area.
    @vertex
    fn place(@builtin(vertex_index) corner: u32, @builtin(instance_index) slot: u32) -> Corner {
        let particle = carom_particle(slot);
        let offset = 2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u)) - 1.0;
        return Corner(vec4f((particle.position + particle.radius * offset) / 2.0, 0.0, 1.0), offset, length(particle.velocity));
    }

    @fragment
    fn shade(corner: Corner) -> @location(0) vec4f {
        if length(corner.offset) > 1.0 { discard; }
        return vec4f(mix(vec3f(0.05, 0.2, 0.8), vec3f(1.0, 0.6, 0.1), saturate(corner.speed / 5.0)), 1.0);
    }";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).ok_or("name a PNG file to write")?;
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let layout = ParticleBinding::layout(&device, wgpu::ShaderStages::VERTEX);
    let (pipeline, target) = (pipeline(&device, &layout), target(&device));
    let view = &target.create_view(&Default::default());

    let mut simulation = Simulation::on_device(&Scene::from_toml(SCENE)?, Options::default(), &device, &queue)?;
    for _ in 0..45 {
        let mut encoder = device.create_command_encoder(&Default::default());
        simulation.record_step(&mut encoder)?;
        let particles = simulation.bind_particles(&layout)?;

        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, ops, depth_slice: None, resolve_target: None })];
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &particles.bind_group, &[]);
        pass.draw(0..4, 0..particles.slots);
        drop(pass);

        simulation.submitted(queue.submit([encoder.finish()]));
    }
    save(&device, &queue, &target, &path)
}

fn pipeline(device: &wgpu::Device, particles: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl((ParticleBinding::wgsl(0) + SHADER).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(particles)], ..Default::default() };
    let targets = &[Some(FORMAT.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// A program with a window would draw on its surface.
fn target(device: &wgpu::Device) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

fn save(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture, path: &str) -> Result<()> {
    let (size, usage) = (u64::from(4 * SIDE * SIDE), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let mut png = png::Encoder::new(std::fs::File::create(path)?, SIDE, SIDE);
    png.set_color(png::ColorType::Rgba);
    Ok(png.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?)
}
