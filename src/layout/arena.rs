//! The arena: one GPU buffer of words that holds every table of a scene, so that a new table needs no new binding.
//!
//! It starts with a header that gives each section's first word and its number of items. For a section `NAME`, shaders
//! get `name_count()`, `name_word(index)` and `name_at(index)` from `layout/arena`, and `set_name(index, value)` from
//! `layout/arena_writes`.

use std::marker::PhantomData;

use glam::{UVec2, Vec2};

use super::bodies::{
    BodyBound, BodyConstants, BodyContact, BodyState, ContactList, ConvexPart, DragTarget, HullVertex,
};
use super::colliders::{Collider, GridHeader, KinematicPose, Primitive, Segment, ServoDrive, ServoState};
use super::events::{PackedRule, SpawnOrder};
use super::joints::{JoinedPair, JointConstants, JointMotor, JointState};
use super::kinds::{Compliance, Swimmer, Wetness};
use super::links::{LinkState, PackedAnchor, PackedBlob, PackedLaw, PackedLink, Pull};
use super::particle::Disc;
use super::stats::AccumulatorLayout;
use super::wgsl::{Type, constant, snake_case};
use crate::common::sort::inserted;

/// An array of `T` in the arena.
#[derive(Clone, Copy)]
pub(crate) struct Section<T> {
    /// The index of the header word that holds its start. The next holds its count.
    pub header_word: usize,
    items: PhantomData<T>,
}

/// The WGSL for one section.
struct Accessors {
    header: String,
    reads: [String; 2],
    writes: [String; 2],
}

impl Accessors {
    fn of(upper: &str, header_word: usize, items: Type) -> Self {
        let (name, item, snake) = (upper.to_lowercase(), &items.name, snake_case(&items.name));
        // The first section follows the header, which saves its readers a load.
        let start = if header_word == 0 { format!("{HEADER_WORDS}u") } else { format!("arena[{upper}_SECTION]") };
        let reads = format!(
            "fn {name}_count() -> u32 {{ return arena[{upper}_SECTION + 1u]; }}
             fn {name}_word(index: u32) -> u32 {{ return {start} + {}u * index; }}
             fn {name}_at(index: u32) -> {item} {{ return load_{snake}({name}_word(index)); }}\n",
            items.words
        );
        let write =
            format!("fn set_{name}(index: u32, value: {item}) {{ store_{snake}({name}_word(index), value); }}\n");
        Self {
            header: constant(&format!("{upper}_SECTION"), header_word),
            reads: [items.loader("arena"), reads],
            writes: [items.storer("arena"), write],
        }
    }
}

macro_rules! sections {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Order { $($name,)* END }

        pub(crate) const HEADER_WORDS: usize = 2 * Order::END as usize;
        $($(#[$doc])* pub(crate) const $name: Section<$type> =
            Section { header_word: 2 * Order::$name as usize, items: PhantomData };)*

        fn accessors() -> Vec<Accessors> {
            vec![$(Accessors::of(stringify!($name), $name.header_word, Type::of::<$type>())),*]
        }
    };
}

sections! {
    /// The edges, vertices and sensor boxes of every collider.
    PRIMITIVE: Primitive,
    COLLIDER: Collider,
    /// Each collider's kind, which rules may change.
    COLLIDER_KIND: u32,
    /// The grid over the static primitives, and then one over each moving collider's.
    GRID: GridHeader,
    /// The collider of each machine.
    MACHINE: u32,
    SERVO_STATE: ServoState,
    /// One for each kind, or none at all.
    COMPLIANCE: Compliance,
    SWIMMER: Swimmer,
    WETNESS: Wetness,
    /// For each vertical, then horizontal, stripe of the world: a bit set of the moving colliders near it.
    STRIPE: u32,
    /// Where each band of a sensor starts in `SEGMENT`.
    BAND_START: u32,
    SEGMENT: Segment,
    RULE: PackedRule,
    /// What each side of each rule does to each kind.
    RULE_EFFECT: u32,
    /// How many particles each emitter has made.
    EMITTED: u32,
    /// One item: the id of the next particle to be spawned.
    NEXT_ID: u32,
    /// One item.
    ACCUMULATOR_LAYOUT: AccumulatorLayout,
    BODY_CONSTANTS: BodyConstants,
    BODY_STATE: BodyState,
    BODY_BOUND: BodyBound,
    JOINT_CONSTANTS: JointConstants,
    JOINT_STATE: JointState,
    JOINED_PAIR: JoinedPair,
    /// The convex parts of every body, and their vertices.
    PART: ConvexPart,
    HULL_VERTEX: HullVertex,
    /// Where each body's list lies in the next two sections.
    CONTACT_LIST: ContactList,
    /// The bodies' contacts as the substep began, and as it leaves them.
    OLD_CONTACT: BodyContact,
    NEW_CONTACT: BodyContact,
    /// The [columns](crate::layout::columns) that the scene uses, end to end, and a copy for reordering them.
    COLUMN: u32,
    SPARE_COLUMN: u32,
    /// Where each of `COLUMNS` starts in `COLUMN`, or `NONE`.
    COLUMN_START: u32,
    /// With a column that needs one, a hash table from ids to slots.
    SLOT_MAP: u32,
    LINK: PackedLink,
    LINK_LAW: PackedLaw,
    ANCHOR: PackedAnchor,
    BLOB: PackedBlob,
    LINK_STATE: LinkState,
    /// For each end of each link: its particle's slot and the index of its pull, or `NONE` for both.
    LINK_SLOT: u32,
    LINK_PULL: u32,
    /// The index of the pull on each bead of each blob.
    BEAD_PULL: u32,
    /// The pulls, in order of their particles' ids; and for each, the index of its end, or `NONE` for a blob's.
    PULL: Pull,
    PULL_END: u32,
    /// The id of each linked particle, rising, and its first pull. A last item has the end of all the pulls.
    LINKED: UVec2,
    /// The half-open range of each slot's pulls.
    SLOT_PULLS: UVec2,

    // The rest are written again for each frame.

    /// The samples of every grid field. They are uploaded only when they change.
    FIELD_SAMPLE: Vec2,
    /// Every machine's pose at each substep.
    POSE: KinematicPose,
    SERVO_DRIVE: ServoDrive,
    /// One for each body, or none at all.
    DRAG_TARGET: DragTarget,
    /// One for each joint, or none at all.
    JOINT_MOTOR: JointMotor,
    /// For each kind, the lowest id whose lifetime is not over.
    EXPIRY: u32,
    /// The starts and ends of more ranges of ids that expire, in rising order.
    EXPIRED_RANGE: u32,
    /// One for each emitter.
    SPAWN_ORDER: SpawnOrder,
    /// The particles that may be spawned, the circle that each needs free, and one grid over those circles.
    PROPOSAL: Disc,
    PROPOSAL_ROOM: Primitive,
    PROPOSAL_GRID: GridHeader,
}

/// Joins the WGSL that `pick` takes from each section, without duplicates such as a type's loader.
fn joined<const N: usize>(pick: fn(Accessors) -> [String; N]) -> String {
    let texts: std::collections::BTreeSet<_> = inserted(accessors().into_iter().flat_map(pick));
    texts.into_iter().collect()
}

pub(super) fn header_wgsl() -> String {
    joined(|it| [it.header])
}

pub(super) fn reads_wgsl() -> String {
    joined(|it| it.reads)
}

pub(super) fn writes_wgsl() -> String {
    joined(|it| it.writes)
}
