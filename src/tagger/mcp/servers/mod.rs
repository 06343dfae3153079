//! The MCP servers that we know, one file for each kind.
//!
//! A table lists the tools that change something, and the readers that the words of their names would misjudge.

mod browsers;
mod databases;
mod forges;
mod local;
mod payments;
mod teamwork;

use super::entry::Server;
use super::names::Name;

const KINDS: &[&[Server]] = &[
    forges::SERVERS,
    browsers::SERVERS,
    databases::SERVERS,
    payments::SERVERS,
    teamwork::SERVERS,
    local::SERVERS,
];

pub fn all() -> impl Iterator<Item = &'static Server> {
    KINDS.iter().copied().flatten()
}

/// An owner registers a server under any name, such as `github-mcp` or `claude_ai_Linear`.
pub fn named_by(server_name: &str) -> Vec<&'static Server> {
    // `GitHub` is one word, and `myLinear` is two.
    let unsplit = Name::new(&server_name.to_lowercase());
    let split = Name::new(server_name);
    all()
        .filter(|server| unsplit.has_any(server.words) || split.has_any(server.words))
        .collect()
}
