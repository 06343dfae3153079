//! The programs that we know, one file for each family.

mod agents;
mod aws;
mod clouds;
mod clusters;
mod containers;
mod databases;
mod deploys;
mod everyday;
mod files;
mod forges;
mod frameworks;
mod git;
mod http;
mod infrastructure;
mod interpreters;
mod kubernetes;
mod launchers;
mod machine_learning;
mod messages;
mod network;
mod ours;
mod packages;
mod platforms;
mod remote_storage;
mod secrets;
mod services;
mod shell;
mod system;
mod tasks;
mod version_control;
mod windows;
mod wrappers;

// Each family takes these with `use super::*`, so that an entry reads as a sentence.
use super::entry::Behaviour::*;
use super::entry::Condition::*;
use super::entry::Pick::*;
use super::entry::{ANY, Program, Runner, always, program, when};

pub const ALL: &[&[Program]] = &[
    agents::PROGRAMS,
    aws::PROGRAMS,
    clouds::PROGRAMS,
    clusters::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    deploys::PROGRAMS,
    everyday::PROGRAMS,
    files::PROGRAMS,
    forges::PROGRAMS,
    frameworks::PROGRAMS,
    git::PROGRAMS,
    http::PROGRAMS,
    infrastructure::PROGRAMS,
    interpreters::PROGRAMS,
    kubernetes::PROGRAMS,
    machine_learning::PROGRAMS,
    messages::PROGRAMS,
    launchers::PROGRAMS,
    network::PROGRAMS,
    ours::PROGRAMS,
    packages::PROGRAMS,
    platforms::PROGRAMS,
    remote_storage::PROGRAMS,
    secrets::PROGRAMS,
    services::PROGRAMS,
    shell::PROGRAMS,
    system::PROGRAMS,
    tasks::PROGRAMS,
    version_control::PROGRAMS,
    windows::PROGRAMS,
    wrappers::PROGRAMS,
];
