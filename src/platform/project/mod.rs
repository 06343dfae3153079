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
mod work_tree;

pub use aap_files::{map_traces, map_traces_in_batches, read_card};
pub use config::{Config, JudgeConfig, Unattended, UndoConfig};
pub use disk::{RealDisk, resolve};
pub use file::{
    Fault, FileError, MAX_INPUT_BYTES, read_input, read_stdin_within, read_tail, read_text,
    write_text,
};
pub use git::{GitError, Revision, Tree, git, git_without_hooks, user_name};
pub use home::Home;
pub use layers::{LayerFile, Project};
pub use rules_file::RulesFile;
pub use work_tree::{LineCounts, MAX_COMMITS, WorkTree};

/// The owner's own date, which is what `reviewed` is written in.
pub fn today() -> chrono::NaiveDate {
    chrono::Local::now().date_naive()
}
