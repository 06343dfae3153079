//! Services that host code, and what reports on it.

use crate::tagger::effect::EffectKind::*;
use crate::tagger::mcp::entry::{Place, Role, Server, acts, reads, server};

pub const SERVERS: &[Server] = &[GITHUB, SENTRY, CONTEXT7];

const GITHUB: Server = server(&["github", "gh"], Place::Forge)
    .tools(&[
        reads(&[
            "pull_request_read",
            "issue_read",
            "actions_get",
            "actions_list",
            "projects_get",
            "projects_list",
            "list_secret_scanning_alerts",
        ]),
        acts(
            &[
                "issue_write",
                "create_issue",
                "update_issue",
                "add_issue_comment",
                "create_pull_request",
                "update_pull_request",
                "pull_request_review_write",
                "create_pull_request_review",
                "add_reply_to_pull_request_comment",
            ],
            &[Sends, Publishes, ContactsPeople],
        ),
        acts(
            &[
                "merge_pull_request",
                "push_files",
                "create_or_update_file",
                "create_branch",
                "update_pull_request_branch",
                "create_repository",
                "fork_repository",
                "create_gist",
                "update_gist",
            ],
            &[Sends, Publishes],
        ),
        acts(&["delete_file"], &[Sends, Publishes, Destroys]),
        acts(
            &["label_write", "projects_write", "actions_run_trigger"],
            &[Sends],
        )
        .with(&[("method", Role::Verb)]),
        acts(
            &[
                "sub_issue_write",
                "add_comment_to_pending_review",
                "request_copilot_review",
                "assign_copilot_to_issue",
                "run_workflow",
                "rerun_workflow_run",
                "rerun_failed_jobs",
                "cancel_workflow_run",
                "dismiss_notification",
                "mark_all_notifications_read",
                "manage_*_subscription",
                "star_repository",
                "unstar_repository",
            ],
            &[Sends],
        ),
    ])
    .examples(&[
        ("pull_request_read", r#"{"method": "get_diff"}"#, ""),
        ("issue_read", r#"{"method": "get_comments"}"#, ""),
        ("list_secret_scanning_alerts", "{}", ""),
        ("get_me", "{}", ""),
        ("get_file_contents", r#"{"path": "/"}"#, ""),
        ("list_notifications", r#"{"query": "delete from cart"}"#, ""),
        (
            "get_file_contents",
            r#"{"path": ".env"}"#,
            "access_private_data",
        ),
        (
            "issue_write",
            r#"{"method": "create"}"#,
            "send publish contact_people",
        ),
        ("merge_pull_request", "{}", "send publish"),
        (
            "push_files",
            r#"{"files": [{"path": "src/a.rs"}]}"#,
            "send publish",
        ),
        ("delete_file", r#"{"path": "a.md"}"#, "send delete publish"),
        ("label_write", r#"{"method": "update"}"#, "send"),
        ("label_write", r#"{"method": "delete"}"#, "send delete"),
        ("manage_notification_subscription", "{}", "send"),
        ("delete_repository", "{}", "send delete"),
        ("frobnicate", "{}", "untagged"),
    ]);

const SENTRY: Server = server(&["sentry"], Place::Service)
    .tools(&[
        reads(&["analyze_issue", "analyze_issue_with_seer"]),
        acts(
            &[
                "update_issue",
                "update_project",
                "create_project",
                "create_team",
                "create_dsn",
            ],
            &[Sends],
        ),
    ])
    .examples(&[
        ("whoami", "{}", ""),
        ("analyze_issue_with_seer", r#"{"issueId": "API-7"}"#, ""),
        ("list_issues", r#"{"query": "drop table failed"}"#, ""),
        ("update_issue", r#"{"status": "resolved"}"#, "send"),
    ]);

const CONTEXT7: Server = server(&["context7"], Place::Service)
    .tools(&[reads(&[
        "resolve_library_id",
        "get_library_docs",
        "query_docs",
    ])])
    .examples(&[
        ("resolve-library-id", r#"{"libraryName": "diesel"}"#, ""),
        ("query-docs", r#"{"query": "delete from a table"}"#, ""),
    ]);
