//! How much memory the process could have. Running out is not an error that it can report: it aborts, or is killed.

use std::fs;
use std::path::Path;

/// Less than this is granted without asking the system, in bytes.
const TRIFLE: u64 = 16 << 20;

/// How many of `wanted` bytes there is room for, to within a thousandth of that. Other programs are not allowed for.
pub(crate) fn room_for(wanted: u64) -> u64 {
    if wanted <= TRIFLE {
        return wanted;
    }
    // A module never gives memory back, so it must not be tried for size.
    #[cfg(target_arch = "wasm32")]
    if let Some(host) = super::host::get() {
        return wanted.min(host.memory());
    }
    let (mut granted, mut refused) = (0_u64, installed(Path::new("/")).map_or(wanted, |most| most.min(wanted)));
    if can_reserve(refused) {
        return refused;
    }
    for _ in 0..10 {
        let middle = granted.midpoint(refused);
        *(if can_reserve(middle) { &mut granted } else { &mut refused }) = middle;
    }
    granted
}

/// Finds a limit on address space or on commit, such as `ulimit -v` or that of Windows. No page is touched.
fn can_reserve(bytes: u64) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| block.try_reserve_exact(bytes).is_ok());
    // An allocation that nothing uses may be compiled away.
    std::hint::black_box(block);
    is_granted
}

/// On Linux, the swap plus the memory of the machine, or of the tightest control group that the process is in.
/// Containers and batch systems set such limits, and a reservation succeeds beyond them.
fn installed(root: &Path) -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(root.join(path)).ok();
    let totals = read("proc/meminfo".as_ref())?;
    let total = |key| Some(totals.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024);
    let mut memory = total("MemTotal:")?;
    for line in read("proc/self/cgroup".as_ref()).unwrap_or_default().lines() {
        // Version 2 has one hierarchy, which names no controller.
        let (hierarchy, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        let limit = |group| read(&Path::new(hierarchy).join(group).join(file))?.trim().parse().ok();
        memory = Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).fold(memory, u64::min);
    }
    Some(memory + total("SwapTotal:").unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_control_group_sets_the_limit() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(installed(root.path()), None);
        for (name, text, expected) in [
            ("proc/meminfo", "MemTotal:   8 kB\nMemFree:   2 kB\nSwapTotal:   1 kB\n", 9216),
            ("proc/self/cgroup", "4:memory:/old\n3:cpu:/\n0::/batch/job\n", 9216),
            ("sys/fs/cgroup/batch/job/memory.max", "max\n", 9216),
            ("sys/fs/cgroup/batch/memory.max", "5000\n", 6024),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n", 4024),
        ] {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            assert_eq!(installed(root.path()), Some(expected), "{name}");
        }
    }
}
