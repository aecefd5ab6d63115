//! Rules as look-up tables: what each side of each rule does to each kind.

use super::kinds::{Kind, Kinds};
use crate::Result;
use crate::layout::colliders::{GONE, NONE};
use crate::layout::events::{
    PackedRule, RULE_REMOVES, RULE_SELECTS, SUBJECT_BODIES, SUBJECT_COLLIDERS, SUBJECT_PARTICLES,
};
use crate::layout::particle::KIND_MASK;
use crate::world::World;
use crate::world::things::{Rule, RuleSide, Subject};
use crate::world::units::Units;

#[derive(Debug, Default)]
pub(crate) struct Rules {
    pub all: Vec<PackedRule>,
    /// The new kind, with [`RULE_SELECTS`] and [`RULE_REMOVES`]. Indexed by kind, then rule, then side.
    pub effects: Vec<u32>,
    /// Whether any obstacle can be removed or changed in a substep.
    pub change_colliders: bool,
    /// Whether any rule removes either of its sides.
    pub remove: bool,
}

impl Rules {
    /// Adds every kind that the rules can make.
    pub fn of(world: &World, units: &Units, kinds: &mut Kinds) -> Result<Self> {
        let mut rules = Self {
            change_colliders: world.obstacles.iter().any(|obstacle| obstacle.body.is_some()),
            remove: world.rules.iter().any(|rule| rule.sides.iter().any(|side| side.remove)),
            ..Self::default()
        };
        for rule in &world.rules {
            let [first, second] = sides_of(rule);
            let (subjects, name) = match second.subject {
                Subject::Particle => (SUBJECT_PARTICLES, None),
                Subject::Obstacle(name) => {
                    (if first.subject == rule.sides[0].subject { SUBJECT_COLLIDERS } else { SUBJECT_BODIES }, name)
                }
                Subject::Wall(sides) => (sides.into(), None),
            };
            let (counter, amount) = rule.counter.map_or((NONE, 0), |(counter, amount)| (counter as u32, amount));
            let (name, kick) = (name.map_or(NONE, |name| name as u32), (rule.kick / units.speed()) as f32);
            let (of_bodies, first_name) = match first.subject {
                Subject::Obstacle(name) => (1, name.map_or(NONE, |name| name as u32)),
                _ => (0, NONE),
            };
            rules.all.push(PackedRule { subjects, name, kick, counter, amount, of_bodies, first_name });
            let changes = second.remove || second.new_material.is_some() || second.new_colour.is_some();
            rules.change_colliders |= subjects == SUBJECT_COLLIDERS && changes;
        }
        // The list grows while it is read, until the rules make nothing new.
        for index in 0.. {
            let Some(&kind) = kinds.0.get(index) else { break };
            for side in world.rules.iter().flat_map(sides_of) {
                let flags = RULE_SELECTS * u32::from(selects(side, &kind)) + RULE_REMOVES * u32::from(side.remove);
                rules.effects.push(kinds.intern(changed(side, kind))? | flags);
            }
        }
        Ok(rules)
    }

    #[inline]
    pub fn effect(&self, kind: u32, rule: usize, side: usize) -> u32 {
        self.effects[(kind as usize * self.all.len() + rule) * 2 + side]
    }

    /// A collider's kind after one side of a rule has acted on it: [`GONE`] if it is removed.
    pub fn collider_kind_after(&self, kind: u32, rule: usize, side: usize) -> u32 {
        if kind == GONE || self.effect(kind, rule, side) & RULE_REMOVES != 0 {
            GONE
        } else {
            self.effect(kind, rule, side) & KIND_MASK
        }
    }

    /// The union of the `SUBJECT_` bits of every rule's second side. Bodies count as colliders.
    pub fn subjects(&self) -> u32 {
        self.all.iter().fold(0, |subjects, rule| {
            subjects | if rule.subjects == SUBJECT_BODIES { SUBJECT_COLLIDERS } else { rule.subjects }
        })
    }
}

/// A rule's sides, with any particle first: the particle is what detects its contact with a body.
fn sides_of(Rule { sides: [first, second], .. }: &Rule) -> [&RuleSide; 2] {
    if first.subject != Subject::Particle && second.subject == Subject::Particle {
        [second, first]
    } else {
        [first, second]
    }
}

fn selects(side: &RuleSide, kind: &Kind) -> bool {
    side.material.is_none_or(|material| kind.material == Some(material))
        && side.layers.is_none_or(|layers| kind.traits.filter.layers & layers != 0)
}

fn changed(side: &RuleSide, mut kind: Kind) -> Kind {
    kind.material = side.new_material.or(kind.material);
    kind.traits.colour = side.new_colour.or(kind.traits.colour);
    kind
}
