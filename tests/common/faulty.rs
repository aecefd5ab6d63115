//! A GPU that misbehaves on demand. `faulty_vulkan.c` lists its faults.

use std::process::Command;

pub struct FaultyGpu(tempfile::TempDir);

impl FaultyGpu {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut compile = Command::new("cc");
        // If it were unloaded with a lost device, the real loader would then answer to its name.
        compile
            .args(["-shared", "-fPIC", "-Wl,-z,nodelete", "-Wall", "-Werror", "-o"])
            .arg(folder.path().join("libvulkan.so.1"));
        compile.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/faulty_vulkan.c"));
        assert!(compile.status().unwrap().success(), "these tests need libvulkan-dev");
        Self(folder)
    }

    /// Makes it the only GPU that a command sees.
    pub fn host<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs(["LD_LIBRARY_PATH", "FAULTS", "CAROM_CACHE"].map(|name| (name, self.0.path())));
        command.env("WGPU_BACKEND", "vulkan").env_remove("WGPU_ADAPTER_NAME")
    }

    pub fn begin(&self, fault: &str) {
        std::fs::write(self.0.path().join(fault), "").unwrap();
    }

    pub fn is_on(&self, fault: &str) -> bool {
        self.0.path().join(fault).exists()
    }
}
