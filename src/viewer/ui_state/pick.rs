//! What is under the pointer, and what it touches.

use glam::DVec2;

use super::{Gesture, Tool, UiState};
use crate::layout::particle::Disc;
use crate::viewer::outlines::clearance;
use crate::world::things::Colour;

/// Something this near the pointer, in points, counts as under it.
const REACH: f64 = 4.0;
/// Things count as touching within this share of the smallest radius.
const TOUCH: f64 = 0.02;
const HOVERED: Colour = [170, 180, 205];
const SELECTED: Colour = [255, 255, 255];
const TOUCHING: Colour = [255, 160, 40];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::viewer) enum Target {
    /// Its id.
    Particle(u32),
    /// Its index.
    Obstacle(usize),
}

impl Target {
    pub fn particle(self) -> Option<u32> {
        if let Self::Particle(id) = self { Some(id) } else { None }
    }
}

impl UiState {
    /// What is held, or else what is under the pointer.
    pub fn hovered(&mut self) -> Option<Target> {
        match self.gesture {
            Some(Gesture::Particle { id, .. }) => Some(Target::Particle(id)),
            Some(Gesture::Obstacle { index, .. }) => Some(Target::Obstacle(index)),
            Some(_) => None,
            None => self.cursor.filter(|_| self.tool == Tool::Grab).and_then(|pixel| self.pick(pixel)),
        }
    }

    /// The nearest thing. Only the rim of a zone counts, so that what is inside can be reached.
    pub(super) fn pick(&mut self, pixel: DVec2) -> Option<Target> {
        let (point, reach) = (self.navigation.camera().point_at(pixel), self.metres(REACH));
        let stage = self.render_state.stage;
        if !stage.holds(point) {
            return None;
        }
        let gap = |disc: &Disc| stage.shortest(self.drawn_at(disc) - point).length() - stage.radius(disc);
        let particles = self.render_state.host_particles.iter().map(|(id, disc)| (gap(disc), Target::Particle(id)));
        let mut near: Vec<_> = particles.filter(|&(gap, _)| gap < reach).collect();
        near.extend(self.outlines.of(&self.render_state).iter().filter_map(|outline| {
            let gap = outline.distance(point, 2.0 * reach);
            let gap = if outline.figure.zone { gap.abs() } else { gap.max(0.0) };
            (gap < reach).then_some((gap, Target::Obstacle(outline.index)))
        }));
        near.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, target)| target)
    }

    pub fn disc(&self, id: u32) -> Option<Disc> {
        self.render_state.host_particles.iter().find(|&(other, _)| other == id).map(|(_, disc)| *disc)
    }

    pub fn drawn_at(&self, disc: &Disc) -> DVec2 {
        self.render_state.stage.point(disc.position) - self.render_state.stage.velocity(disc) * self.lag
    }

    /// How many particles, obstacles and walls a particle touches.
    pub fn contacts(&mut self, disc: &Disc) -> usize {
        let stage = &self.render_state.stage;
        let (place, reach) = (stage.point(disc.position), stage.radius(disc) + 0.1 * TOUCH * stage.units.length);
        let touches =
            |other: &Disc| stage.shortest(stage.point(other.position) - place).length() < reach + stage.radius(other);
        let particles = self.render_state.host_particles.iter().filter(|(_, other)| touches(other)).count() - 1;
        let outlines = self.outlines.of(&self.render_state);
        let obstacles = outlines.iter().filter(|o| !o.figure.zone && o.distance(place, 2.0 * reach) < reach).count();
        // Moved to the middle along one axis, it can touch only the walls across the other.
        let along = [place.with_y(stage.middle().y), place.with_x(stage.middle().x)];
        particles + obstacles + along.into_iter().filter(|&point| clearance(stage, &[], point, reach) < reach).count()
    }

    /// The outlines round the obstacle under the pointer and the selected one, which lights up while it touches.
    pub(super) fn halos(&mut self) -> Vec<(usize, Colour)> {
        let hovered = if let Some(Target::Obstacle(index)) = self.hovered() { Some((index, HOVERED)) } else { None };
        let selected = self.selected.map(|index| (index, if self.is_touching(index) { TOUCHING } else { SELECTED }));
        hovered.into_iter().chain(selected).collect()
    }

    fn is_touching(&mut self, index: usize) -> bool {
        let (stage, grain) = (&self.render_state.stage, self.metres(0.5));
        let (outlines, gap) = (self.outlines.of(&self.render_state), TOUCH * stage.units.length);
        let Some(me) = outlines.iter().find(|outline| outline.index == index) else { return false };
        let near =
            outlines.iter().filter(|other| other.index != index && !other.figure.zone && me.is_near(other, grain));
        let others: Vec<_> = near.copied().collect();
        let reaches = |disc: &Disc| {
            let reach = stage.radius(disc) + gap;
            me.distance(stage.point(disc.position), 2.0 * reach) < reach
        };
        let holds = |other: &crate::viewer::outlines::Outline| {
            let corner = other.figure.pose.place(other.figure.pivot, other.figure.shape.parts[0].points[0]);
            me.distance(corner, grain) < 0.0
        };
        self.render_state.host_particles.iter().any(|(_, disc)| reaches(disc))
            || others.iter().any(holds)
            || me.touches(&others, grain)
    }
}
