// Maps bounds to buckets for `grid` and `linked`: one bucket for every cell of `plan.grid`, in row-major order.

#import broad/locate
#import common/prelude

fn flat_grid() -> Grid { return plan.grid; }

fn bucket_count() -> u32 { return plan.grid.extent.x * plan.grid.extent.y; }

fn cell_index(cell: vec2u) -> u32 { return cell.y * plan.grid.extent.x + cell.x; }

fn bucket_of(bound: Bound) -> u32 { return cell_index(locate(plan.grid, bound.centre)); }
