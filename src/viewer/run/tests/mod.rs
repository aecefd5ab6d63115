//! The simulation's side of the window, with no window.

mod driven;
mod large;
mod linked;

use std::sync::LazyLock;

use glam::DVec2;

use super::focus::Watcher;
use super::pointer_tool::PointerTool;
use super::*;
use crate::layout::draw::Pattern;
use crate::render::{Camera, Canvas, DrawParams, RenderState};
use crate::viewer::outlines::{Outline, Outlines};
use crate::{Error, Particle, Scene};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::best().unwrap());

/// Grains between a piston and a thin wall at x = 3 m.
const CYLINDER: &str = "world = { size = [4, 1.2] }
materials.default = { restitution = 0.2, friction = 0.3 }
obstacle = [{ shape = { rect = [0.2, -0.3, 0.4, 1.5] } }, { shape = { chain = [[3, -1], [3, 2]] } }]
fill = [{ region = { rect = [0.5, 0, 2.9, 1.2] }, count = 150, radius = [0.03, 0.05] }]";

struct Fixture {
    run: Run,
    pointer_tool: PointerTool,
    watcher: Watcher,
    focus: Focus,
}

impl Fixture {
    fn new(scene: &str) -> Self {
        Self::on(Scene::from_toml(scene).unwrap(), &GPU, Backend::Cpu)
    }

    fn on(scene: Scene, gpu: &Gpu, backend: Backend) -> Self {
        let (look, options) = (scene.look().clone(), Options::default().backend(backend).measure(true));
        Self {
            run: Run::new(scene.into(), Some(gpu), options, look, true).unwrap(),
            pointer_tool: PointerTool::default(),
            watcher: Watcher::new(Watch::default()),
            focus: Focus::default(),
        }
    }

    fn render_state(&mut self) -> Arc<RenderState> {
        self.run.observer.render_state(&mut self.run.simulation, &self.focus).unwrap()
    }

    /// As the runner does it.
    fn frame(&mut self) {
        let render_state = self.render_state();
        self.pointer_tool.act(&mut self.run, &render_state, true).unwrap();
        self.focus = self.watcher.focus(&self.run, &self.pointer_tool, Some(&render_state));
        self.run.step(&self.focus).unwrap();
    }

    fn frames(&mut self, frames: u64) -> Vec<Particle> {
        (0..frames).for_each(|_| self.frame());
        self.run.simulation.particles().unwrap()
    }

    fn brush(&mut self, brush: Brush, centre: [f64; 2], radius: f64, frames: u64) -> Vec<Particle> {
        self.pointer_tool.hold(Grab::Brush(brush, centre.into(), radius));
        let particles = self.frames(frames);
        self.pointer_tool = PointerTool::default();
        particles
    }
}

#[test]
fn no_drag_turn_or_growth_forces_a_particle_through_a_wall() {
    let delta = |x, turn, growth| PoseDelta { shift: DVec2::X * x, turn, growth };
    for deltas in [[delta(5.0, 0.0, 0.0), delta(1.0, 0.0, 0.0)], [delta(1.8, 0.0, 0.0), delta(0.0, 0.3, 2.0)]] {
        let mut fixture = Fixture::new(CYLINDER);
        for delta in deltas {
            fixture.pointer_tool.carry(0, delta, true);
            fixture.frames(70);
        }
        let (particles, piston) =
            (fixture.frames(0), fixture.run.simulation.obstacle_pose(0).unwrap().unwrap().position[0]);
        assert!((1.7..2.3).contains(&piston), "the piston stopped at {piston}");
        assert_eq!(particles.iter().filter(|it| (piston..3.0).contains(&it.position[0])).count(), 150);
        let deepest = fixture.run.log.iter().map(|row| row.max_overlap).fold(0.0, f64::max);
        assert!(deepest < 0.4, "grains were pressed {deepest} of a diameter together");
    }
}

#[test]
fn a_particle_that_is_let_go_keeps_the_speed_of_the_hand() {
    let mut fixture =
        Fixture::new("world = { size = [8, 6], gravity = [0, 0] }\nparticle = [{ position = [1, 1], radius = 0.1 }]");
    for frame in 1..=20 {
        fixture.pointer_tool.hold(Grab::Particle(0, 1.0 + DVec2::new(3.0, 1.5) * f64::from(frame) / 60.0));
        fixture.frames(1);
    }
    fixture.pointer_tool.release();
    let velocity = DVec2::from(fixture.frames(10)[0].velocity);
    assert!(velocity.distance([3.0, 1.5].into()) < 0.01, "{velocity}");
}

