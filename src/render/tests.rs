//! Pictures of discs placed here, measured in linear light.

use std::f64::consts::PI;
use std::sync::LazyLock;

use glam::{DVec2, UVec2};

use super::colouring::{MATERIAL_PALETTE, SPEED_PALETTE};
use super::*;
use crate::Particle;
use crate::world::disc::Disc;

/// Not a multiple of 64, so rows are padded.
const SIDE: usize = 50;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::best().unwrap());

/// A world and a canvas. At first a metre is a pixel, and a world of [`SIDE`] metres fills the picture.
struct Studio {
    units: Units,
    canvas: Canvas,
    shot: Shot,
}

impl Studio {
    fn new(side: f64, edges: [Edge; 4]) -> Self {
        let world = World { edges, ..World::new(DVec2::splat(side)) };
        let units = Units::of(&world);
        let canvas = Canvas::new(&GPU, UVec2::splat(SIDE as u32), Stage::new(&world, units)).unwrap();
        let camera = Camera { top_left: DVec2::new(0.0, SIDE as f64), scale: 1.0 };
        Self { units, canvas, shot: Shot { camera, colouring: Colouring::Speed { top: 1.0 } } }
    }

    fn walled() -> Self {
        Self::new(SIDE as f64, [Edge::Wall; 4])
    }

    fn disc(&self, position: [f64; 2], radius: f64) -> Disc {
        let velocity = [0.0; 2];
        self.units.disc(&Particle { id: 0, position, velocity, spin: 0.0, radius, mass: 1.0, material: 0 })
    }

    fn pixels(&mut self, discs: &[Disc]) -> Vec<[u8; 3]> {
        self.canvas.take(Picture::Host(discs), &self.shot).unwrap()
    }

    /// The share of each pixel that resting discs cover, judged by its blue.
    fn coverage(&mut self, discs: &[Disc]) -> Vec<f64> {
        let blue = |pixel: [u8; 3]| ((f64::from(pixel[2]) / 255.0 + 0.055) / 1.055).powf(2.4);
        let pairs = self.pixels(discs).into_iter().zip(self.pixels(&[]));
        pairs.map(|(with, without)| (blue(with) - blue(without)) / (blue(SPEED_PALETTE[0]) - blue(without))).collect()
    }
}

fn centroid(coverage: &[f64]) -> DVec2 {
    let centre_of = |index: usize| DVec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5;
    let moment: DVec2 = coverage.iter().enumerate().map(|(index, share)| centre_of(index) * share).sum();
    moment / coverage.iter().sum::<f64>()
}

#[test]
fn a_small_disc_gives_the_light_of_its_area_wherever_it_falls() {
    let mut studio = Studio::walled();
    for radius in [0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.5, 2.5] {
        for [x, y] in [[0.0, 0.0], [0.5, 0.5], [0.5, 0.0], [0.25, 0.4], [0.1, 0.8]] {
            let disc = studio.disc([20.0 + x, 20.0 + y], radius);
            let (light, area) = (studio.coverage(&[disc]).iter().sum::<f64>(), PI * radius * radius);
            // The constant allows for rounding a few dim pixels to eight bits.
            let allowed = 0.035 * area + 0.005;
            assert!((light - area).abs() < allowed, "radius {radius} at ({x}, {y}) covers {light}, not {area}");
        }
    }
}

#[test]
fn a_dense_field_of_small_discs_is_smooth_and_as_bright_as_its_area_fraction() {
    let mut studio = Studio::walled();
    // Pitches near a pixel, or near a fraction of one, are those that make moiré.
    for pitch in [0.26, 0.52, 0.97, 1.06] {
        let across = (SIDE as f64 / pitch) as usize;
        let place = |index: usize| [index % across, index / across].map(|place| (place as f64 + 0.5) * pitch);
        let discs: Vec<_> = (0..across * across).map(|index| studio.disc(place(index), pitch / 2.0)).collect();
        let coverage = studio.coverage(&discs);
        for row in coverage.chunks(SIDE).take(SIDE - 4).skip(4) {
            for share in &row[4..SIDE - 4] {
                assert!((share - PI / 4.0).abs() < 0.04, "at a pitch of {pitch} a pixel is {share} covered");
            }
        }
    }
}

#[test]
fn a_close_view_far_from_the_origin_is_crisp_and_steady() {
    // Here an f32 position would move in steps of 0.6 pixels.
    let mut studio = Studio::new(1000.0, [Edge::Wall; 4]);
    let (point, scale) = (DVec2::new(987.654, 876.543), 10_000.0);
    let disc = studio.disc(point.into(), 15.0 / scale);
    for shift in 0..8 {
        let pixel = DVec2::new(24.0 + 0.13 * f64::from(shift), 26.0 - 0.21 * f64::from(shift));
        studio.shot.camera = Camera::placing(point, pixel, scale);
        let coverage = studio.coverage(&[disc]);
        assert!(centroid(&coverage).distance(pixel) < 0.03, "drawn at {}, not {pixel}", centroid(&coverage));
        let edge_pixels = coverage.iter().filter(|&&share| share > 0.02 && share < 0.55).count();
        assert!((50..140).contains(&edge_pixels), "{edge_pixels} pixels are partly covered on a rim 94 long");
    }
}

