//! `carom render`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use glam::{DVec2, UVec2};

use super::options::{BackendArgs, SceneArgs};
use super::summary::Summary;
use super::{size, terminal};
use crate::formats::output::OutputFile;
use crate::gpu::device::Gpu;
use crate::render::{Camera, Canvas, ColourScale, Shot, Stage};
use crate::{Error, Result, Simulation};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom render dam-break --frames 90 --out wave.png")]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// How many frames to simulate first; 0 draws the state as loaded
    #[arg(long, value_name = "N", default_value_t = 0)]
    frames: u64,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size::parse, default_value = "1920x1080")]
    size: UVec2,
    /// The file to write
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    #[command(flatten)]
    backend: BackendArgs,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let (path, size) = (args.out.display(), args.size);
    if !args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Error::Input(format!("{path}: render writes only PNG pictures, so the name must end in .png")));
    }
    let mut file = OutputFile::create(&args.out)?;
    let scene = args.scene.load()?;
    let (world, options) = (scene.world(), args.backend.options());

    // Drawing needs an adapter whichever back end simulates.
    let gpu = Gpu::best()?;
    let device = options.backend.wants(&gpu.info).then(|| gpu.clone());
    let mut simulation = Simulation::on(&scene, options, device)?;
    let mut canvas = Canvas::new(&gpu, size, Stage::new(world, simulation.units()))?;
    let mut scale = ColourScale::new(world, scene.colour_by_material(), simulation.typical_speed());

    let (progress, began) = (terminal::progress_bar(args.frames, "frames"), Instant::now());
    for _ in progress.wrap_iter(0..args.frames) {
        simulation.step()?;
        // A queued frame's speeds come late, which would colour the two back ends' pictures differently.
        simulation.finish()?;
        scale.follow(simulation.typical_speed());
    }
    let stepping = began.elapsed();
    drop(progress);
    let summary = Summary::of(&scene, &mut simulation, stepping)?;

    let shot = Shot { camera: Camera::fit(world, DVec2::ZERO, size.as_dvec2()), colouring: scale.colouring() };
    let pixels = canvas.take(simulation.picture(), &shot)?;
    write_png(&mut file, size, &pixels).map_err(|error| file.error(error))?;
    file.commit()?;

    summary.warn_of_fast_particles();
    if args.json {
        let mut report = serde_json::json!(summary);
        (report["width"], report["height"], report["out"]) = (size.x.into(), size.y.into(), path.to_string().into());
        terminal::print(report)?;
    } else {
        terminal::print(format_args!("{summary}\npicture: {path}, {}x{}", size.x, size.y))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_png(file: &mut OutputFile, size: UVec2, pixels: &[[u8; 3]]) -> Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(file, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()
}
