//! `carom render`.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use glam::{DVec2, UVec2};

use super::interrupt::Interrupt;
use super::look::{self, LookArgs};
use super::options::{BackendArgs, SceneArgs, warn_of_fallback};
use super::summary::Summary;
use super::{size, terminal};
use crate::backend::gpu::device::{self, Gpu};
use crate::common::bounds::Bounds;
use crate::render::film::{self, ImageWriter, OutputFormat};
use crate::render::palette::Legend;
use crate::render::{Camera, Canvas, DrawParams, Follower, Observer, Painting};
use crate::simulation::Focus;
use crate::{Error, Result, Scene, Simulation, Snapshot};

const EXAMPLES: &str = "Examples:
  carom render dam-break --frames 90 --out wave.png
  carom render galton --frames 600 --size 1280x720 --out galton.mp4
  carom render heap --frames 300 --every 2 --size 480x270 --colour pressure --out heap.gif
  carom render pile --frames 300 --paint picture.png --out frames/%04d.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// The file to write: .png for the last frame, or a film as .mp4, .gif or numbered PNGs (f%04d.png)
    #[arg(long, value_name = "F")]
    out: PathBuf,
    /// How many frames to simulate; a film has a picture of each
    #[arg(long, value_name = "N", default_value_t = 0)]
    frames: u64,
    /// The size in pixels
    #[arg(long, value_name = "WxH", value_parser = size::parse, default_value = "1920x1080")]
    size: UVec2,
    /// Simulate K more frames first, which the film leaves out
    #[arg(long, value_name = "K", default_value_t = 0)]
    skip: u64,
    /// Film only every Kth frame
    #[arg(long, value_name = "K", default_value = "1")]
    every: NonZeroU64,
    /// Slow motion: film K pictures of each frame
    #[arg(long, value_name = "K", default_value = "1", conflicts_with = "every")]
    slow: NonZeroU32,
    /// Pictures a second [default: the scene's frame rate over --every]
    #[arg(long, value_name = "RATE", value_parser = |text: &str| look::number(text, Bounds(0.01, 1000.0)))]
    fps: Option<f64>,
    /// Colour each particle by where it will end on this picture, which takes a run of its own first
    #[arg(long, value_name = "F.png", conflicts_with = "colour")]
    paint: Option<PathBuf>,
    /// Stretch that picture over this box, in m [default: it just covers the particles]
    #[arg(long, value_name = "X0,Y0,X1,Y1", requires = "paint", allow_hyphen_values = true, value_parser = area)]
    paint_area: Option<[DVec2; 2]>,
    /// Draw the key to the colours in a corner, as the window does
    #[cfg(feature = "viewer")]
    #[arg(long, conflicts_with = "paint")]
    legend: bool,
    #[command(flatten)]
    backend: BackendArgs,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    look: LookArgs,
}

fn area(text: &str) -> Result<[DVec2; 2], String> {
    let [x0, y0, x1, y1] = look::numbers(text)?;
    let corners = [DVec2::new(x0, y0), DVec2::new(x1, y1)];
    (x0 < x1 && y0 < y1).then_some(corners).ok_or_else(|| "give the lower left corner, then the upper right".into())
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let (path, format) = (args.out.display(), OutputFormat::of(&args.out)?);
    if format != OutputFormat::Still && args.frames < args.every.get() {
        return Err(Error::Input(format!("{path}: a film needs --frames of at least {}", args.every)));
    }
    if format == OutputFormat::Still && (args.every.get() > 1 || args.slow.get() > 1 || args.fps.is_some()) {
        let films = "for a film, name a .mp4, a .gif, or numbered pictures as in f%04d.png";
        return Err(Error::Input(format!("{path} is one picture, so --every, --slow and --fps do not apply; {films}")));
    }
    let painting = args.paint.as_deref().map(Painting::read).transpose()?;
    let scene = args.scene.load()?;
    let interrupt = Interrupt::catch();
    film(&args, &scene, format, painting, &interrupt)?;
    interrupt.pass_on();
    Ok(ExitCode::SUCCESS)
}

