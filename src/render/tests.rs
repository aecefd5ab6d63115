//! Renders small scenes, and measures the pixels in linear light.

use std::f64::consts::PI;
use std::sync::{Arc, LazyLock};

use glam::{DVec2, UVec2};

use super::figure::Figure;
use super::palette::{Legend, MATERIAL_PALETTE, SPEED_PALETTE, opaque};
use super::render_state::Discs;
use super::*;
use crate::backend::gpu::device::Gpu;
use crate::geometry::Pose;
use crate::layout::particle::{Bound, Disc};
use crate::world::things::Obstacle;
use crate::world::units::Units;
use crate::world::{Edge, World};
use crate::{Particle, Shape};

/// Not a multiple of 64, so rows are padded.
const SIDE: usize = 50;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::best().unwrap());

/// A world and a canvas. At first a metre is a pixel, and a world of [`SIDE`] metres fills the picture.
struct Fixture {
    space: WorldSpace,
    canvas: Canvas,
    params: DrawParams,
    tints: Tints,
    figures: Vec<Figure>,
}

impl Fixture {
    fn new(side: f64, edges: [Edge; 4]) -> Self {
        let world = World { edges, ..World::new(DVec2::splat(side)) };
        let space = WorldSpace::new(&world, Units::of(&world));
        let canvas = Canvas::new(&GPU, UVec2::splat(SIDE as u32)).unwrap();
        let camera = Camera { top_left: DVec2::new(0.0, SIDE as f64), scale: 1.0 };
        Self { space, canvas, params: DrawParams::new(camera), tints: Tints::Speed, figures: Vec::new() }
    }

    fn walled() -> Self {
        Self::new(SIDE as f64, [Edge::Wall; 4])
    }

    fn disc(&self, position: [f64; 2], radius: f64) -> Disc {
        let velocity = [0.0; 2];
        self.space.units.disc(&Particle { id: 0, position, velocity, spin: 0.0, radius, mass: 1.0, material: 0 }, 0)
    }

    /// Shows discs with their ids.
    fn show(&mut self, time: f64, discs: impl IntoIterator<Item = (u32, Disc)>) {
        let (bounds, discs) = discs.into_iter().map(|(id, disc)| (Bound { id, ..Bound::default() }, disc)).unzip();
        let host_particles = Arc::new(HostParticles::new(discs, bounds));
        self.canvas.show(Arc::new(RenderState {
            links: None,
            host_lines: Default::default(),
            joints: Vec::new(),
            space: self.space,
            time,
            discs: Discs::Host(host_particles.clone()),
            in_focus: host_particles.clone(),
            sample: host_particles,
            colouring: crate::world::look::Colouring::Speed,
            tints: self.tints.clone(),
            legend: Legend::Places,
            swimmers: Default::default(),
            top_speed: 1.0,
            top_force: 1.0,
            figures: self.figures.clone(),
            obstacles: self.figures.len(),
            overlays: Vec::new(),
            contacts: None,
            boxes: None,
        }));
    }

    fn pixels(&mut self, discs: &[Disc]) -> Vec<[u8; 3]> {
        self.show(0.0, (0..).zip(discs.iter().copied()));
        self.canvas.take(&self.params).unwrap()
    }

