//! The simulation's shader modules, each a stage joined to the parts that it shares.

use super::context::Features;

/// Joins files of `shaders/`. The stage comes first, so that line numbers in its errors hold.
macro_rules! module {
    ($stage:literal $(, $part:literal)*) => {
        $crate::backend::gpu::shaders::Module {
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

    /// The same without the bodies of the functions that a scene never calls. A driver would drop those too, but only
    /// after spending as long on them as on all the rest.
    pub fn source_for(&self, features: &Features) -> String {
        let for_colliders =
            [module!("scenery/feature"), module!("scenery/patch"), module!("scenery/confine"), module!("scenery/zone")];
        let unused = for_colliders
            .into_iter()
            .filter(|_| !features.colliders)
            .chain((!features.machines).then_some(module!("body/state")));
        unused.fold(self.whole_source(), |source, part| source.replace(part.source, &hollowed(part.source)))
    }
}

/// Makes each function return zero at once. A function starts and ends at the margin, or is all on one line.
fn hollowed(source: &str) -> String {
    let mut inside = false;
    let hollow = |line: &str| match line.split_once(" {").filter(|_| line.starts_with("fn ")) {
        Some((head, rest)) => {
            inside = rest.is_empty();
            head.split_once("-> ")
                .map_or(format!("{head} {{}}\n"), |(_, result)| format!("{head} {{ return {result}(); }}\n"))
        }
        None if inside => {
            inside = line != "}";
            "\n".into()
        }
        None => format!("{line}\n"),
    };
    source.lines().map(hollow).collect()
}

/// A stage that binds the buffers of a substep, joined to all that such stages share.
macro_rules! pass {
    ($($part:literal),*) => {
        module!(
            $($part,)*
            "solve/sweep",
            "solve/motion",
            "solve/field",
            "solve/substep",
            "solve/surface",
            "scenery/feature",
            "scenery/tables",
            "body/state",
            "common/entry"
        )
    };
}

pub(crate) const GATHER: Module =
    pass!("solve/gather", "solve/meeting", "solve/contact", "scenery/patch", "scenery/confine");
pub(crate) const RESOLVE: Module = pass!("solve/resolve", "solve/flight", "solve/contact", "scenery/confine");
pub(crate) const REDUCE: Module = pass!("solve/census", "scenery/zone");
pub(crate) const WATCH: Module = pass!("watch/watch", "watch/sighting", "watch/rule", "watch/record", "scenery/zone");
pub(crate) const AFTERMATH: Module = module!("watch/aftermath", "scenery/tables");
pub(crate) const SPAWNS: Module =
    module!("scenery/turnover", "scenery/nearby", "scenery/tables", "solve/surface", "watch/record");
pub(crate) const FEATURES: Module =
    module!("lists/features", "scenery/stripes", "scenery/nearby", "scenery/tables", "body/state", "broad/pairs");

/// A stage that searches for the contacts of bodies.
macro_rules! body_pass {
    ($($part:literal),*) => {
        module!(
            $($part,)*
            "body/hull",
            "body/grip",
            "body/state",
            "solve/sweep",
            "solve/surface",
            "scenery/feature",
            "scenery/stripes",
            "scenery/nearby",
            "scenery/tables"
        )
    };
}

pub(crate) const BODY_SEARCH: Module = body_pass!("body/search", "body/contact", "body/strike", "solve/contact");
pub(crate) const BODY_WATCH: Module = body_pass!("body/watch", "watch/rule", "watch/record", "scenery/zone");
pub(crate) const BODY_MOVE: Module =
    module!("body/move", "body/grip", "body/state", "solve/motion", "solve/field", "solve/surface", "scenery/tables");
pub(crate) const BOUND: Module = module!("lists/bound");
pub(crate) const SCATTER: Module = module!("lists/scatter", "broad/pairs");
pub(crate) const LINK: Module = module!("lists/link", "common/entry");
pub(crate) const SCAN: Module = module!("broad/scan");
pub(crate) const CELLS: Module = module!("broad/cells", "broad/dense", "broad/locate");
pub(crate) const GRID: Module = module!(
    "broad/grid",
    "broad/dense",
    "broad/oversize",
    "broad/stencil",
    "broad/wide",
    "broad/locate",
    "broad/pairs"
);
pub(crate) const LINKED_BUILD: Module = module!("broad/linked_build", "broad/dense", "broad/locate");
pub(crate) const LINKED: Module = module!(
    "broad/linked",
    "broad/dense",
    "broad/oversize",
    "broad/stencil",
    "broad/wide",
    "broad/locate",
    "broad/pairs"
);
pub(crate) const TABLE_BUILD: Module = module!("broad/cells", "broad/table_build", "broad/table", "broad/locate");
pub(crate) const HASH: Module = module!(
    "broad/hash",
    "broad/hashed",
    "broad/table",
    "broad/oversize",
    "broad/stencil",
    "broad/wide",
    "broad/locate",
    "broad/pairs"
);
pub(crate) const LEVELS_BUILD: Module = module!("broad/levels_build", "broad/table", "broad/locate");
pub(crate) const LEVELS: Module = module!(
    "broad/levels",
    "broad/hashed",
    "broad/table",
    "broad/stencil",
    "broad/wide",
    "broad/locate",
    "broad/pairs"
);
pub(crate) const RADIX: Module = module!("broad/radix");
pub(crate) const REORDER: Module = module!("broad/reorder");
pub(crate) const SWEEP_BUILD: Module = module!("broad/sweep_build", "broad/interval", "broad/locate");
pub(crate) const SWEEP: Module = module!("broad/sweep", "broad/interval", "broad/wide", "broad/locate", "broad/pairs");
pub(crate) const BVH_KEYS: Module = module!("broad/bvh_keys");
pub(crate) const BVH_BUILD: Module = module!("broad/bvh_build", "broad/boxes", "broad/locate");
pub(crate) const BVH: Module = module!("broad/bvh", "broad/boxes", "broad/wide", "broad/locate", "broad/pairs");
pub(crate) const BRUTE: Module = module!("broad/brute", "broad/pairs");
/// What a strategy from outside the crate is joined to.
pub(crate) const GUEST: Module = module!("broad/guest", "broad/locate", "broad/pairs");
pub(crate) const PROBE: Module = module!("probe");
pub(crate) const STAMP: Module = module!("stamp");

/// Every module whose results must match the CPU's bits. A test checks that no file is missing from it.
#[cfg(test)]
pub(crate) const ALL: &[Module] = &[
    GATHER,
    RESOLVE,
    REDUCE,
    WATCH,
    AFTERMATH,
    SPAWNS,
    FEATURES,
    BODY_SEARCH,
    BODY_WATCH,
    BODY_MOVE,
    BOUND,
    SCATTER,
    LINK,
    SCAN,
    CELLS,
    GRID,
    LINKED_BUILD,
    LINKED,
    TABLE_BUILD,
    HASH,
    LEVELS_BUILD,
    LEVELS,
    RADIX,
    REORDER,
    SWEEP_BUILD,
    SWEEP,
    BVH_KEYS,
    BVH_BUILD,
    BVH,
    BRUTE,
    GUEST,
    PROBE,
    STAMP,
];
