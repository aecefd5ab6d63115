// Appends event records to `notes`, after every slot's choice and candidate. The host reads them back to build events.

#import common/prelude
#import layout/events
#import layout/impacts
#import layout/notes

// `impact` is the time (a fraction of the substep), approach speed and normal impulse. There is always room: the host
// reserves a whole substep's records beyond the count at which later substeps stall.
fn record(flags: u32, id: u32, other: u32, point: vec2f, normal: vec2f, impact: vec3f) {
    let index = atomicAdd(&control.records, 1u);
    let value = EventRecord(flags, tick.substep, id, other, point, normal, impact.x, impact.y, impact.z);
    store_event_record(NOTE_WORDS * params.count + EVENT_RECORD_WORDS * index, value);
}

fn record_leaving(flags: u32, id: u32, disc: Disc) {
    if params.event_layers != 0u {
        record(flags, id, 0u, scale(to_vec2f(disc.position), params.step), vec2f(0.0), vec3f(0.0));
    }
}
