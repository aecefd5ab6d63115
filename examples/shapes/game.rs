//! The library's geometry at work. Nothing here has mass: the program moves the scene's shapes itself.

use carom::play::{Input, Key, Sketch};
use carom::{Backend, Options, Result, Scene, Shape, Simulation};
use glam::DVec2;

/// The scene's size, in m.
const WORLD: DVec2 = DVec2::new(16.0, 10.0);
/// In a frame: m, rad, and a factor.
const STEP: f64 = 0.08;
const TURN: f64 = 0.03;
const GROWTH: f64 = 1.015;
/// The least and the greatest diagonal of a shape's box, in m.
const SIZES: [f64; 2] = [1.0, 6.0];
/// The share of an overlap that is undone in a frame. It is slow enough to watch.
const EASING: f64 = 0.12;

pub fn scene() -> Result<Scene> {
    Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shapes/shapes.toml"))
}

pub fn options() -> Options {
    Options::default().backend(Backend::Cpu)
}

#[derive(Default)]
pub struct Game {
    selected: usize,
    /// Where the pointer was, while it drags.
    grip: Option<DVec2>,
}

impl Game {
    pub fn frame(&mut self, simulation: &mut Simulation, input: &Input, sketch: &mut Sketch) -> Result<()> {
        if input.was_pressed(Key::Char('r')) {
            *self = Self::default();
            simulation.restart(&scene()?)?;
        }
        let ghosts = simulation.obstacles_named("ghost");
        let count = ghosts.len() + simulation.obstacles_named("solid").len();
        let before: Vec<_> = (0..count).map(|index| simulation.obstacle_shape(index)).collect::<Result<_>>()?;
        let mut shapes = before.clone();
        self.steer(&mut shapes, input);
        shapes.iter().enumerate().for_each(|(index, shape)| draw(shape, index == self.selected, sketch));

        for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let other = image_near(&shapes[b], middle(&shapes[a]));
            if ghosts.contains(&a) || ghosts.contains(&b) {
                let lit = [a, b].into_iter().filter(|index| ghosts.contains(index) && shapes[a].overlaps(&other));
                lit.for_each(|ghost| sketch.light(ghost, [255, 225, 60]));
            } else if let Some(way_out) = shapes[a].minimum_translation(&other).map(DVec2::from) {
                // Each gives way by half, unless the other is the selected one.
                let share = if a == self.selected { 0.0 } else { 0.5 + 0.5 * f64::from(b == self.selected) };
                for (index, push) in [(a, share * way_out), (b, (share - 1.0) * way_out)] {
                    let from = middle(&shapes[index]);
                    if push.length() > 0.01 {
                        sketch.arrow(from.into(), (from + push).into(), [255, 225, 60]);
                    }
                    shapes[index] =
                        shapes[index].translated((push * if push.length() > 0.01 { EASING } else { 1.0 }).into());
                }
            }
        }
        for (index, shape) in shapes.iter().enumerate().filter(|&(index, shape)| *shape != before[index]) {
            simulation.set_obstacle_shape(index, &image_near(shape, WORLD / 2.0))?;
        }
        sketch.text("Drag a shape, or steer it with the arrows. Tab takes the next.");
        sketch.text("A and D turn it, W and S scale it, and R resets.");
        Ok(())
    }

    fn steer(&mut self, shapes: &mut [Shape], input: &Input) {
        let pointer = input.pointer().map(DVec2::from).filter(|_| input.is_held(Key::MouseLeft));
        if let Some(point) = pointer.filter(|_| input.was_pressed(Key::MouseLeft)) {
            let under = shapes.iter().position(|shape| image_near(shape, point).contains(point.into()));
            (self.selected, self.grip) = (under.unwrap_or(self.selected), under.and(pointer));
        }
        self.selected = (self.selected + usize::from(input.was_pressed(Key::Tab))) % shapes.len();
        let drag = self.grip.zip(pointer).map_or(DVec2::ZERO, |(from, to)| to - from);
        self.grip = self.grip.and(pointer);

        let (shape, centre) = (&shapes[self.selected], middle(&shapes[self.selected]).into());
        let shift = drag + STEP * DVec2::new(input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up));
        let (turn, swell) = (input.axis(Key::Char('d'), Key::Char('a')), input.axis(Key::Char('s'), Key::Char('w')));
        let [low, high] = shape.bounds().map(DVec2::from);
        let may_swell = if swell < 0.0 { low.distance(high) > SIZES[0] } else { low.distance(high) < SIZES[1] };
        if shift != DVec2::ZERO || turn != 0.0 || swell != 0.0 {
            let factor = if may_swell { GROWTH.powf(swell) } else { 1.0 };
            shapes[self.selected] = shape.scaled(factor, centre).rotated(TURN * turn, centre).translated(shift.into());
        }
    }
}

/// The mean of the corners, which turning and scaling about it keep still.
fn middle(shape: &Shape) -> DVec2 {
    let facets = shape.facets();
    facets.iter().map(|facet| DVec2::from(facet.ends[0])).sum::<DVec2>() / facets.len() as f64
}

/// The world wraps, so a shape has copies a world apart. This is the one nearest to a point.
fn image_near(shape: &Shape, point: DVec2) -> Shape {
    shape.translated((((point - middle(shape)) / WORLD).round() * WORLD).into())
}

/// Draws each edge's normal; those of the selected shape are white.
fn draw(shape: &Shape, is_selected: bool, sketch: &mut Sketch) {
    for facet in shape.facets() {
        let foot = DVec2::from(facet.ends[0]).midpoint(facet.ends[1].into()).rem_euclid(WORLD);
        let (length, colour) = if is_selected { (0.55, [255; 3]) } else { (0.35, [110, 125, 155]) };
        sketch.arrow(foot.into(), (foot + length * DVec2::from(facet.normal)).into(), colour);
    }
}
