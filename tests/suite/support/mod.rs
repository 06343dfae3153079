//! What the tests and the benchmarks share.

mod server;
mod terminal;
mod world;

pub use server::{Mcp, Server};
pub use terminal::Terminal;
pub use world::{BINARY, HOOK_BINARY, Ran, Running, World, eventually, wait_until};
