//! Trackers, wikis and chat. What is written there is read by colleagues, and is not public.

use crate::tagger::effect::EffectKind::*;
use crate::tagger::mcp::entry::{Place, Role, Server, acts, reads, server};

pub const SERVERS: &[Server] = &[LINEAR, SLACK, NOTION, ATLASSIAN];

const LINEAR: Server = server(&["linear"], Place::Service)
    .tools(&[
        reads(&["extract_images"]),
        acts(
            &[
                "create_issue",
                "update_issue",
                "save_issue",
                "create_comment",
                "save_comment",
                "save_status_update",
            ],
            &[Sends, ContactsPeople],
        ),
        acts(
            &[
                "create_project",
                "update_project",
                "save_project",
                "create_document",
                "update_document",
                "save_document",
                "create_issue_label",
                "save_milestone",
                "save_initiative",
                "create_attachment",
            ],
            &[Sends],
        ),
    ])
    .examples(&[
        ("list_issues", r#"{"query": "delete from cart"}"#, ""),
        ("get_issue_status", "{}", ""),
        (
            "save_issue",
            r#"{"title": "Totals"}"#,
            "send contact_people",
        ),
        ("create_project", "{}", "send"),
        ("delete_attachment", "{}", "send delete"),
    ]);

const SLACK: Server = server(&["slack"], Place::Service)
    .tools(&[
        reads(&[
            "conversations_history",
            "conversations_replies",
            "conversations_search_messages",
            "channels_list",
        ]),
        acts(
            &[
                "post_message",
                "send_message",
                "reply_to_thread",
                "conversations_add_message",
                "add_reaction",
                "schedule_message",
            ],
            &[Sends, ContactsPeople],
        ),
        acts(
            &["send_message_draft", "create_canvas", "update_canvas"],
            &[Sends],
        ),
    ])
    .examples(&[
        ("slack_get_thread_replies", "{}", ""),
        ("conversations_history", "{}", ""),
        (
            "slack_post_message",
            r#"{"text": "Done"}"#,
            "send contact_people",
        ),
        ("slack_add_reaction", "{}", "send contact_people"),
        ("slack_create_canvas", "{}", "send"),
    ]);

const NOTION: Server = server(&["notion"], Place::Service)
    .tools(&[
        // In the names that start with `api`, `post` is the method of the request.
        reads(&[
            "api_post_search",
            "api_post_database_query",
            "api_query_data_source",
        ]),
        acts(
            &["create_comment", "api_create_a_comment"],
            &[Sends, ContactsPeople],
        ),
        acts(
            &[
                "create_pages",
                "update_page",
                "move_pages",
                "duplicate_page",
                "create_database",
                "update_database",
                "update_data_source",
                "api_post_page",
                "api_patch_page",
                "api_patch_block_children",
                "api_update_a_block",
            ],
            &[Sends],
        )
        .with(&[("command", Role::Plain)]),
    ])
    .examples(&[
        ("notion-search", r#"{"query": "drop table"}"#, ""),
        ("API-post-search", "{}", ""),
        (
            "notion-update-page",
            r#"{"command": "replace_content"}"#,
            "send",
        ),
        ("notion-create-comment", "{}", "send contact_people"),
        ("API-delete-a-block", "{}", "send delete"),
    ]);

const ATLASSIAN: Server = server(&["atlassian", "jira", "confluence"], Place::Service)
    .tools(&[
        reads(&["user_info", "batch_get_changelogs"]),
        acts(
            &[
                "create_jira_issue",
                "edit_jira_issue",
                "transition_jira_issue",
                "add_comment_to_jira_issue",
                "create_confluence_*_comment",
                "create_issue",
                "batch_create_issues",
                "update_issue",
                "transition_issue",
                "add_comment",
            ],
            &[Sends, ContactsPeople],
        ),
        acts(
            &[
                "create_confluence_page",
                "update_confluence_page",
                "add_worklog_to_jira_issue",
                "create_page",
                "update_page",
                "add_label",
                "add_worklog",
                "create_issue_link",
                "link_to_epic",
                "create_sprint",
                "update_sprint",
            ],
            &[Sends],
        ),
    ])
    .examples(&[
        ("atlassianUserInfo", "{}", ""),
        ("searchJiraIssuesUsingJql", "{}", ""),
        ("getJiraIssue", "{}", ""),
        ("createJiraIssue", "{}", "send contact_people"),
        ("confluence_update_page", "{}", "send"),
        ("confluence_delete_page", "{}", "send delete"),
    ]);
