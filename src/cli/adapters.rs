//! `carom adapters`.

use std::process::ExitCode;

use serde_json::json;

use super::terminal;
use crate::Result;
use crate::backend::gpu::device;

#[derive(clap::Args)]
#[command(after_help = "WGPU_ADAPTER_NAME keeps the adapters whose name contains it. WGPU_BACKEND picks an API.")]
pub(super) struct Args {
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

/// An empty list is an answer too, so it is not a failure.
pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let adapters = device::adapters(&device::instance());
    if adapters.is_empty() {
        terminal::warn(device::no_adapter());
    }
    if args.json {
        terminal::print(json!({ "adapters": adapters.iter().map(to_json).collect::<Vec<_>>() }))?;
    } else {
        for adapter in &adapters {
            let (info, mebibytes) = (adapter.get_info(), adapter.limits().max_storage_buffer_binding_size >> 20);
            let (name, driver) = (device::describe(&info), device::driver(&info));
            terminal::print(format_args!("{name}\n  driver: {driver}\n  largest buffer: {mebibytes} MiB"))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn to_json(adapter: &wgpu::Adapter) -> serde_json::Value {
    let info = adapter.get_info();
    json!({
        "name": info.name,
        "api": info.backend.to_str(),
        "software": device::is_software(&info),
        "driver": device::driver(&info),
        "largest_buffer_bytes": adapter.limits().max_storage_buffer_binding_size,
    })
}
