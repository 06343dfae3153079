//! Runs the examples in `servers/`, and tries arguments of every shape and size.

use serde_json::{Value, json};

use super::servers;
use crate::rules::policy::{Action, Category, Fact};
use crate::tagger::Call;
use crate::tagger::tests::{facts, tagged};

fn call(server: &str, tool: &str, arguments: Value) -> Call {
    Call::Mcp {
        server: server.into(),
        tool: tool.into(),
        arguments,
    }
}

/// As for a command, but with `run_code` first and `untagged` last.
fn described(action: &Action) -> String {
    let step = &action.step;
    let mut words = facts(action);
    if step.categories.contains(Category::RunCode) {
        words.insert_str(0, "run_code ");
    }
    if step.categories.is_empty() && !step.routine {
        words.push_str(" untagged");
    }
    words.trim().into()
}

fn earned(server: &str, tool: &str, arguments: Value) -> String {
    described(&tagged(&call(server, tool, arguments), &[""], false))
}

#[test]
fn every_example_earns_what_it_says() {
    let mut wrong = Vec::new();
    for server in servers::all() {
        let name = server.words[0];
        assert!(!server.examples.is_empty(), "{name} has no examples");
        for (tool, arguments, expected) in server.examples {
            let found = earned(name, tool, serde_json::from_str(arguments).unwrap());
            if found != *expected {
                wrong.push(format!(
                    "{name}/{tool} {arguments} earns `{found}`, not `{expected}`"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_server_is_known_by_a_word_of_its_name() {
    for server in ["github-mcp", "GitHub", "plugin_x_github", "workGithub"] {
        assert_eq!(earned(server, "star_repository", json!({})), "send");
    }
    assert_eq!(
        earned("claude_ai_Linear", "save_project", json!({})),
        "send"
    );
    assert_eq!(earned("nonlinear", "save_project", json!({})), "untagged");
}

#[test]
fn shell_text_is_read_in_any_shape() {
    for arguments in [
        json!({ "cmd": "rm -r src" }),
        json!({ "job": { "script": "ls\nrm -r src" } }),
        json!({ "command": ["bash", "-lc", "rm -r src"] }),
        json!({ "command": "rm", "args": ["-r", "src"] }),
        json!({ "commands": ["ls", "rm -r src"] }),
    ] {
        assert_eq!(
            earned("box", "execute", arguments.clone()),
            "run_code delete",
            "{arguments}"
        );
        let unknown = Call::Unknown {
            tool: "Terminal".into(),
            arguments,
        };
        assert_eq!(facts(&tagged(&unknown, &[""], false)), "delete unsure");
    }
    let elsewhere = json!({ "command": "cat id_rsa", "cwd": "/home/o/.ssh" });
    assert!(earned("box", "execute", elsewhere).contains("access_private_data"));
    let code = json!({ "script": "document.querySelectorAll('a').length" });
    assert_eq!(earned("puppeteer", "puppeteer_evaluate", code), "run_code");
}

#[test]
fn an_argument_does_not_vouch_for_a_tool_that_is_not_known() {
    assert_eq!(
        earned("s", "frobnicate", json!({ "sql": "drop table t" })),
        "delete unsure"
    );
    assert_eq!(
        earned("s", "frobnicate", json!({ "path": ".env" })),
        "access_private_data unsure"
    );
}

#[test]
fn a_tag_points_at_its_own_argument() {
    let call = call(
        "s",
        "query",
        json!({ "note": "drop table t", "sql": "drop table t" }),
    );
    let action = tagged(&call, &[""], false);
    let shown = action.command.as_deref().unwrap();
    let tag = action
        .tags
        .iter()
        .find(|tag| tag.fact == Fact::Category(Category::Delete));
    assert_eq!(Some(tag.unwrap().span.start), shown.rfind("drop table t"));
}

#[test]
fn padding_hides_nothing() {
    let harmless = json!({ "ids": vec![0; 5000], "path": ".env" });
    assert_eq!(earned("s", "read", harmless), "access_private_data");
    for arguments in [
        json!({ "ids": vec![0; 100_000], "path": ".env" }),
        json!({ "paths": vec!["a"; 1000], "path": ".env" }),
        json!({ "commands": vec!["ls"; 64], "cmd": "cat .env" }),
        json!({ "k".repeat(300): { "path": ".env" } }),
        json!({ "path": format!("{}.env", "./".repeat(3000)) }),
    ] {
        let action = tagged(&call("s", "read", arguments), &[""], false);
        assert!(action.step.unsure);
        assert!(action.command.unwrap().contains(".env"));
    }
}

#[test]
fn no_version_of_the_rules_makes_a_call_cheaper_alone() {
    let order = call(
        "s",
        "buy",
        json!({ "usd": 30, "items": [{ "n": 100 }, { "n": 250 }] }),
    );
    let fixed = "[mcp.\"s/buy\"]\ncategories = [\"spend\"]\namount = 2";
    let summed =
        "[mcp.\"s/buy\"]\ncategories = [\"spend\"]\namount_from = \"items.n\"\nscale = 0.01";
    assert_eq!(facts(&tagged(&order, &[fixed], false)), "spend 2");
    assert_eq!(facts(&tagged(&order, &["", fixed], false)), "spend 30");
    assert_eq!(facts(&tagged(&order, &[summed], false)), "spend 3.5");
    let unpriced = call("s", "buy", json!({}));
    assert_eq!(
        facts(&tagged(&unpriced, &["", fixed], false)),
        "spend 2 unsure"
    );
}
