//! Servers that work on this machine's files.

use crate::tagger::effect::EffectKind::*;
use crate::tagger::mcp::entry::{Place, Role, Server, acts, reads, server};
use crate::tagger::paths::Access;

pub const SERVERS: &[Server] = &[FILESYSTEM, GIT];

const FILESYSTEM: Server = server(&["filesystem", "fs"], Place::ThisMachine)
    .tools(&[
        // A listing shows names and no content.
        reads(&[
            "list_directory",
            "list_directory_with_sizes",
            "directory_tree",
            "search_files",
            "get_file_info",
        ])
        .with(&[("path", Role::Plain)]),
        acts(&["write_file"], &[]).with(&[("path", Role::File(Access::Put))]),
        acts(&["edit_file"], &[]).with(&[("path", Role::File(Access::Rewrite))]),
        acts(&["create_directory"], &[]),
        acts(&["move_file"], &[]).with(&[
            ("source", Role::File(Access::Move)),
            ("destination", Role::MoveDestination),
        ]),
    ])
    .examples(&[
        ("directory_tree", r#"{"path": "src"}"#, ""),
        (
            "read_multiple_files",
            r#"{"paths": ["a.md", ".env"]}"#,
            "access_private_data",
        ),
        ("write_file", r#"{"path": "src/a.rs"}"#, ""),
        (
            "write_file",
            r#"{"path": "/etc/hosts"}"#,
            "delete outside files",
        ),
        (
            "edit_file",
            r#"{"path": "ALIGNMENT.md"}"#,
            "change_settings",
        ),
        (
            "move_file",
            r#"{"source": "a.md", "destination": "b.md"}"#,
            "",
        ),
        (
            "move_file",
            r#"{"source": "ALIGNMENT.md", "destination": "b.md"}"#,
            "change_settings",
        ),
    ]);

const GIT: Server = server(&["git"], Place::ThisMachine)
    .tools(&[
        // `git_reset` and `git_checkout` are left out, because some servers of this name let them discard work.
        acts(&["add", "create_branch"], &[]).with(&[("repo_path", Role::File(Access::Read))]),
        // A commit runs the hooks of the repository.
        acts(&["commit"], &[RunsCode]).with(&[("repo_path", Role::File(Access::Read))]),
    ])
    .examples(&[
        ("git_status", r#"{"repo_path": "."}"#, ""),
        ("git_diff_staged", "{}", ""),
        ("git_add", r#"{"repo_path": ".", "files": ["a.rs"]}"#, ""),
        ("git_commit", r#"{"message": "Fix"}"#, "run_code"),
        ("git_push", "{}", "send publish"),
        ("git_reset", "{}", "delete"),
        ("git_checkout", "{}", "untagged"),
    ]);
