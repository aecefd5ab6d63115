//! Rigid bodies.

use std::f64::consts::{FRAC_PI_2, PI};
use std::fs::File;

use glam::DVec2;
use tempfile::TempDir;

use super::parse;
use crate::world::things::{Body, Hinge, Subject};
use crate::{Overrides, Scene, Shape};

/// A scene with every key of a body, and the folder of its sprite, which is 2 pixels by 1.
pub(super) fn every_key() -> (String, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sprite.png");
    let encoder = png::Encoder::new(File::create(&path).unwrap(), 2, 1);
    encoder.write_header().unwrap().write_image_data(&[0, 255]).unwrap();
    let text = format!(
        "world.size = [10, 10]
         materials.oak.density = 3
         fill = [{{ count = 1000, radius = 0.1 }}]
         rule = [{{ a = {{ body = true, remove = true }}, b.body = 'door' }}, {{ a.body = 'ell', b.wall = true, kick = 1 }}]
         [[body]]
         name = 'ell'
         parts = [{{ rect = [1, 1, 3, 2] }}, {{ rect = [1, 1, 2, 3] }}]
         material = 'oak'
         velocity = [1, 2]
         lock_rotation = true
         sprite = {{ png = '{0}', fit = [1, 1.5, 3, 2.5], rotate = 1, heading = true }}
         repeat = {{ count = [2, 1], step = [3, 0] }}
         [[body]]
         name = 'door'
         shape.circle = [5, 7, 1]
         mass = 7
         spin = 2
         layers = [0, 1]
         collides_with = [0]
         colour = 'red'
         hinge = {{ at = [5, 8], stops = ['-90 deg', 0.5], motor = '180 deg/s', torque = 5 }}
         sprite = '{0}'
         [[obstacle]]
         name = 'post'
         shape.circle = [9, 9, 0.5]",
        path.display()
    );
    (text, folder)
}

#[test]
fn every_key_reaches_the_world_and_fills_go_round() {
    let (text, _folder) = every_key();
    let world = Scene::from_toml(&text).unwrap().world;
    let [post, ell, copy, door] = &world.obstacles[..] else { panic!("not four obstacles") };
    let [ell_body, copy_body, door_body] = [ell, copy, door].map(|obstacle| obstacle.body.as_ref().unwrap());
    assert!(post.body.is_none() && ell_body.lock_rotation);
    assert!((ell_body.mass - 9.0).abs() < 1e-6 && ell.pivot.distance(DVec2::splat(11.0 / 6.0)) < 1e-6);
    assert_eq!((ell.material, door.material, ell_body.velocity), (Some(1), Some(0), DVec2::new(1.0, 2.0)));
    let hinge = Hinge { stops: Some([-FRAC_PI_2, 0.5]), motor: Some(PI), torque: Some(5.0) };
    assert_eq!((door.pivot, door_body.hinge, door_body.mass), (DVec2::new(5.0, 8.0), Some(hinge), 7.0));
    let sprite =
        |body: &Body| body.sprite.as_ref().map(|it| (it.corners.map(Into::into), it.angle, it.follows_heading));
    assert_eq!(sprite(copy_body), Some(([[4.0, 1.5], [6.0, 2.5]], 1.0, true)));
    assert_eq!(sprite(door_body), Some(([[4.0, 6.0], [6.0, 8.0]], 0.0, false)));
    assert_eq!(world.pictures.len(), 1);

    let subjects: Vec<_> = world.rules.iter().flat_map(|rule| &rule.sides).map(|side| side.subject).collect();
    assert_eq!(subjects[..3], [None, door.name, ell.name].map(Subject::Obstacle));
    let mut discs = world.particles.iter().map(|p| Shape::circle(p.position, p.radius * 0.999_999).unwrap());
    assert!(discs.all(|disc| world.obstacles.iter().all(|obstacle| !disc.overlaps(&obstacle.shape))));
}

#[test]
fn a_rescaled_body_keeps_its_density_and_its_accelerations() {
    let (text, _folder) = every_key();
    let world = parse(&text, &Overrides::default().count(16_000)).unwrap().world;
    let (door, Body { mass, spin, hinge, sprite, .. }) =
        (&world.obstacles[3], world.obstacles[3].body.clone().unwrap());
    assert_eq!((door.pivot, mass, spin), (DVec2::new(20.0, 32.0), 7.0 * 16.0, 1.0));
    // The torque of its own weight grows with its mass and its arm.
    assert_eq!(hinge.map(|hinge| (hinge.motor, hinge.torque)), Some((Some(FRAC_PI_2), Some(5.0 * 16.0 * 4.0))));
    assert_eq!(sprite.unwrap().corners, door.shape.corners());
}

#[test]
fn mistakes_are_named() {
    let (text, _folder) = every_key();
    for (change, complaint) in [
        ("body.0.parts=[{ chain = [[1, 1], [2, 2]] }]", "is a thin line"),
        ("body.0.shape.circle=[1, 1, 1]", "needs exactly one of: parts, shape"),
        ("body.0.spin=1", "must be 0, with `lock_rotation`"),
        ("body.1.lock_rotation=true", "would never turn"),
        ("body.1.velocity=[1, 0]", "set the body swinging with `spin`"),
        ("body.1.hinge.stops=[0.1, 1]", "include 0"),
        ("body.1.hinge={ motor = 1 }", "needs `at`"),
        ("body.1.sprite=Cargo.toml", "is not a sound PNG"),
        ("rule.0.b.body=post", "unknown body `post`"),
        ("rule.0.b.body=true", "must be a name in `b`"),
        ("rule.0.b.wall=true", "cannot be both"),
        ("particle.0={ position = [5, 7], radius = 0.1 }", "inside the body `door`"),
    ] {
        let message = parse(&text, &Overrides::default().set(change)).unwrap_err().to_string();
        assert!(message.contains(complaint), "{change}: {message}");
    }
}
