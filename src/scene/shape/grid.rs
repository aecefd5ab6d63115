//! The outlines of the solid cells of a grid.

use glam::IVec2;

use crate::world::limits::MAX_EDGES;

/// Smoothing removes far more than three corners in four from any picture but noise, so this limit loses nothing.
const MAX_CORNERS: usize = 4 * MAX_EDGES;

pub(super) struct Grid {
    pub size: IVec2,
    /// Row by row, from the top.
    pub solid: Vec<bool>,
}

impl Grid {
    /// Cell (0, 0) is at the lower left.
    fn index(&self, cell: IVec2) -> Option<usize> {
        let within = cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all();
        within.then(|| (self.size.y - 1 - cell.y) as usize * self.size.x as usize + cell.x as usize)
    }

    fn is_solid(&self, cell: IVec2) -> bool {
        self.index(cell).is_some_and(|index| self.solid[index])
    }

    /// The corners of each outline, with the solid on its left; none if there are far more than a scene can hold.
    pub fn outlines(&self) -> Option<Vec<Vec<IVec2>>> {
        // Whether the bottom of each cell is on an outline already.
        let mut traced = vec![false; self.solid.len()];
        let (mut outlines, mut total) = (Vec::new(), 0);
        for start in (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y))) {
            if !self.is_solid(start) || self.is_solid(start - IVec2::Y) || traced[self.index(start)?] {
                continue;
            }
            let (mut corners, mut at, mut heading) = (Vec::new(), start, IVec2::X);
            while corners.is_empty() || (at, heading) != (start, IVec2::X) {
                if heading == IVec2::X {
                    traced[self.index(at)?] = true;
                }
                at += heading;
                let ahead = |side: IVec2| self.is_solid(at + (heading + side).min(IVec2::ZERO));
                heading = match (ahead(heading.perp()), ahead(-heading.perp())) {
                    (false, _) => heading.perp(),
                    (true, true) => -heading.perp(),
                    (true, false) => continue,
                };
                corners.push(at);
                total += 1;
                if total > MAX_CORNERS {
                    return None;
                }
            }
            outlines.push(corners);
        }
        Some(outlines)
    }
}
