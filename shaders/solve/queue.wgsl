// The queue of the slots that need more than the lean gather kernel does: a few in a hundred. The full gather kernel and
// resolve run over it, and not over all particles.
//
// Workgroups add to SHARDS queues in turn, which spreads both the atomic adds and the work. The queues are interleaved
// in `notes`, a workgroup's worth at a time, so that together they need one word for each slot.

#import common/prelude
#import layout/impacts
#import solve/substep

const QUEUE_ROW: u32 = SHARDS * GROUP_SIZE;

// Starts a substep's first dispatch. It empties the next substep's queues, which have counters of their own.
fn prepare_next_queues(thread: Thread) {
    let shard = thread_index(thread);
    if shard < SHARDS {
        let length = atomicExchange(&control.queues[shard][~tick.substep & 1u], 0u);
        atomicAdd(&control.queues[shard][QUEUED_BEFORE], length);
    }
}

fn enqueue(slot: u32) {
    let shard = slot / GROUP_SIZE % SHARDS;
    let rank = atomicAdd(&control.queues[shard][tick.substep & 1u], 1u);
    notes[QUEUE_WORD * params.count + rank / GROUP_SIZE * QUEUE_ROW + shard * GROUP_SIZE + rank % GROUP_SIZE] = slot;
}

// One thread's share of the queue: the positions from `at` up to `end`, `stride` apart.
struct Share {
    at: u32,
    end: u32,
    stride: u32,
}

// The dispatch must have at least SHARDS workgroups.
fn share_of_queue(thread: Thread) -> Share {
    let stride = thread.groups.x * thread.groups.y / SHARDS * QUEUE_ROW;
    let shard = group_index(thread) % SHARDS;
    let length = atomicLoad(&control.queues[shard][tick.substep & 1u]);
    let end = length / GROUP_SIZE * QUEUE_ROW + shard * GROUP_SIZE + length % GROUP_SIZE;
    return Share(thread_index(thread), select(0u, end, thread_index(thread) < stride), stride);
}

fn queued_at(position: u32) -> u32 { return notes[QUEUE_WORD * params.count + position]; }