    /// Makes a white obstacle the only figure, moved and turned from where its shape lies.
    fn place(&mut self, shape: Shape, shift: DVec2, angle: f64) {
        let obstacle = Obstacle::new(shape);
        let pose = Pose { position: (obstacle.pivot + shift).into(), angle };
        self.figures = vec![Figure::of_obstacle(&obstacle, pose, true, Some([255; 3]))];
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
    let mut fixture = Fixture::walled();
    for radius in [0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.5, 2.5] {
        for [x, y] in [[0.0, 0.0], [0.5, 0.5], [0.5, 0.0], [0.25, 0.4], [0.1, 0.8]] {
            let disc = fixture.disc([20.0 + x, 20.0 + y], radius);
            let (light, area) = (fixture.coverage(&[disc]).iter().sum::<f64>(), PI * radius * radius);
            // The constant allows for rounding a few dim pixels to eight bits.
            let allowed = 0.035 * area + 0.005;
            assert!((light - area).abs() < allowed, "radius {radius} at ({x}, {y}) covers {light}, not {area}");
        }
    }
}

#[test]
fn a_dense_field_of_small_discs_is_smooth_and_as_bright_as_its_area_fraction() {
    let mut fixture = Fixture::walled();
    // Pitches near a pixel, or near a fraction of one, are those that make moiré.
    for pitch in [0.26, 0.52, 0.97, 1.06] {
        let across = (SIDE as f64 / pitch) as usize;
        let place = |index: usize| [index % across, index / across].map(|place| (place as f64 + 0.5) * pitch);
        let discs: Vec<_> = (0..across * across).map(|index| fixture.disc(place(index), pitch / 2.0)).collect();
        let coverage = fixture.coverage(&discs);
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
    let mut fixture = Fixture::new(1000.0, [Edge::Wall; 4]);
    let (point, scale) = (DVec2::new(987.654, 876.543), 10_000.0);
    let disc = fixture.disc(point.into(), 15.0 / scale);
    for shift in 0..8 {
        let pixel = DVec2::new(24.0 + 0.13 * f64::from(shift), 26.0 - 0.21 * f64::from(shift));
        fixture.params.camera = Camera::placing(point, pixel, scale);
        let coverage = fixture.coverage(&[disc]);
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
        let mut fixture = Fixture::new(30.0, edges);
        fixture.params.camera.top_left = DVec2::new(-10.0, 40.0);
        let coverage = fixture.coverage(&[fixture.disc([0.4, 29.7], 2.5)]);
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
fn colour_follows_the_speed_the_kind_or_the_id() {
    let mut fixture = Fixture::walled();
    let (resting, top_speed) = (fixture.disc([25.0, 25.0], 10.0), (1.0 / fixture.space.units.speed()) as f32);
    let moving = |share: f32| Disc { velocity: glam::Vec2::new(0.6, -0.8) * share * top_speed, ..resting };
    let colours: Arc<[_]> = MATERIAL_PALETTE.map(opaque).into();
    for (tints, disc, expected) in [
        (Tints::Speed, resting, SPEED_PALETTE[0]),
        (Tints::Speed, moving(3.0 / 7.0), SPEED_PALETTE[3]),
        (Tints::Speed, moving(50.0), SPEED_PALETTE[7]),
        (Tints::ByKind(colours.clone()), Disc { status: resting.status | 2, ..moving(1.0) }, MATERIAL_PALETTE[2]),
        (Tints::ById { tints: colours, band: None }, resting, MATERIAL_PALETTE[5]),
    ] {
        fixture.tints = tints;
        fixture.show(0.0, [(5, disc)]);
        let colour = fixture.canvas.take(&fixture.params).unwrap()[25 * SIDE + 25];
        assert!(colour.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{colour:?} is not {expected:?}");
    }
}

#[test]
fn a_particle_that_is_gone_is_not_drawn() {
    let mut fixture = Fixture::walled();
    assert_eq!(fixture.pixels(&[fixture.disc([25.0, 25.0], 0.0)]), fixture.pixels(&[]));
}

#[test]
fn a_wall_is_a_solid_line_a_seam_is_dashed_and_an_open_side_is_bare() {
    let mut fixture = Fixture::new(24.0, [Edge::Periodic, Edge::Periodic, Edge::Wall, Edge::Open]);
    fixture.params.camera.top_left = DVec2::new(-10.0, 34.0);
    let pixels = fixture.pixels(&[]);
    let lit =
        |place: fn(usize) -> (usize, usize)| (10..34).map(place).filter(|(x, y)| pixels[y * SIDE + x][1] > 80).count();
    assert_eq!([lit(|y| (9, y)), lit(|y| (34, y)), lit(|x| (x, 34)), lit(|x| (x, 9))], [12, 12, 24, 0]);
}

#[test]
fn a_picture_too_large_for_the_device_is_refused() {
    let size = UVec2::new(GPU.device.limits().max_texture_dimension_2d + 1, 1);
    let error = Canvas::new(&GPU, size).err().unwrap();
    assert!(error.to_string().contains("pixels a side"), "{error}");
}

#[test]
fn a_lost_device_is_an_error_and_not_a_blank_picture() {
    let gpu = Gpu::best().unwrap();
    let mut fixture = Fixture { canvas: Canvas::new(&gpu, UVec2::splat(8)).unwrap(), ..Fixture::walled() };
    gpu.device.destroy();
    fixture.show(0.0, []);
    assert!(matches!(fixture.canvas.take(&fixture.params), Err(crate::Error::Device(_))));
}

#[test]
fn a_figure_covers_just_the_points_of_its_shape_at_its_pose() {
    let outline = [[8.0, 8.0], [40.0, 8.0], [40.0, 40.0], [26.0, 30.0], [8.0, 40.0]];
    let holed =
        Shape::polygon_with_holes(&outline, &[&[[13.0, 13.0], [33.0, 13.0], [33.0, 26.0], [13.0, 26.0]]]).unwrap();
    let island = Shape::rect([19.0, 17.0], [27.0, 22.0]).unwrap();
    let mut fixture = Fixture::walled();
    for shape in [
        Shape::union([holed, island]),
        Shape::polygon(&outline).unwrap().rounded(3.0).unwrap(),
        Shape::chain(&outline, 4.0).unwrap(),
        Shape::circle([20.0, 30.0], 9.5).unwrap(),
    ] {
        let oracle = crate::geometry::Indexed::new(&shape);
        fixture.place(shape, DVec2::new(1.3, -0.6), 0.4);
        let (pixels, figure, mut soft) = (fixture.pixels(&[]), &fixture.figures[0], 0);
        for (index, pixel) in pixels.iter().enumerate() {
            let point = fixture.params.camera.point_at(DVec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5);
            let outside = oracle.signed_distance(figure.pose.unplace(figure.pivot, point), 9.0);
            assert!((outside > -0.6 || pixel[0] == 255) && (outside < 1.1 || pixel[0] < 20), "{pixel:?} at {point}");
            soft += usize::from((40..240).contains(&pixel[0]));
        }
        assert!(soft > 30, "only {soft} pixels are partly covered");
    }
}

#[test]
fn a_figure_wraps_round_a_periodic_world_and_a_removed_one_is_not_drawn() {
    let mut fixture = Fixture::new(SIDE as f64, [Edge::Periodic, Edge::Periodic, Edge::Wall, Edge::Wall]);
    // It has gone round three times, and lies across the corner.
    fixture.place(Shape::circle([25.0, 25.0], 6.0).unwrap(), DVec2::new(175.0, 25.0), 0.0);
    let corners =
        |pixels: Vec<[u8; 3]>| [(1, 1), (48, 1), (1, 48), (48, 48)].map(|(x, y)| pixels[y * SIDE + x][0] == 255);
    assert_eq!(corners(fixture.pixels(&[])), [true, true, false, false]);
    fixture.figures[0].present = false;
    assert_eq!(corners(fixture.pixels(&[])), [false; 4]);
}

#[test]
fn between_frames_a_particle_is_drawn_on_its_way_though_its_slot_has_changed() {
    let mut fixture = Fixture::new(SIDE as f64, [Edge::Periodic; 4]);
    let gone = (3, fixture.disc([5.0, 5.0], 0.0));
    for (time, from, to, expected) in
        [(0.0, [10.0, 10.0], [30.0, 18.0], [15.0, 38.0]), (5.0, [40.0, 10.0], [6.0, 10.0], [44.0, 40.0])]
    {
        fixture.show(time, [(3, fixture.disc(from, 3.0)), gone]);
        fixture.show(time + 1.0, [gone, (3, fixture.disc(to, 3.0))]);
        let pixels = fixture.canvas.take(&DrawParams { lag: 0.75, ..fixture.params.clone() }).unwrap();
        let centre = centroid(&pixels.iter().map(|pixel| f64::from(pixel[2].saturating_sub(100))).collect::<Vec<_>>());
        assert!(centre.distance(expected.into()) < 0.1, "drawn at {centre}, not {expected:?}");
    }
}

/// The middle of what is brightly drawn in some rows.
fn middle_of(pixels: &[[u8; 3]], rows: std::ops::Range<usize>) -> DVec2 {
    let light = |(index, pixel): (usize, &[u8; 3])| {
        if rows.contains(&(index / SIDE)) { pixel[2].saturating_sub(100) } else { 0 }
    };
    centroid(&pixels.iter().enumerate().map(light).map(f64::from).collect::<Vec<_>>())
}

#[test]
fn under_shear_a_disc_on_the_seam_shows_at_its_slid_image() {
    let mut fixture = Fixture::new(SIDE as f64, [Edge::Periodic; 4]);
    for (offset, [x, y], image) in
        [(12.0, [20.0, 0.5], 32.0), (12.0, [20.0, 49.5], 8.0), (-22.0, [10.0, 0.5], 38.0), (22.0, [10.0, 49.5], 38.0)]
    {
        fixture.space.shear_offset = offset;
        let pixels = fixture.pixels(&[fixture.disc([x, y], 4.0)]);
        let mut seen = [middle_of(&pixels, 40..SIDE).x, middle_of(&pixels, 0..10).x];
        seen.rotate_left(usize::from(y > 25.0));
        assert!((seen[0] - x).abs() < 0.1 && (seen[1] - image).abs() < 0.1, "offset {offset}: {seen:?}");
    }
}

#[test]
fn between_frames_a_disc_that_crosses_the_sheared_seam_keeps_to_its_path() {
    let mut fixture = Fixture::new(SIDE as f64, [Edge::Periodic; 4]);
    // It goes from (30, 48) to (34, 52), while the image above slides from 14 to 22.
    fixture.space.slide = 8.0;
    for (time, offset, place) in [(0.0, 14.0, [30.0, 48.0]), (1.0, 22.0, [12.0, 2.0])] {
        fixture.space.shear_offset = offset;
        fixture.show(time, [(3, fixture.disc(place, 4.0))]);
    }
    for (lag, top, bottom) in [(0.75, 31.0, 15.0), (0.25, 33.0, 13.0)] {
        let pixels = fixture.canvas.take(&DrawParams { lag, ..fixture.params.clone() }).unwrap();
        let seen = [middle_of(&pixels, 0..10).x, middle_of(&pixels, 40..SIDE).x];
        assert!((seen[0] - top).abs() < 0.1 && (seen[1] - bottom).abs() < 0.1, "lag {lag}: {seen:?}");
    }
}

#[test]
fn every_contact_of_a_crowd_is_listed_on_either_back_end() {
    // Each of these overlaps all the rest, which is more than a list has room for at first.
    let place = |index: u32| 5.0 + 0.45 * DVec2::from_angle(f64::from(index) * PI / 6.0);
    let discs: Vec<_> = (0..12).map(|index| format!("{{ position = {}, radius = 0.5 }}", place(index))).collect();
    let text = format!("world.size = [10, 10]\nview.overlays = ['normals']\nparticle = [{}]", discs.join(", "));
    let scene = crate::Scene::from_toml(&text).unwrap();
    for device in [None, Some(GPU.clone())] {
        let mut simulation = crate::Simulation::on(&scene, Default::default(), device).unwrap();
        let mut observer = Observer::new(&*GPU, &mut simulation, scene.look().clone()).unwrap();
        let render_state = observer.render_state(&mut simulation, &Default::default()).unwrap();
        let (mut encoder, staging) = (GPU.encoder(), GPU.buffer("header", 12, wgpu::BufferUsages::MAP_READ));
        encoder.copy_buffer_to_buffer(render_state.contacts.as_ref().unwrap(), 0, &staging, 0, 8);
        let [_, sides] = GPU.read_back(encoder, &staging, bytemuck::pod_read_unaligned::<[u32; 2]>).unwrap();
        assert_eq!((sides, observer.warning()), (12 * 11, None));
    }
}

#[test]
fn a_simulation_looks_the_same_on_the_cpu_on_the_device_that_draws_and_on_another() {
    let scene =
        crate::Scene::from_toml("world.size = [1, 1]\nfill = [{ count = 20, radius = 0.06 }]\nview.colour = 'start'")
            .unwrap();
    let mut canvas = Fixture::walled().canvas;
    let pictures = [None, Some(GPU.clone()), Some(Gpu::best().unwrap())].map(|device| {
        let mut simulation = crate::Simulation::on(&scene, Default::default(), device).unwrap();
        let mut observer = Observer::new(&*GPU, &mut simulation, scene.look().clone()).unwrap();
        let render_state = observer.render_state(&mut simulation, &Default::default()).unwrap();
        let params = DrawParams::new(Camera::fit(&render_state.space, DVec2::ZERO, DVec2::splat(SIDE as f64)));
        canvas.show(render_state);
        canvas.take(&params).unwrap().into_flattened()
    });
    assert!(pictures[0].iter().filter(|&&level| level > 150).count() > 300, "the picture is blank");
    assert!(pictures.iter().all(|picture| picture.iter().zip(&pictures[0]).all(|(a, b)| a.abs_diff(*b) <= 1)));
}

#[test]
fn a_sprite_turns_with_its_body_or_with_its_heading_and_wraps() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flag.png");
    let mut encoder = png::Encoder::new(std::fs::File::create(&path).unwrap(), 3, 1);
    encoder.set_color(png::ColorType::Rgba);
    let [red, clear, blue] = [[255, 0, 0, 255], [0, 255, 0, 0], [0, 0, 255, 255]];
    encoder.write_header().unwrap().write_image_data([red, clear, blue].as_flattened()).unwrap();

    // In a second it comes to the middle of the bottom edge, and turns left by a right angle.
    for (heading, expected) in [(false, [[255, 0, 0], [0, 0, 255]]), (true, [[0, 0, 255], [255, 0, 0]])] {
        let scene = format!(
            "world = {{ size = [50, 50], gravity = [0, 0], edges = 'periodic' }}
             [[body]]
             shape.rect = [19, 8, 31, 12]
             velocity = [0, -10]
             spin = '90 deg'
             sprite = {{ png = '{}', heading = {heading} }}",
            path.display()
        );
        let mut simulation =
            crate::Simulation::on(&crate::Scene::from_toml(&scene).unwrap(), Default::default(), None).unwrap();
        let (mut observer, mut fixture) =
            (Observer::new(&*GPU, &mut simulation, Default::default()).unwrap(), Fixture::walled());
        (0..60).for_each(|_| simulation.step().unwrap());
        fixture.canvas.show(observer.render_state(&mut simulation, &Default::default()).unwrap());
        let pixels = fixture.canvas.take(&fixture.params).unwrap();
        assert_eq!([4, 45].map(|row| pixels[row * SIDE + 25]), expected);
        assert!(pixels.chunks(SIDE).all(|row| row[25][1] < 30), "a transparent pixel's colour shows");
    }
}
