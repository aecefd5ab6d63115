use glam::{DVec2, UVec2};

use super::SoftwareRasteriser;
use crate::backend::gpu::device::Gpu;
use crate::render::{Camera, Canvas, DrawParams, Observer};
use crate::world::look::{Colouring, Look, Overlay};
use crate::{Options, Scene, Simulation};

const SIZE: UVec2 = UVec2::new(320, 240);
const YARD: &str = "world = { size = [4, 3], edges = { left = 'periodic', right = 'periodic' } }
obstacle = [{ shape = { polygon = [[1, 0.2], [2, 0.2], [1.5, 0.9]] } }, { shape = { circle = [3.9, 2.4, 0.3] } }]
rope = [{ path = [[2, 2.8], [3, 2.8]], radius = 0.05, pinned = 'both' }]
fill = [{ count = 120, radius = [0.08, 0.11], velocity_spread = 1, region = { rect = [0, 0, 4, 2] } }]";

/// The scene after half a second, drawn on a device or else on the host.
fn picture(gpu: Option<&Gpu>, look: &Look, zoom: f64) -> Vec<[u8; 3]> {
    let scene = Scene::from_toml(YARD).unwrap();
    let mut simulation = Simulation::on(&scene, look.options_when(false, &scene, Options::default()), None).unwrap();
    let mut observer = Observer::new(gpu, &mut simulation, look.clone()).unwrap();
    (0..30).for_each(|_| simulation.step().unwrap());
    let render_state = observer.capture(&mut simulation).unwrap();
    let look = Look { zoom: Some(zoom), ..Look::default() };
    let params = DrawParams::new(Camera::of(&look, &render_state.space, DVec2::ZERO, SIZE.as_dvec2()));
    let Some(gpu) = gpu else {
        let mut rasteriser = SoftwareRasteriser::default();
        return rasteriser.draw(&render_state, SIZE, &params).iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    };
    let mut canvas = Canvas::new(gpu, SIZE).unwrap();
    canvas.show(render_state);
    canvas.take(&params).unwrap()
}

/// The share of the pixels that are plainly of another colour.
fn difference(a: &[[u8; 3]], b: &[[u8; 3]]) -> f64 {
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 80);
    a.iter().zip(b).filter(differs).count() as f64 / a.len() as f64
}

#[test]
fn the_host_draws_what_a_device_does() {
    let (gpu, mut last) = (Gpu::best().unwrap(), vec![[0; 3]; SIZE.element_product() as usize]);
    for colouring in Colouring::ALL {
        let top = [Colouring::Pressure, Colouring::Stress].contains(&colouring).then_some(2.0);
        let look = Look { colouring: Some(colouring), top, ..Look::default() };
        let (on_host, on_device) = (picture(None, &look, 1.0), picture(Some(&gpu), &look, 1.0));
        assert!(difference(&on_host, &on_device) < 0.02, "{colouring:?}: {}", difference(&on_host, &on_device));
        assert!(difference(&on_host, &last) > 0.05, "{colouring:?} looks like the colouring before");
        last = on_host;
    }
}

#[test]
fn every_overlay_shows_and_no_zoom_draws_out_of_bounds() {
    let with = |overlays: &[Overlay], zoom| picture(None, &Look { overlays: overlays.into(), ..Look::default() }, zoom);
    let dimmed = with(&[Overlay::Cells], 1.0);
    for overlay in [Overlay::Spin, Overlay::Velocity, Overlay::Normals, Overlay::Forces] {
        assert!(difference(&with(&[overlay], 1.0), &dimmed) > 1e-3, "{overlay:?}");
    }
    for zoom in [1e-3, 30.0, 1e6] {
        assert_eq!(with(&Overlay::ALL, zoom).len(), dimmed.len());
    }
}