#[test]
fn a_dragged_body_stops_at_a_wall_and_is_thrown_when_it_is_let_go() {
    let mut fixture = Fixture::new(
        "world = { size = [12, 6], gravity = [0, 0] }
         obstacle = [{ shape.chain = [[0, 3], [12, 3]] }]
         body = [{ shape.rect = [0.5, 0.5, 1.5, 1.5] }]",
    );
    fixture.pointer_tool.drag(1, PoseDelta { shift: DVec2::Y * 4.0, ..PoseDelta::default() }, true);
    fixture.frames(60);
    let held = fixture.run.simulation.bodies().unwrap()[0];
    assert!(DVec2::from(held.position).distance([1.0, 2.5].into()) < 0.03, "{held:?}");

    fixture.pointer_tool.drag(1, PoseDelta { shift: DVec2::Y * -4.0, ..PoseDelta::default() }, true);
    for _ in 0..90 {
        fixture.pointer_tool.drag(1, PoseDelta { shift: DVec2::X * 3.0 / 60.0, ..PoseDelta::default() }, true);
        fixture.frames(1);
    }
    fixture.pointer_tool.release();
    fixture.frames(20);
    let thrown = fixture.run.simulation.bodies().unwrap()[0];
    assert!(DVec2::from(thrown.velocity).distance([3.0, 0.0].into()) < 0.8, "{thrown:?}");
}

#[test]
fn a_saved_scene_keeps_its_bodies_their_motion_and_their_sprites() {
    let mut fixture = Fixture::new(&format!(
        "world = {{ size = [8, 8], gravity = [0, -1] }}
         rule = [{{ a = {{ body = 'kite', remove = true }}, b.body = 'door' }}]
         [[body]]
         name = 'kite'
         parts = [{{ rect = [1, 6, 2, 6.5], round = 0.1 }}, {{ circle = [1, 6, 0.3] }}]
         velocity = [1, 0]
         spin = 1
         sprite = '{}/examples/shooter/enemy.png'
         [[body]]
         name = 'door'
         shape.rect = [5, 2, 7, 2.2]
         hinge = {{ at = [5, 2], stops = [-1, 1.2], motor = 1, torque = 50 }}",
        env!("CARGO_MANIFEST_DIR")
    ));
    fixture.frames(40);
    let folder = tempfile::tempdir().unwrap();
    saving::save_scene(&mut fixture.run, &folder.path().join("saved.toml")).unwrap();
    let copy = Fixture::on(Scene::load(folder.path().join("saved.toml")).unwrap(), &GPU, Backend::Cpu);
    assert_eq!(copy.run.simulation.world().rules, fixture.run.simulation.world().rules);

    let mut canvas = Canvas::new(&GPU, [200; 2].into()).unwrap();
    let [old, new] = [fixture, copy].map(|mut fixture| {
        fixture.frames(60);
        let render_state = fixture.render_state();
        let params = DrawParams::new(Camera::fit(&render_state.space, DVec2::ZERO, DVec2::splat(200.0)));
        canvas.show(render_state);
        canvas.take(&params).unwrap()
    });
    assert!(old.iter().filter(|&&pixel| pixel == [0xf0, 0x7a, 0xb8]).count() > 30, "there is no sprite");
    assert!(old.as_flattened().iter().zip(new.as_flattened()).all(|(old, new)| old.abs_diff(*new) < 60));
}

