//! The simulation's shader modules, each a stage joined to the parts that it shares.

/// Joins files of `shaders/`. The stage comes first, so that line numbers in its errors hold.
macro_rules! module {
    ($stage:literal $(, $part:literal)*) => {
        $crate::gpu::shaders::Module {
            name: $stage,
            source: concat!(
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $stage, ".wgsl")),
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $part, ".wgsl")),)*
            ),
        }
    };
}

/// A stage's source, without the common parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Module {
    pub name: &'static str,
    pub source: &'static str,
}

const COMMON: Module =
    module!("common/fence", "common/math", "common/params", "common/control", "common/tally", "common/disc");

impl Module {
    pub fn whole_source(&self) -> String {
        [self.source, COMMON.source].concat()
    }
}

pub(crate) const GATHER: Module = module!(
    "solve/gather",
    "solve/contact",
    "solve/sweep",
    "solve/motion",
    "solve/field",
    "solve/substep",
    "common/entry"
);
pub(crate) const RESOLVE: Module = module!(
    "solve/resolve",
    "solve/flight",
    "solve/contact",
    "solve/sweep",
    "solve/motion",
    "solve/field",
    "solve/substep",
    "common/entry"
);
pub(crate) const CENSUS: Module = module!("solve/census", "solve/field", "solve/substep", "common/entry");
pub(crate) const BOUND: Module = module!("lists/bound");
pub(crate) const SCATTER: Module = module!("lists/scatter", "broad/pairs");
pub(crate) const LINK: Module = module!("lists/link", "common/entry");
pub(crate) const SCAN: Module = module!("broad/scan");
pub(crate) const CELLS: Module = module!("broad/cells", "broad/locate");
pub(crate) const GRID: Module = module!("broad/grid", "broad/locate", "broad/pairs");
pub(crate) const PROBE: Module = module!("probe");

/// Every module whose results must match the CPU's bits. A test checks that no file is missing from it.
#[cfg(test)]
pub(crate) const ALL: &[Module] = &[GATHER, RESOLVE, CENSUS, BOUND, SCATTER, LINK, SCAN, CELLS, GRID, PROBE];
