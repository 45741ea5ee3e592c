use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;

/// Logs go to standard error, filtered by `RUST_LOG`.
pub fn start() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,simulate=info"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    logs.with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal()).init();
}
