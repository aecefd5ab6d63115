//! Tries an adapter's arithmetic against the CPU's. Twin of `shaders/probe.wgsl`.

use serde::Serialize;

use crate::Result;
use crate::backend::gpu::context::ComputeContext;
use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::recorder::{Clock, Recorder};
use crate::layout::features::Features;
use crate::math::{TINY, flush_tiny, hash_u32, inverse_sqrt, reciprocal};

const OPERATIONS: [&str; 17] = [
    "a + b",
    "a · b",
    "a · b − c, not fused",
    "(a + c) − c, not reordered",
    "integer to float",
    "float to integer",
    "inverse root",
    "reciprocal",
    "snapping to zero",
    "the sign of zero",
    "(a · b) · 1 − c, not fused",
    "(a · b + 0) − c, not fused",
    "c − 1 · (b · a − 0), not fused",
    "(a + c) · 1 − c, not reordered",
    "a · constant + constant, not fused",
    "(a · constant) · constant, not merged",
    "(a + constant) − constant, not cancelled",
];
const SAMPLES: u32 = 1 << 16;

type Results = [f32; OPERATIONS.len()];

/// An operation that the adapter does differently.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ProbeFault {
    pub operation: &'static str,
    /// The share of samples that differ.
    pub share: f64,
    /// The first of them.
    pub example: String,
}

fn expected([a, b, c, d]: [f32; 4]) -> Results {
    let whole = (d.to_bits() as i32).wrapping_mul(40503);
    let floored = (a / 256.0).floor() as i32;
    let (root, inverse) = (inverse_sqrt(a.abs()), reciprocal(a.abs()));
    [
        a + b,
        a * b,
        a * b - c,
        (a + c) - c,
        whole as f32,
        floored as f32,
        root,
        inverse,
        flush_tiny(a * TINY),
        0.0,
        a * b - c,
        a * b - c,
        c - b * a,
        (a + c) - c,
        a * 0.999 + 1.5,
        a * 3.0 * 0.4143,
        (a + 1.5) - 1.5,
    ]
}

/// Either sign, from 2⁻³² to 2³². Every other sample is built to cancel, or to fall on a tie in rounding.
fn operands(sample: u32) -> [f32; 4] {
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| {
        let bits = hash_u32(4 * sample + index + 1);
        f32::from_bits((bits & 0x807f_ffff) | ((95 + (hash_u32(bits) & 63)) << 23))
    });
    match sample % 4 {
        0 => [a, b, a * b, d],
        1 => [a, f32::from_bits(a.to_bits() & 0x7f80_0000) / 16_777_216.0, c, d],
        _ => [a, b, c, d],
    }
}

pub(crate) fn run(gpu: &Gpu) -> Result<Vec<ProbeFault>> {
    let context = ComputeContext::new(gpu.clone(), Features::default());
    let [kernel] = context.kernels("probe", ["probe"])?;
    let samples: Vec<_> = (0..SAMPLES).map(operands).collect();
    let inputs = context.storage("operands", size_of_val(&samples[..]) as u64)?;
    let outputs = context.storage("results", u64::from(SAMPLES) * size_of::<Results>() as u64)?;
    context.write(&inputs, &samples);
    let mut recorder = Recorder::new(&context, Clock::Off);
    recorder.run(&kernel, &[&inputs, &outputs], SAMPLES);
    recorder.submit(&mut [])?;
    let results: Vec<Results> = context.read(&outputs, samples.len())?;

    let check = |(index, operation)| {
        let outcomes = samples.iter().zip(&results).map(|(sample, got)| (sample, expected(*sample)[index], got[index]));
        let mut wrong = outcomes.filter(|(_, wanted, got): &(_, f32, f32)| wanted.to_bits() != got.to_bits());
        let ([a, b, c, _], wanted, got) = wrong.next()?;
        let example = format!("a = {a:e}, b = {b:e}, c = {c:e} gave {got:e}, not {wanted:e}");
        Some(ProbeFault { operation, share: (1 + wrong.count()) as f64 / f64::from(SAMPLES), example })
    };
    Ok(OPERATIONS.into_iter().enumerate().filter_map(check).collect())
}
