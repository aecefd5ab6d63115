// The plan's grid, with a bucket for every cell, row after row.

#import broad/locate
#import common/prelude

fn flat_grid() -> Grid { return plan.grid; }

fn bucket_count() -> u32 { return plan.grid.extent.x * plan.grid.extent.y; }

fn cell_index(place: vec2u) -> u32 { return place.y * plan.grid.extent.x + place.x; }

fn bucket_of(bound: Bound) -> u32 { return cell_index(locate(plan.grid, bound.centre)); }
