//! The real binary, as owners, agents and hosts use it. Every test has a home and a project of its own.

// A helper that fails should fail its test, as the test itself does.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

mod support;

mod aap;
mod architecture;
mod asks;
mod bounds;
mod commands_apart;
mod connections;
mod console;
mod decision_points;
mod decisions;
mod docs;
mod drafts;
mod error_codes;
mod faults;
mod file_with_errors;
mod files;
mod grants;
mod history;
mod hook;
mod host_paths;
mod hosts;
mod house_rules;
mod in_force;
mod ledger;
mod limits;
mod logging;
mod losses;
mod masking;
mod more_hosts;
mod own_commands;
mod own_files;
mod pushes;
mod released;
mod rules;
mod schema;
mod scripts;
mod servers;
mod stakes;
mod tasks;
mod tools;
mod undo;
