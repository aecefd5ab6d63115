//! Criterion benchmarks of every broad phase, over the code that `carom bench` times.
//!
//! They are named `backend/layout/strategy/count`: `cargo bench --bench broad -- cpu/dense-gas` runs some of them.

use carom::bench::Trial;
use carom::{Backend, BroadPhase, Options, Scene, Simulation};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const LAYOUTS: [&str; 5] = ["dense-gas", "settled-pile", "blobs", "ratio-100", "strip"];

/// The name that a back end's figures go by, so that a software adapter's never pass for a GPU's.
fn label(backend: Backend) -> carom::Result<&'static str> {
    let simulation = Simulation::new(&Scene::from_toml("world.size = [1, 1]")?, Options::default().backend(backend))?;
    Ok(match backend {
        Backend::Cpu => "cpu",
        _ if simulation.adapter().contains("software adapter") => "software-adapter",
        _ => "gpu",
    })
}

fn main() -> carom::Result<()> {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let label = label(backend)?;
        for layout in LAYOUTS {
            let mut group = criterion.benchmark_group(format!("{label}/{layout}"));
            group.sampling_mode(SamplingMode::Flat);
            for &strategy in BroadPhase::ALL {
                let count = if strategy == BroadPhase::Brute { 10_000 } else { 100_000 };
                // Made on first use, so that a filter saves the cost of the rest.
                let mut trial = None;
                group.throughput(Throughput::Elements(count.into()));
                group.bench_function(BenchmarkId::new(strategy.name(), count), |bencher| {
                    let trial = trial.get_or_insert_with(|| Trial::new(layout, count, strategy, backend).unwrap());
                    bencher.iter_custom(|runs| (0..runs).map(|_| trial.run().unwrap()).sum());
                });
            }
        }
    }
    criterion.final_summary();
    Ok(())
}
