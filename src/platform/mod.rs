//! The outside world: the store, a project's files, git, HTTP and the operating system.
//!
//! It does input and output, and never decides a verdict.

pub mod copies;
pub mod http;
pub mod logging;
pub mod project;
pub mod store;
pub mod system;