#[test]
fn brushes_push_pull_pour_without_overlap_and_erase() {
    let scene = "world = { size = [4, 4], gravity = [0, 0] }\nfill = [{ count = 300, radius = 0.04 }]";
    let within = |particles: Vec<Particle>, radius| {
        particles.iter().filter(|it| DVec2::from(it.position).distance(DVec2::splat(2.0)) < radius).count()
    };
    let after = |brush, frames, radius| within(Fixture::new(scene).brush(brush, [2.0; 2], 1.0, frames), radius);
    let before = after(Brush::Push, 0, 1.0);
    assert!(before > 40 && after(Brush::Push, 20, 1.0) < 5 && after(Brush::Pull, 90, 0.5) >= before);
    assert_eq!((after(Brush::Erase, 1, 1.0), after(Brush::Erase, 1, 9.0)), (0, 300 - before));

    let mut fixture = Fixture::new(scene);
    assert!(within(fixture.brush(Brush::Pour, [2.0; 2], 1.0, 5), 1.0) > before + 40);
    assert_eq!(fixture.run.simulation.pairs().unwrap(), Vec::<[u64; 2]>::new());
}

#[test]
fn tools_do_the_same_on_a_gpu() {
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut fixture = Fixture::on(Scene::from_toml(CYLINDER).unwrap(), &GPU, backend);
        let untouched = fixture.frames(20).len();
        let left = fixture.brush(Brush::Erase, [2.0, 0.0], 0.3, 2);
        assert!(left.len() < untouched - 5);
        fixture.pointer_tool.hold(Grab::Particle(left[0].id as u32, [2.0, 1.0].into()));
        fixture.frames(10);
        fixture.brush(Brush::Pour, [1.0, 0.8], 0.3, 5);
        fixture.pointer_tool.carry(0, PoseDelta { shift: DVec2::X, turn: 0.1, growth: 0.1 }, true);
        fixture.frames(10);
        fixture.run.simulation.hash().unwrap()
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn a_dropped_box_rests_on_the_ground_until_that_is_dug_away() {
    let mut fixture = Fixture::new(
        "world.size = [4, 4]\nmaterials.default.restitution = 0
         obstacle = [{ shape.rect = [0, 0, 4, 2] }, { shape.circle = [2, 0.3, 0.2] }]",
    );
    for no_room in [[2.0, 2.1], [0.1, 3.0]] {
        assert!(matches!(brush::drop_body(&mut fixture.run, no_room.into(), 0.3), Err(Error::Input(_))));
    }
    brush::drop_body(&mut fixture.run, [2.0, 3.0].into(), 0.2 * std::f64::consts::SQRT_2).unwrap();
    let height_after = |fixture: &mut Fixture| {
        fixture.frames(60);
        fixture.run.simulation.bodies().unwrap()[0].position[1]
    };
    assert!((height_after(&mut fixture) - 2.2).abs() < 0.01);
    for y in [2.0, 0.0] {
        fixture.pointer_tool.hold(Grab::Brush(Brush::Dig, [2.0, y].into(), 0.5));
    }
    fixture.pointer_tool.release();
    assert!(
        height_after(&mut fixture) < 0.75 && fixture.run.simulation.world().obstacles[1].shape.contains([2.0, 0.3])
    );
}

#[test]
fn a_rewound_run_replays_what_the_user_did_until_the_user_does_something_else() {
    let mut fixture = Fixture::new(CYLINDER);
    fixture.brush(Brush::Pour, [1.5, 0.8], 0.3, 50);
    fixture.pointer_tool.carry(0, PoseDelta { shift: DVec2::X, turn: 0.1, growth: 0.1 }, false);
    fixture.frames(20);
    fixture.run.edit(|simulation| simulation.set_gravity([3.0, -5.0])).unwrap();
    fixture.brush(Brush::Push, [2.5, 0.2], 0.5, 55);
    fixture.frames(5);
    let (hash, log) = (fixture.run.simulation.hash().unwrap(), fixture.run.log.clone());

    for (seconds, frame) in [(1.0, 60), (9.0, 0)] {
        fixture.run.rewind(seconds).unwrap();
        assert!(fixture.run.is_replaying() && fixture.run.simulation.frame() == frame);
        fixture.frames(130 - frame);
        assert_eq!(fixture.run.simulation.hash().unwrap(), hash);
        assert!(!fixture.run.is_replaying() && fixture.run.log == log);
    }
    fixture.run.rewind(1.0).unwrap();
    fixture.brush(Brush::Erase, [2.5, 0.1], 0.3, 1);
    assert!(!fixture.run.is_replaying());
    fixture.frames(20);
    assert_eq!(fixture.run.simulation.gravity(), [0.0, -9.81]);
}

#[test]
fn checking_follows_edits_and_catches_a_wrong_kernel() {
    let mut wrong = GPU.clone();
    wrong.sabotage = Some(("mul(0.999, crowd)", "mul(9.999, crowd)"));
    for (gpu, agrees) in [(&*GPU, true), (&wrong, false)] {
        let mut fixture = Fixture::on(
            Scene::from_toml("world.size = [2, 0.3]\nfill = [{ count = 40, radius = 0.04 }]").unwrap(),
            gpu,
            Backend::Cpu,
        );
        fixture.frames(40);
        fixture.run.check(true).unwrap();
        fixture.brush(Brush::Erase, [1.0, 0.0], 0.5, 2);
        assert_eq!(fixture.run.cross_check.unwrap().verdict, if agrees { Verdict::Agree } else { Verdict::Differ(41) });
    }
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu = Gpu::best().unwrap();
    let mut run = Fixture::on(Scene::from_toml("world.size = [1, 1]").unwrap(), &gpu, Backend::Gpu).run;
    gpu.device.destroy();
    assert!(matches!(run.step(&Focus::default()), Err(Error::Device(_))));
    assert!(matches!(
        run.observer.render_state(&mut run.simulation, &Focus::default()),
        Err(Error::Input(_) | Error::Device(_))
    ));
}

#[test]
fn a_saved_scene_starts_where_the_run_was_and_its_machines_carry_on() {
    let mut fixture = Fixture::new(include_str!("everything.toml"));
    fixture.frames(50);
    let wall = crate::Shape::capsule([0.5, 0.1], [2.0, 0.1], 0.08).unwrap();
    fixture.run.edit(move |simulation| simulation.add_obstacle(&wall).map(drop)).unwrap();
    let (folder, before) = (tempfile::tempdir().unwrap(), fixture.frames(0));
    let path = folder.path().join("a \"b\".toml");
    let buried = saving::save_scene(&mut fixture.run, &path).unwrap();
    let mut copy = Fixture::on(Scene::load(&path).unwrap(), &GPU, Backend::Cpu);

    let after = copy.frames(0);
    assert!(buried > 0 && after.len() == before.len() - buried);
    let same = |a: &Particle, b: &Particle| {
        let near = |a: [f64; 2], b: [f64; 2]| DVec2::from(a).distance(b.into()) < 1e-5;
        near(a.position, b.position)
            && near(a.velocity, b.velocity)
            && near([a.radius, a.mass], [b.radius, b.mass])
            && a.material == b.material
    };
    assert!(after.iter().all(|new| before.iter().any(|old| same(old, new))));
    assert_eq!(copy.run.observer.look, fixture.run.observer.look);
    let [old, new] = [&fixture, &copy].map(|fixture| fixture.run.simulation.world());
    assert_eq!(
        (&old.materials, &old.fields, &old.rules, old.edges),
        (&new.materials, &new.fields, &new.rules, new.edges)
    );
    assert_eq!((new.emitters[0].count, new.emitters[0].traits), (Some(75), old.emitters[0].traits));

    // Sinks are numbered last, so the drawn wall and the sink have changed places.
    let [old, mut new] = [fixture, copy].map(obstacles_later);
    new.swap(old.len() - 1, old.len() - 2);
    for (index, (old, new)) in old.iter().zip(&new).enumerate() {
        assert!(
            (old.0, old.1) == (new.0, new.1) && old.2.iter().zip(&new.2).all(|(a, b)| (a - b).abs() < 2e-3),
            "obstacle {index}"
        );
    }
}

#[test]
fn a_saved_scene_keeps_the_joints_that_still_hold() {
    let mut fixture = Fixture::new(include_str!("../../../lab/conform/cases/joints.toml"));
    fixture.frames(50);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("joined.toml");
    saving::save_scene(&mut fixture.run, &path).unwrap();
    let mut copy = Fixture::on(Scene::load(&path).unwrap(), &GPU, Backend::Cpu);
    let [old, new] = [&mut fixture, &mut copy].map(|fixture| {
        let simulation = &mut fixture.run.simulation;
        let joints = simulation.joints().unwrap();
        let mut place = |body| DVec2::from(simulation.body(body).unwrap().unwrap().position);
        joints
            .into_iter()
            .map(|it| (it.kind, it.motor, [place(it.a), place(it.b), it.ends[1].into()]))
            .collect::<Vec<_>>()
    });
    assert_eq!((old.len(), new.len()), (4, 4));
    for (old, new) in old.iter().zip(&new) {
        assert!((old.0, old.1) == (new.0, new.1) && old.2.iter().zip(new.2).all(|(a, b)| a.distance(b) < 1e-5));
    }
}

/// The look of each obstacle after some more frames, and its distance from points all over the world.
fn obstacles_later(mut fixture: Fixture) -> Vec<(Pattern, [u8; 3], Vec<f64>)> {
    fixture.frames(45);
    let render_state = fixture.render_state();
    let points = (0..1600).map(|index| DVec2::new(f64::from(index % 50), f64::from(index / 50)) * 0.1201);
    let distances = |outline: &Outline| points.clone().map(|point| outline.distance(point, 0.5).max(0.0)).collect();
    Outlines::default()
        .of(&render_state)
        .iter()
        .map(|it| (it.figure.pattern, it.figure.colour, distances(it)))
        .collect()
}

#[test]
fn while_paused_an_obstacle_turns_and_goes_as_far_as_the_first_particle_and_pushes_it_later() {
    let mut fixture = Fixture::new(
        "world = { size = [8, 6], gravity = [0, 0] }
         particle = [{ position = [5, 3], radius = 0.2 }]
         obstacle = [{ shape = { rect = [0.5, 2.9, 2.5, 3.1] } }]",
    );
    for delta in [
        PoseDelta { turn: std::f64::consts::FRAC_PI_2, ..PoseDelta::default() },
        PoseDelta { shift: DVec2::X * 4.0, ..PoseDelta::default() },
    ] {
        fixture.pointer_tool.carry(0, delta, false);
        while fixture.pointer_tool.is_sliding() {
            let render_state = fixture.render_state();
            fixture.pointer_tool.act(&mut fixture.run, &render_state, false).unwrap();
        }
    }
    let [low, high] = fixture.run.simulation.world().obstacles[0].shape.corners();
    assert!(low.distance([4.6, 2.0].into()) < 0.01 && high.distance([4.8, 4.0].into()) < 0.01, "{low} to {high}");
    assert!(fixture.frames(30)[0].position[0] > 5.79);
}

#[test]
fn a_saved_scene_keeps_its_links() {
    // The rope's pinned bead is listed and the others are not, so the ids change.
    let many = "rope = [{ path = [[1, 5], [7, 5]], radius = 0.05, pinned = 'end', strength = 90 }]
                fill = [{ region.rect = [6, 0, 7, 1], radius = 0.1, bond = { stiffness = 500, damping = 1 } }]";
    for (more, tables) in [("", 0), (many, 1)] {
        let mut fixture = Fixture::new(&format!(
            "world.size = [8, 8]
             body = [{{ shape.rect = [1, 6, 2, 6.5] }}, {{ shape.rect = [3, 6, 4, 6.5], spin = 1 }}]
             link = [{{ a = {{ body = 1, at = [3, 6.5] }}, b = [3, 7.5], slack = true }}]
             blob = [{{ shape.circle = [2, 1, 0.5], radius = 0.1 }}]
             {more}"
        ));
        fixture.frames(5);
        let folder = tempfile::tempdir().unwrap();
        saving::save_scene(&mut fixture.run, &folder.path().join("saved.toml")).unwrap();
        let files = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(files.filter(|name| name.to_string_lossy().ends_with("-links.csv")).count(), tables);

        let mut copy = Fixture::on(Scene::load(folder.path().join("saved.toml")).unwrap(), &GPU, Backend::Cpu);
        let [old, new] = [&mut fixture, &mut copy].map(|it| it.run.simulation.links().unwrap());
        assert!(old.len() == new.len() && copy.run.simulation.world().links.blobs.len() == 1);
        for (old, new) in old.iter().zip(&new) {
            assert_eq!(old.link, crate::Link { a: old.link.a, b: old.link.b, ..new.link });
            let moved =
                [(old.point, new.point), (old.branch, new.branch)].map(|(a, b)| DVec2::from(a).distance(b.into()));
            assert!(moved[0].max(moved[1]) < 1e-5, "{old:?} became {new:?}");
        }
    }
}
