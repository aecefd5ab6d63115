//! Sorts kinds into collision classes, so that the broad phase lists no crowd of particles that pass through each
//! other.

use std::collections::BTreeMap;

use glam::UVec4;

use crate::common::sort::SortRarely;
use crate::layout::params::{CLASS_BITS, CLASS_VECTORS, Params, SOLITARY, Surface};
use crate::layout::particle::Disc;
use crate::world::World;

/// Whether the classes still hold once a particle of this kind is added.
pub(crate) fn admits(params: &Params, surfaces: &[Surface], kind: usize) -> bool {
    let is_hit = |other: usize| params.class_of(other) == SOLITARY && surfaces[other].collides_with(&surfaces[kind]);
    params.classes == Params::default().classes || !(0..surfaces.len()).any(is_hit)
}

/// The value of [`Params::classes`]. It holds until a particle is added, as no rule changes layers.
pub(crate) fn of(world: &World, surfaces: &[Surface], discs: &[Disc]) -> [UVec4; CLASS_VECTORS] {
    let mut packed = [UVec4::ZERO; CLASS_VECTORS];
    if surfaces.iter().all(|surface| surface.collides_with(surface)) {
        return packed;
    }
    // By their layers, how many particles there are. An emitter can make any number.
    let mut counts = BTreeMap::<u32, usize>::new();
    discs
        .iter()
        .filter(|disc| !disc.is_gone())
        .for_each(|disc| *counts.entry(surfaces[disc.kind()].layers).or_default() += 1);
    counts.extend(world.emitters.iter().map(|emitter| (Surface::of(None, emitter.traits.filter).layers, usize::MAX)));
    let mut present: Vec<u32> = counts.keys().copied().collect();
    present.sort_rarely_by_key(|layers| std::cmp::Reverse(counts[layers]));

    let surface = |layers: u32| Surface { layers, ..Surface::default() };
    let passes_all =
        |layers: u32, others: &[u32]| !others.iter().any(|&other| surface(layers).collides_with(&surface(other)));
    // There are few classes, so the commonest particles choose first.
    let mut members = vec![Vec::new(); CLASS_BITS.count_ones() as usize];
    let mut class_of = BTreeMap::new();
    for &layers in present.iter().filter(|&&layers| passes_all(layers, &[layers])) {
        if passes_all(layers, &present) {
            class_of.insert(layers, SOLITARY);
        } else if let Some(class) = members.iter().position(|members| passes_all(layers, members)) {
            members[class].push(layers);
            class_of.insert(layers, 1 << class);
        }
    }
    for (kind, surface) in surfaces.iter().enumerate() {
        packed[kind / 32][kind / 8 % 4] |= class_of.get(&surface.layers).unwrap_or(&0) << (4 * (kind % 8));
    }
    packed
}
