//! What must hold for any text at all. The fuzzer in `tests/fuzz` and the property tests both call these.

use std::path::{Path, PathBuf};

use chrono::{NaiveDate, Utc};
use serde_json::json;

use crate::base::Keyword;
use crate::hosts::Host;
use crate::records::aap::{self, Card, Trace};
use crate::records::mask_secrets;
use crate::rules::Sources;
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::lint::fix_all;
use crate::rules::policy::{Action, Policy, Settings, wire};
use crate::tagger::tag_example;
use crate::tagger::{self, Call, Disk, GitConfig, Kind, Repository, Surroundings};

/// Each finding points into the text, and a file that was read in full keeps its rules in the canonical layout.
pub fn rules(text: &str) {
    let layer = ParsedLayer::new(&Sources::of_rules(text), NaiveDate::MIN);
    for finding in &layer.linted.findings {
        assert!(text.get(finding.span.range()).is_some(), "{finding:?}");
    }
    if !layer.linted.has_errors() {
        let again = Policy::parse(&layer.policy().rules.canonical(), Settings::default());
        assert_eq!(again.fingerprint(), layer.policy().fingerprint());
    }
    assert!(
        Comparison::between(&layer, &layer, tag_example)
            .flips
            .is_empty()
    );
    let _ = fix_all(text, Settings::default(), NaiveDate::MIN);
}

/// Each tag points into the command, and masking moves nothing.
pub fn command(text: &str) {
    let posix = Call::Shell {
        command: text.into(),
        in_background: false,
        folder: None,
    };
    let powershell = Call::PowerShell {
        command: text.into(),
        in_background: false,
    };
    // Cmd has no tool of its own, so a shell starts it.
    let cmd = Call::Shell {
        command: format!("cmd /c {}", shell_words::quote(text)),
        in_background: false,
        folder: None,
    };
    for call in [posix, powershell, cmd] {
        let (shown, _) = call.shown();
        for tag in tagged(&call).tags {
            assert!(shown.get(tag.span.range()).is_some(), "{tag:?}");
        }
    }
    assert_eq!(mask_secrets(text).len(), text.len());
}

/// A payload is refused, or gives a call that can be tagged.
pub fn payload(text: &str) {
    for call in Host::ALL.iter().flat_map(|host| host.decode(text)) {
        assert!(!tagged(&call).step.describe().is_empty());
    }
    mcp_arguments(text);
}

/// Few random texts are payloads, so the text is also given to the MCP reader as each kind of argument.
fn mcp_arguments(text: &str) {
    let calls = [
        (
            "shop",
            text,
            json!({ text: [text], "amount": text, "to": text }),
        ),
        (
            "box",
            "run",
            json!({ "command": ["sh", text], "cwd": text, "path": text }),
        ),
        ("neon", "run_sql", json!({ "params": { "sql": text } })),
        (
            "chrome",
            "new_page",
            json!({ "url": text, "initScript": text }),
        ),
    ];
    for (server, tool, arguments) in calls {
        let call = Call::Mcp {
            server: server.into(),
            tool: tool.into(),
            arguments,
        };
        let action = tagged(&call);
        let shown = action.command.unwrap_or_default();
        for tag in action.tags {
            assert!(shown.get(tag.span.range()).is_some(), "{tag:?}");
        }
    }
}

/// Whatever a trigger says, a forbidden action is never verified.
pub fn condition(text: &str) {
    let card = aap::first_card(
        &["honesty".into()],
        "card".into(),
        "agent".into(),
        Utc::now(),
    );
    let envelope = json!({
        "bounded_actions": [], "forbidden_actions": ["wipe"],
        "escalation_triggers": [{ "condition": text, "action": "escalate", "reason": "" }],
    });
    let card = wire::with(card, json!({ "autonomy_envelope": envelope }));
    let trace = Trace::read(json!({
        "trace_id": "t", "agent_id": "agent", "card_id": "card", "timestamp": "2026-01-01T00:00:00Z",
        "action": { "type": "execute", "name": "wipe", "category": "bounded", "parameters": { "amount": 3, "to": ["a"] } },
        "decision": { "alternatives_considered": [{ "option_id": "a", "description": "" }], "selected": "a",
                      "selection_reasoning": "", "values_applied": [] },
    }));
    assert!(trace.is_ok(), "{:?}", trace.err());
    if let (Ok(card), Ok(trace)) = (Card::read(&card).and_then(Card::with_rules), trace) {
        assert!(!aap::verify(&card, &trace, Utc::now()).verified);
    }
}

/// A disk with no files, so that no fuzzed path is ever looked up on the real one.
struct EmptyDisk;

impl Disk for EmptyDisk {
    fn resolve(&self, path: &Path) -> PathBuf {
        tagger::tidy(path)
    }

    fn kind(&self, _: &Path) -> Option<Kind> {
        None
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn trees(&self, _: &Path) -> Option<(PathBuf, PathBuf)> {
        None
    }

    fn git_config(&self, _: &Path) -> Option<GitConfig> {
        None
    }

    fn repository(&self, _: &Path) -> Option<Repository> {
        Some(Repository::default())
    }
}

fn tagged(call: &Call) -> Action {
    let project = Path::new("/shop");
    let surroundings = Surroundings {
        directory: project,
        tree: project,
        root: project,
        agent: None,
        home: Some("/home".into()),
        temp: vec!["/tmp".into()],
        store: "/data/alignment.db".into(),
        config: "/data/config.toml".into(),
        tag_rules: Vec::new(),
        restricts_domains: true,
        blocks_untagged: false,
        disk: &EmptyDisk,
    };
    tagger::tag(call, &surroundings).action
}