#[test]
fn a_disc_on_a_seam_shows_on_both_sides_and_only_inside_the_world() {
    use Edge::{Periodic, Wall};
    for (edges, shown) in [
        ([Periodic; 4], [true, true, true, true]),
        ([Periodic, Periodic, Wall, Wall], [true, true, false, false]),
        ([Wall, Wall, Periodic, Periodic], [true, false, true, false]),
        ([Wall; 4], [true, false, false, false]),
    ] {
        // The world covers pixels 10 to 40 each way, and the disc is in its top left corner.
        let mut studio = Studio::new(30.0, edges);
        studio.shot.camera.top_left = DVec2::new(-10.0, 40.0);
        let coverage = studio.coverage(&[studio.disc([0.4, 29.7], 2.5)]);
        let corners = [(10, 10), (39, 10), (10, 39), (39, 39)];
        assert_eq!(corners.map(|(x, y)| coverage[y * SIDE + x] > 0.9), shown, "{edges:?}");
        let inside = |index: usize| (10..40).contains(&(index % SIDE)) && (10..40).contains(&(index / SIDE));
        assert!(coverage.iter().enumerate().all(|(index, &share)| inside(index) || share == 0.0));
        if edges == [Periodic; 4] {
            assert!((coverage.iter().sum::<f64>() / (PI * 2.5 * 2.5) - 1.0).abs() < 0.02);
        }
    }
}

#[test]
fn colour_shows_speed_or_material() {
    let mut studio = Studio::walled();
    let (resting, top_speed) = (studio.disc([25.0, 25.0], 10.0), (1.0 / studio.units.speed()) as f32);
    let moving = |share: f32| Disc { velocity: glam::Vec2::new(0.6, -0.8) * share * top_speed, ..resting };
    let by_speed = studio.shot.colouring;
    for (colouring, disc, expected) in [
        (by_speed, resting, SPEED_PALETTE[0]),
        (by_speed, moving(3.0 / 7.0), SPEED_PALETTE[3]),
        (by_speed, moving(50.0), SPEED_PALETTE[7]),
        (Colouring::Material, Disc { status: resting.status | 10, ..moving(1.0) }, MATERIAL_PALETTE[2]),
    ] {
        studio.shot.colouring = colouring;
        let colour = studio.pixels(&[disc])[25 * SIDE + 25];
        assert!(colour.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{colour:?} is not {expected:?}");
    }
}

#[test]
fn a_particle_that_is_gone_is_not_drawn() {
    let mut studio = Studio::walled();
    assert_eq!(studio.pixels(&[studio.disc([25.0, 25.0], 0.0)]), studio.pixels(&[]));
}

#[test]
fn a_wall_is_a_solid_line_a_seam_is_dashed_and_an_open_side_is_bare() {
    let mut studio = Studio::new(24.0, [Edge::Periodic, Edge::Periodic, Edge::Wall, Edge::Open]);
    studio.shot.camera.top_left = DVec2::new(-10.0, 34.0);
    let pixels = studio.pixels(&[]);
    let lit =
        |place: fn(usize) -> (usize, usize)| (10..34).map(place).filter(|(x, y)| pixels[y * SIDE + x][1] > 80).count();
    assert_eq!([lit(|y| (9, y)), lit(|y| (34, y)), lit(|x| (x, 34)), lit(|x| (x, 9))], [12, 12, 24, 0]);
}

#[test]
fn a_picture_too_large_for_the_device_is_refused() {
    let world = World::new(DVec2::ONE);
    let size = UVec2::new(GPU.device.limits().max_texture_dimension_2d + 1, 1);
    let error = Canvas::new(&GPU, size, Stage::new(&world, Units::of(&world))).err().unwrap();
    assert!(error.to_string().contains("pixels a side"), "{error}");
}

#[test]
fn a_lost_device_is_an_error_and_not_a_blank_picture() {
    let (gpu, world) = (Gpu::best().unwrap(), World::new(DVec2::ONE));
    let mut canvas = Canvas::new(&gpu, UVec2::splat(8), Stage::new(&world, Units::of(&world))).unwrap();
    gpu.device.destroy();
    let shot = Shot { camera: Camera::fit(&world, DVec2::ZERO, DVec2::splat(8.0)), colouring: Colouring::Material };
    assert!(matches!(canvas.take(Picture::Host(&[]), &shot), Err(crate::Error::Device(_))));
}
