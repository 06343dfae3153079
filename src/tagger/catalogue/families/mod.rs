//! The programs that we know, one file for each family.

mod clouds;
mod containers;
mod databases;
mod files;
mod git;
mod interpreters;
mod network;
mod ours;
mod packages;
mod secrets;
mod services;
mod shell;
mod version_control;
mod wrappers;

// Each family takes these with `use super::*`, so that an entry reads as a sentence.
use super::entry::Behaviour::*;
use super::entry::Condition::*;
use super::entry::Pick::*;
use super::entry::{ANY, Program, always, program, when};

pub const ALL: &[&[Program]] = &[
    clouds::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    files::PROGRAMS,
    git::PROGRAMS,
    interpreters::PROGRAMS,
    network::PROGRAMS,
    ours::PROGRAMS,
    packages::PROGRAMS,
    secrets::PROGRAMS,
    services::PROGRAMS,
    shell::PROGRAMS,
    version_control::PROGRAMS,
    wrappers::PROGRAMS,
];
