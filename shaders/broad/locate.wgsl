// Places in the plan's uniform grid. Twin of `Grid` in `src/broad/cells.rs`.

fn cell_count() -> u32 { return plan.grid.extent.x * plan.grid.extent.y; }

// The column and row of a lattice point. The last of each takes the remainder.
fn locate(point: vec2i) -> vec2u { return min(vec2u(point) / plan.grid.cell, plan.grid.extent - 1u); }

fn cell_index(place: vec2u) -> u32 { return place.y * plan.grid.extent.x + place.x; }