fn film(
    args: &Args,
    scene: &Scene,
    format: OutputFormat,
    painting: Option<Painting>,
    interrupt: &Interrupt,
) -> Result<()> {
    let (path, size, still) = (args.out.display(), args.size, format == OutputFormat::Still);
    let rate = args.fps.unwrap_or(scene.world().frame_rate / args.every.get() as f64);
    let caveat = format.caveat(size, rate);
    let mut writer = film::open(&args.out, format, size, rate)?;

    // Drawing needs an adapter whichever back end simulates.
    let open = || {
        let gpu = Gpu::first_to_open(&device::adapters(&device::instance()), terminal::warn)?.0;
        Canvas::new(&gpu, size).map(|canvas| (gpu, canvas))
    };
    let look = args.look.look().over(scene.look());
    let ((mut gpu, mut canvas), options) = (open()?, look.options(scene, args.backend.options()));
    caveat.iter().for_each(terminal::warn);
    let mut simulation = Simulation::start(|| Snapshot::of(scene), options.clone(), options.backend.share(Some(&gpu)))?;
    warn_of_fallback(&simulation);
    // A failed attempt to start the scene on the GPU may have lost the device.
    if gpu.check().is_err() {
        drop((gpu, canvas));
        (gpu, canvas) = open()?;
    }
    let mut paint = None;
    if let Some(painting) = painting {
        paint = Some(painting.tints(&last_state(args, &mut simulation, interrupt)?, args.paint_area));
        simulation.restart(scene)?;
    }
    let mut observer = Observer::new(&gpu, &mut simulation, look)?;
    observer.paint(paint);
    let follower = args.look.follow.map(Follower::new);
    let mut recorder = Recorder {
        observer,
        canvas,
        #[cfg(feature = "viewer")]
        caption: args.legend.then(|| crate::viewer::Caption::new(&gpu)),
        follower,
        size,
        writer: &mut *writer,
        pictures: 0,
        scale: None,
        warning: None,
    };
    let stepping = recorder.run(args, &mut simulation, still, interrupt)?;
    let (pictures, scale) = (recorder.pictures, recorder.scale);
    recorder.warning.iter().for_each(terminal::warn);
    if interrupt.has_come() {
        terminal::note(format_args!("interrupted at frame {}, with {pictures} pictures made", simulation.frame()));
        return if pictures == 0 { Ok(()) } else { writer.finish() };
    }
    if let Some(id) = recorder.follower.filter(|follower| !follower.was_found()).map(|follower| follower.id) {
        terminal::warn(format_args!("no picture has particle {id}, so the camera did not follow it"));
    }
    let summary = Summary::of(scene, &mut simulation, stepping)?;
    writer.finish()?;

    summary.warn_of_faults();
    if args.json {
        let mut report = serde_json::json!(summary);
        (report["width"], report["height"], report["out"]) = (size.x.into(), size.y.into(), path.to_string().into());
        report["pictures"] = pictures.into();
        report["scale"] = scale.map(|(top, unit)| serde_json::json!({ "top": top, "unit": unit })).into();
        terminal::print(report)?;
    } else {
        let what = if still { "picture".into() } else { format!("film of {pictures} pictures") };
        terminal::print(format_args!("{summary}\n{what}: {path}, {}x{}", size.x, size.y))?;
    }
    Ok(())
}

/// Counts the frames to run, with a progress bar.
fn frames(args: &Args, what: &'static str, interrupt: &Interrupt) -> impl Iterator<Item = u64> {
    let frames = args.skip.saturating_add(args.frames);
    terminal::progress_bar(frames, what).wrap_iter(0..frames).take_while(|_| !interrupt.has_come())
}

fn last_state(args: &Args, simulation: &mut Simulation, interrupt: &Interrupt) -> Result<Vec<crate::Particle>> {
    for _ in frames(args, "frames of the run that finds where to paint", interrupt) {
        simulation.step()?;
    }
    simulation.particles()
}

/// Steps a simulation and writes pictures of it.
struct Recorder<'a> {
    observer: Observer,
    canvas: Canvas,
    #[cfg(feature = "viewer")]
    caption: Option<crate::viewer::Caption>,
    follower: Option<Follower>,
    size: UVec2,
    writer: &'a mut dyn ImageWriter,
    pictures: u64,
    /// The top of the last picture's colour scale, if it has one, and its unit.
    scale: Option<(f64, &'static str)>,
    /// What some picture left out.
    warning: Option<String>,
}

impl Recorder<'_> {
    /// Returns the time spent stepping.
    fn run(
        &mut self,
        args: &Args,
        simulation: &mut Simulation,
        still: bool,
        interrupt: &Interrupt,
    ) -> Result<Duration> {
        let mut stepping = Duration::ZERO;
        for frame in frames(args, "frames", interrupt) {
            if !still && frame == args.skip && args.slow.get() > 1 {
                self.film(simulation, 0)?;
            }
            let began = Instant::now();
            simulation.step()?;
            simulation.finish()?;
            stepping += began.elapsed();
            if !still && frame >= args.skip && (frame + 1 - args.skip) % args.every == 0 {
                self.observer.follow_lightly(simulation)?;
                self.film(simulation, args.slow.get())?;
            } else {
                self.observer.follow(simulation)?;
            }
        }
        if still && !interrupt.has_come() {
            self.film(simulation, 1)?;
        }
        Ok(stepping)
    }

    /// Writes this many pictures, evenly spaced over the last frame. 0 only sets the state to interpolate from.
    fn film(&mut self, simulation: &mut Simulation, pictures: u32) -> Result<()> {
        let focus = Focus { ids: [self.follower.map(|follower| follower.id), None], samples: true, ..Focus::default() };
        let render_state = self.observer.render_state(simulation, &focus)?;
        self.canvas.show(render_state.clone());
        self.scale = if let Legend::Ramp { top, unit, .. } = render_state.legend { Some((top, unit)) } else { None };
        self.warning = self.warning.take().or(self.observer.warning());
        self.follower.iter_mut().for_each(|follower| follower.see(&render_state));
        for left in (0..pictures).rev() {
            let lag = render_state.space.frame_time * f64::from(left) / f64::from(pictures);
            let mut look = self.observer.look.clone();
            look.centre = self.follower.as_ref().and_then(|follower| follower.place(lag)).or(look.centre);
            let camera = Camera::of(&look, &render_state.space, DVec2::ZERO, self.size.as_dvec2());
            let params = DrawParams { lag, ..DrawParams::new(camera) };
            #[cfg(feature = "viewer")]
            let pixels = self.canvas.take_with(&params, |encoder, target| {
                self.caption.iter_mut().for_each(|caption| caption.draw(encoder, target, &render_state));
            });
            #[cfg(not(feature = "viewer"))]
            let pixels = self.canvas.take(&params);
            self.writer.add(&pixels?)?;
            self.pictures += 1;
        }
        Ok(())
    }
}
