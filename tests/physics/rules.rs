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

#[test]
fn what_a_rule_has_removed_does_nothing_more() {
    use super::bodies::body;

    let particle = |x: f64, y: f64, speed: f64, material: &str| {
        format!("[[particle]]\nposition = [{x}, {y}]\nradius = 0.1\nvelocity = [{speed}, 0]\nmaterial = '{material}'\n")
    };
    let obstacle =
        |y: f64, more: &str| format!("[[obstacle]]\nname = 'target'\nshape.circle = [2, {y}, 0.1]\n{more}\n");
    let round = |name: &str, x: f64, y: f64, speed: f64| {
        body(name, &[&format!("circle = [{x}, {y}, 0.1]")], &format!("velocity = [{speed}, 0]"))
    };
    let (bullet, shell) = (particle(1.0, 1.0, 5.0, "lead"), round("shell", 1.0, 1.0, 5.0));
    let both = |make: &dyn Fn(f64) -> String| make(0.89) + &make(1.11);
    let (by_bullet, by_shell) = ("material = 'lead'", "body = 'shell'");
    for (things, a, b) in [
        (bullet.clone() + &both(&|y| particle(2.0, y, 0.0, "default")), by_bullet, "material = 'default'"),
        (bullet.clone() + &both(&|y| obstacle(y, "sensor = true")), by_bullet, "obstacle = 'target'"),
        (both(&|y| particle(1.0, y, 5.0, "lead")) + &obstacle(1.0, ""), by_bullet, "obstacle = 'target'"),
        (shell.clone() + &both(&|y| obstacle(y, "")), by_shell, "obstacle = 'target'"),
        (shell.clone() + &both(&|y| round("target", 2.0, y, 0.0)), by_shell, "body = 'target'"),
    ] {
        let rule = format!("[[rule]]\na = {{ {a}, remove = true }}\nb = {{ {b}, remove = true }}\ncounter = 'kills'");
        let mut simulation =
            start(&weightless("size = [9, 2],", "", &format!("materials.lead = {{}}\n{things}{rule}")), Backend::Cpu);
        let run = go_on(&mut simulation, 30);
        let obstacles = (0..3).filter(|&index| matches!(simulation.obstacle_pose(index), Ok(Some(_)))).count();
        assert_eq!((run.particles.len() + obstacles, simulation.counter("kills").unwrap()), (1, 1), "{things}");
    }
}

#[test]
fn a_bullet_that_is_spent_does_not_shield_a_target_from_the_next() {
    for (height, speed) in [(1.825, 2.0), (1.84, 0.0)] {
        // The middle bullet meets both targets, or starts in both, and an outer one meets each a moment later.
        let x = 4.0;
        let bullets = discs([
            [x, height, 0.1, 0.0, speed],
            [x + 0.11, 2.2165, 0.1, 0.0, -2.0],
            [x - 0.11, 2.2165, 0.1, 0.0, -2.0],
        ]);
        let targets = discs([[x + 0.11, 2.0, 0.1, 0.0, 0.0], [x - 0.11, 2.0, 0.1, 0.0, 0.0]]);
        let rule = "[[rule]]\na = { material = 'lead', remove = true }\nb = { material = 'default', remove = true }\ncounter = 'kills'";
        let rest =
            format!("materials.lead = {{}}\n{}{targets}{rule}", bullets.replace("mass", "material = 'lead'\nmass"));
        let run = on_cpu(&weightless("size = [9, 4], substeps = 2,", "", &rest), 10);
        assert_eq!((run.particles.len(), &run.last().counters[..]), (1, &[2][..]));
    }
}
