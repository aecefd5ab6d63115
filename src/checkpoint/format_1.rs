//! Reads format 1. It has no rest overlaps, as stiffness then followed the substep, and it gives each body a list of a
//! fixed length.

use ciborium::Value;

use super::{Fault, Snapshot, require};
use crate::layout::bodies::BodyContact;
use crate::layout::lists::Entry;
use crate::layout::stats::Counter;

/// The counters that it has. `Compression` and the two after it are new.
const COUNTERS: usize = Counter::Compression as usize;

fn field<'a>(mut value: &'a mut Value, path: &[&str]) -> Option<&'a mut Value> {
    for &key in path {
        value = &mut value.as_map_mut()?.iter_mut().find(|(name, _)| name.as_text() == Some(key))?.1;
    }
    Some(value)
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.map(|(key, value)| (key.into(), value)).into())
}

/// Rewrites a header as format 2 has it, but with all the bodies' contacts in one list. None if a field is missing.
pub(super) fn upgrade_header(header: &mut Value) -> Option<()> {
    let run = field(header, &["snapshot", "run"])?;
    let contacts = field(run, &["grips"]).map_or(Value::Array(Vec::new()), |contacts| contacts.clone());
    run.as_map_mut()?.push(("body_contacts".into(), Value::Array(vec![contacts])));

    let planner = field(run, &["steering"])?;
    let (substeps, chooser) = (field(planner, &["substeps"])?.clone(), field(planner, &["chooser"])?.clone());
    let stiffening = field(planner, &["chooser", "stiffening"])?.clone();
    let springs = map([
        ("chooser", chooser),
        ("stiffening", stiffening),
        ("window", 0.into()),
        ("steered_speed", 0.0.into()),
        ("keeps_overlap", false.into()),
    ]);
    let steps = map([("substeps", substeps.clone()), ("stiffness", substeps.clone())]);
    planner.as_map_mut()?.extend([("steps".into(), steps), ("springs".into(), springs)]);

    // These two are estimates, until an edit works them out.
    let survey = field(planner, &["survey"])?;
    let mass_ratio = field(survey, &["mass_ratio"])?.clone();
    let body_load = field(survey, &["body_load"]).map_or(0.0.into(), |load| load.clone());
    survey.as_map_mut()?.extend([("mass_range".into(), mass_ratio), ("max_body_load".into(), body_load)]);

    for report in field(run, &["reports"])?.as_array_mut()? {
        let result = field(report, &["outcome"])?;
        result.as_map_mut()?.push(("stiffness".into(), substeps.clone()));
        let words = field(result, &["tally"])?.as_array_mut().filter(|words| words.len() >= COUNTERS)?;
        let compression = words[Counter::Strain as usize].clone();
        words.splice(COUNTERS..COUNTERS, [compression, 0.into(), 0.into()]);
    }
    Some(())
}

pub(super) fn entry([neighbour, spring, slip, roll, active]: [u32; 5]) -> Entry {
    bytemuck::cast([neighbour, spring, 0, slip, roll, active])
}

/// Gives each body its own contacts, after [`upgrade_header`].
pub(super) fn split_body_contacts(snapshot: &mut Snapshot) -> Result<(), Fault> {
    let padded = snapshot.run.body_contacts.concat();
    // The lists' lengths follow from the bodies' shapes, which must be checked first.
    snapshot.run.body_contacts = vec![Vec::new(); snapshot.run.totals.bodies.len()].into();
    if !snapshot.run.body_contacts.is_empty() {
        snapshot.check()?;
        let tables = snapshot.run.clone().prepare().map_err(|error| error.to_string())?.tables;
        let lengths = tables.bodies.constants.iter().map(|constants| constants.usual_contacts());
        require(lengths.clone().sum::<usize>() == padded.len(), "its bodies' contacts are wrong")?;
        let mut rest = padded.into_iter();
        let list = |length| rest.by_ref().take(length).filter(|contact| *contact != BodyContact::default()).collect();
        snapshot.run.body_contacts = lengths.map(list).collect();
    }
    Ok(())
}
