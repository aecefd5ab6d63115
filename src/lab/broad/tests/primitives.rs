//! The scan and the sorts, at lengths on either side of every block size.

use proptest::prelude::*;

use super::for_all;
use crate::backend::broad::cells::Cells;
use crate::backend::broad::radix::RadixSort;
use crate::backend::gpu::context::ComputeContext;
use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::recorder::{Clock, Recorder};
use crate::backend::gpu::scan::Scan;
use crate::backend::gpu::search::radix::GpuRadixSort;
use crate::layout::control::GROUP_SIZE;
use crate::layout::features::Features;
use crate::math::hash_u32;

fn awkward_length() -> impl Strategy<Value = u32> {
    let blocks = prop::sample::select(vec![1, 16, 128, 1024, 2048, 4096, 16_384, 18_432, 128 * 2048]);
    prop_oneof![3 => (blocks, 0..3u32).prop_map(|(block, past)| block + past - 1), 1 => 0..40_000u32]
}

/// Numbers with many ties or few, as the mask has few bits or many.
fn numbers() -> impl Strategy<Value = (u32, u32, u32)> {
    (awkward_length(), any::<u32>(), prop_oneof![Just(0), Just(0x0101_0101), Just(!0), any::<u32>()])
}

fn expand((length, seed, mask): (u32, u32, u32)) -> Vec<u32> {
    (0..length).map(|index| hash_u32(index ^ seed) & mask).collect()
}

/// A context that folds any dispatch of more than `max_groups` workgroups into two dimensions.
fn context(max_groups: u32) -> ComputeContext {
    let mut context = ComputeContext::new(Gpu::best().unwrap(), Features::default());
    context.max_groups = max_groups;
    context
}

fn submit(context: &ComputeContext, encode: impl FnOnce(&mut Recorder)) {
    let mut recorder = Recorder::new(context, Clock::Off);
    encode(&mut recorder);
    recorder.submit(&mut []).unwrap();
    context.forget_bind_groups();
}

#[test]
fn the_scan_sums_its_length_and_no_more() {
    let context = context(7);
    for_all(100, numbers(), |numbers| {
        let (length, mut values) = (numbers.0, expand(numbers));
        values.extend([7; 40]);
        let buffer = context.storage("values", size_of_val(&values[..]) as u64).unwrap();
        context.write(&buffer, &values);
        submit(&context, |recorder| Scan::new(&context, length).unwrap().run(recorder, &buffer, length));
        (1..length as usize).for_each(|at| values[at] = values[at].wrapping_add(values[at - 1]));
        assert!(context.read::<u32>(&buffer, values.len()).unwrap() == values);
    });
}

#[test]
fn a_dispatch_of_more_than_65535_workgroups_runs_each_thread_once() {
    let (context, length) = (context(65_535), 65_537 * GROUP_SIZE - 3);
    let source = format!(
        "#import common/prelude
        @group(1) @binding(0) var<storage, read_write> values: array<atomic<u32>>;
        @compute @workgroup_size(GROUP_SIZE) fn mark(thread: Thread) {{
            if thread_index(thread) < {length}u {{ atomicAdd(&values[thread_index(thread)], 1u); }}
        }}"
    );
    let source = crate::backend::gpu::shaders::source_of_text(&source, Features::default()).text;
    let [mark] = context.compile("mark", &source, ["mark"]).unwrap();
    let values = context.storage("values", 4 * u64::from(length)).unwrap();
    submit(&context, |recorder| {
        recorder.run(&mark, &[&values], length);
        Scan::new(&context, length).unwrap().run(recorder, &values, length);
    });
    assert!(context.read::<u32>(&values, length as usize).unwrap().into_iter().eq(1..=length));
}

#[test]
fn both_radix_sorts_are_stable() {
    let context = context(7);
    for_all(60, (numbers(), 1..=4u32), |(numbers, key_bytes)| {
        let items: Vec<_> = expand(numbers).into_iter().zip(0..).map(|(key, index)| [key, index]).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|[key, _]| key << (32 - 8 * key_bytes));

        let on_gpu = GpuRadixSort::new(&context, numbers.0, key_bytes).unwrap();
        context.write(on_gpu.input(), &items);
        submit(&context, |recorder| on_gpu.run(recorder));
        assert!(context.read::<[u32; 2]>(on_gpu.output(), items.len()).unwrap() == expected);

        let mut on_cpu = RadixSort::default();
        on_cpu.items = items;
        on_cpu.sort(key_bytes);
        assert!(on_cpu.items == expected);
    });
}

#[test]
fn the_counting_sort_is_stable_on_any_number_of_threads() {
    for_all(
        60,
        (numbers(), prop_oneof![1..9u32, 1..50_000u32], 1..6usize, any::<bool>()),
        |(numbers, key_count, threads, presorted)| {
            // One key past the last stands for none.
            let mut keys: Vec<_> = expand(numbers).into_iter().map(|number| number % (key_count + 1)).collect();
            if presorted {
                keys.sort_unstable();
            }
            let (mut cells, key_of) = (Cells::default(), |item: usize| Some(keys[item]).filter(|&key| key < key_count));
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| cells.sort_by_key(key_count, keys.len(), key_of));

            let mut expected: Vec<_> = (0..numbers.0).filter(|&item| key_of(item as usize).is_some()).collect();
            expected.sort_by_key(|&item| keys[item as usize]);
            let starts = (0..=key_count).map(|key| expected.partition_point(|&item| keys[item as usize] < key) as u32);
            assert!(cells.order == expected && starts.eq(cells.starts));
        },
    );
}
