//! The log that `ALIGNMENT_LOG=debug` turns on. It goes to standard error only, because a host reads a hook's standard
//! output as its answer.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

/// Does nothing unless the variable is set.
pub fn start() {
    let level = std::env::var("ALIGNMENT_LOG").unwrap_or_default();
    if level.is_empty() {
        return;
    }
    let Ok(level) = level.parse::<LevelFilter>() else {
        eprintln!("ALIGNMENT_LOG is ignored: set it to error, warn, info, debug or trace");
        return;
    };
    // Only our own events pass, since a library's may hold a request with its token.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let to_stderr = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false);
    let subscriber = tracing_subscriber::registry().with(to_stderr).with(ours);
    // It fails only if a log is already set up.
    let _ = tracing::subscriber::set_global_default(subscriber);
}
