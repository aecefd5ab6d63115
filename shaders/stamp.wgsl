// Ends each compute pass of a frame, by adding the frame's stamp to the control block. The host knows what the sum
// must be, so it can tell when the device dropped a pass, the frame's constants or the copy that came back.

#import common/prelude

@compute @workgroup_size(1)
fn stamp() {
    atomicAdd(&control.stamps, plan.stamp);
}
