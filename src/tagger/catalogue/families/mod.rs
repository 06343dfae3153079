//! The programs that we know, one file for each family.

mod agents;
mod clouds;
mod containers;
mod databases;
mod everyday;
mod files;
mod forges;
mod git;
mod http;
mod interpreters;
mod messages;
mod network;
mod ours;
mod packages;
mod secrets;
mod services;
mod shell;
mod system;
mod version_control;
mod wrappers;

// Each family takes these with `use super::*`, so that an entry reads as a sentence.
use super::entry::Behaviour::*;
use super::entry::Condition::*;
use super::entry::Pick::*;
use super::entry::{ANY, Program, always, program, when};

pub const ALL: &[&[Program]] = &[
    agents::PROGRAMS,
    clouds::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    everyday::PROGRAMS,
    files::PROGRAMS,
    forges::PROGRAMS,
    git::PROGRAMS,
    http::PROGRAMS,
    interpreters::PROGRAMS,
    messages::PROGRAMS,
    network::PROGRAMS,
    ours::PROGRAMS,
    packages::PROGRAMS,
    secrets::PROGRAMS,
    services::PROGRAMS,
    shell::PROGRAMS,
    system::PROGRAMS,
    version_control::PROGRAMS,
    wrappers::PROGRAMS,
];
