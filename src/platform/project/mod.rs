//! Finds, reads and writes the owner's files. A file that cannot be read must never pass for one that is not there.

mod aap_files;
mod config;
mod disk;
mod file;
mod git;
mod home;
mod layers;
mod repository;
mod rules_file;

pub use aap_files::{map_traces, read_card};
pub use config::{Config, JudgeConfig, Unattended};
pub use disk::{RealDisk, resolve};
pub use file::{
    Fault, FileError, MAX_INPUT_BYTES, read_input, read_stdin_within, read_text, write_text,
};
pub use git::{Tree, changes_since, git, user_name};
pub use home::Home;
pub use layers::{LayerFile, Project};
pub use rules_file::RulesFile;

/// The owner's own date, which is what `reviewed` is written in.
pub fn today() -> chrono::NaiveDate {
    chrono::Local::now().date_naive()
}
