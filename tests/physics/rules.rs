//! What rules do when contacts begin.

use super::*;

#[test]
fn a_bumper_kicks_and_scores_once_a_hit() {
    let rest = discs([[1.0, 1.0, 0.1, 2.0, 0.0]])
        + "[[obstacle]]\nname = 'bumper'\nshape.circle = [2, 1, 0.3]\n[[rule]]\nb.obstacle = 'bumper'\nkick = 3\ncounter = 'score'\nadd = 10";
    let mut simulation = start(&weightless("size = [4, 2],", "restitution = 0.5,", &rest), Backend::Cpu);
    near(go_on(&mut simulation, 30).particles[0].velocity[0], -4.0, 1e-4);
    assert_eq!(simulation.counters().unwrap(), [("score".into(), 10)]);
}

#[test]
fn a_resting_contact_counts_once() {
    let scene = "world.size = [2, 2]\nmaterials.default.restitution = 0
        particle = [{ position = [1, 0.5], radius = 0.1 }, { position = [1, 1.5], radius = 0.1 }]
        rule = [{ b.wall = 'bottom', counter = 'landings' }, { counter = 'pairs' }, { b.wall = 'top', counter = 'never' }]";
    assert_eq!(on_cpu(scene, 300).last().counters, [1, 1, 0]);
}

#[test]
fn a_brick_goes_with_the_hit_that_turns_the_ball() {
    let rest = discs([[1.0, 1.0, 0.1, 6.0, 0.0]])
        + "[[obstacle]]\nname = 'brick'\nshape.rect = [2, 0, 2.2, 2]\nrepeat = { count = [3, 1], step = [0.2, 0] }
           [[rule]]\nb = { obstacle = 'brick', remove = true }\ncounter = 'broken'";
    let mut simulation = start(&weightless("size = [4, 2],", "restitution = 1,", &rest), Backend::Gpu);
    let run = go_on(&mut simulation, 60);
    assert_eq!(run.last().counters, [2]);
    assert_eq!([0, 1, 2].map(|brick| simulation.obstacle_pose(brick).unwrap().is_some()), [false, false, true]);
    near(run.particles[0].position[0], 2.1 - (6.0 - 4.7), 1e-3);
}

#[test]
fn each_side_gets_its_own_fate() {
    let scene = "world = { size = [9, 2], gravity = [0, 0] }\nmaterials = { default.restitution = 1, spark = {}, ash = {} }
        particle = [{ position = [3, 1], radius = 0.1 }, { position = [1, 1], radius = 0.1, velocity = [4, 0], material = 'spark' },
                    { position = [4, 1], radius = 0.1 }]
        rule = [{ a = { material = 'spark', remove = true }, b = { material = 'default', set_material = 'ash' } }]";
    let run = on_cpu(scene, 90);
    assert_eq!(
        run.particles.iter().map(|particle| (particle.id, particle.material)).collect::<Vec<_>>(),
        [(0, 2), (2, 0)]
    );
    assert_eq!(run.last().removed, 1);
}

#[test]
fn a_landing_on_a_seam_is_kicked_once() {
    let scene =
        "world.size = [4, 4]\nmaterials.default.restitution = 0\nparticle = [{ position = [2, 2], radius = 0.05 }]
        obstacle = [{ shape.rect = [0, 0.5, 2, 1], repeat = { count = [2, 1], step = [2, 0] } }]
        rule = [{ b.obstacle = true, counter = 'hits', kick = 3 }]";
    let run = on_cpu(scene, 45);
    near(run.particles[0].position[1], 1.05 + 4.5 / G, 0.005);
    assert_eq!(run.last().counters, [1]);
}
