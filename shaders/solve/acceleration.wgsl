// Acceleration by gravity, by the fields and by a program's own force.

#import common/prelude
#import solve/field
#ifdef WGSL_FORCE
#import solve/wgsl_force
#endif

// A particle's acceleration over the next `dt`.
fn acceleration(disc: Disc, dt: f32) -> vec2f {
    #ifdef WGSL_FORCE
    return flush_tiny2(add2(field_acceleration(disc, dt), wgsl_acceleration(disc, dt)));
    #else
    return field_acceleration(disc, dt);
    #endif
}
