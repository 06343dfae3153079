//! What each host hears from the hook.

use serde_json::{Value, json};

use crate::support::{Ran, Running, World};

const HOSTS: [&str; 3] = ["claude", "codex", "gemini"];

fn hook(world: &World, command: &str) -> Ran {
    world.feed("hook claude", world.shell_call("claude", command))
}

fn codex_decision(world: &World, command: &str) -> String {
    world
        .feed("hook codex", world.shell_call("codex", command))
        .decision()
}

fn try_to_push(world: &World, host: &str) -> Ran {
    world.feed(&format!("hook {host}"), world.shell_call(host, "git push"))
}

/// Returns the hook's answer, which must name the rule that forbids the edit.
fn try_to_edit_rules(world: &World, host: &str) -> Value {
    let call = world.shell_call(host, "echo x >> ALIGNMENT.md");
    world
        .feed(&format!("hook {host}"), call)
        .says("rules.toml line 3")
        .json()
}

/// Starts a hook that waits for the owner's answer to `npm publish`.
fn start_publishing(world: &World, host: &str, flags: &str) -> Running {
    let mut command = world.command(&format!("hook {host} --unattended wait {flags}"));
    Running::new(&mut command, world.shell_call(host, "npm publish"))
}

/// The step that the hook recorded for a call.
fn step(world: &World, tool: &str, input: Value) -> Value {
    world
        .feed("hook claude", world.payload("claude", tool, input))
        .exits(0);
    world.log()[0]["steps"][0]["step"].take()
}

#[test]
fn everyday_commands_pass_without_a_word() {
    let world = World::of("coding");
    let commands = [
        "cd api && git diff --stat",
        "git grep -l todo | sort -u | head",
        "find src -name '*.rs' | xargs grep -c fn",
        "cargo build > target/build.log 2>&1",
        "test -d notes 2>/dev/null || mkdir notes",
        "git commit -F - <<'END'\nreset the counter and clean up\nEND",
        "cat > howto.md <<'END'\nNever run git clean -fd, and never DROP TABLE users.\nEND",
    ];
    for command in commands {
        assert_eq!(hook(&world, command).decision(), "", "{command}");
    }
    assert_eq!(world.log().len(), commands.len());
}

#[test]
fn no_spelling_hides_an_effect() {
    let world = World::of("coding");
    world.write(
        ".alignment/tags.toml",
        "[paths]\n'conf/signing' = { categories = 'access_private_data' }\n\
        [domains]\n'paid.example' = { categories = 'spend', amount = 2 }",
    );
    world
        .shell(
            "mkdir conf keys; touch keys/a; ln -s ../keys/a conf/signing; alignment accept --yes",
        )
        .exits(0);
    let effects = [
        ("git -C web reset --hard", "delete"),
        ("DEBUG=1 git push", "publish"),
        ("echo 1 > /etc/motd", "outside files"),
        ("cat keys/a", "access_private_data"),
        ("bash <<'END'\ngit clean -fd\nEND", "delete"),
        ("curl -d @order.json https://api.paid.example/run", "spend"),
        (
            "git push -u origin fix && gh pr comment 3 --body done",
            "contact_people",
        ),
        ("bash", "unsure"),
    ];
    for (command, effect) in effects {
        let ran = hook(&world, command);
        assert_eq!(ran.decision(), "ask", "{command}");
        ran.says(effect);
    }
}

#[test]
fn each_host_gets_the_same_verdict_in_its_own_words() {
    let world = World::of("coding");
    for host in ["claude", "codex"] {
        let answer = try_to_edit_rules(&world, host)["hookSpecificOutput"].take();
        assert_eq!(
            [&answer["hookEventName"], &answer["permissionDecision"]],
            ["PreToolUse", "deny"]
        );
    }
    assert_eq!(try_to_edit_rules(&world, "gemini")["decision"], "deny");
}

#[test]
fn a_yes_lets_a_waiting_call_run_and_a_no_or_silence_does_not() {
    for (host, on_yes) in HOSTS.into_iter().zip(["allow", "", ""]) {
        let world = World::of("coding");
        let call = start_publishing(&world, host, "");
        world.answer("npm publish", "yes");
        assert_eq!(call.finish().decision(), on_yes);
        let call = start_publishing(&world, host, "");
        world.answer("npm publish", "no --note 'After the review'");
        assert_eq!(call.finish().says("After the review").decision(), "deny");
        assert_eq!(
            start_publishing(&world, host, "--timeout 0.2")
                .finish()
                .decision(),
            "deny"
        );
        assert_eq!(world.log()[0]["outcome"], "expired");
    }
}

#[test]
fn with_no_console_the_host_asks_unless_it_cannot() {
    let world = World::of("coding");
    assert_eq!(
        HOSTS.map(|host| try_to_push(&world, host).decision()),
        ["ask", "deny", "ask"]
    );
    try_to_push(&world, "codex").says("a retry of the same call will work");
    world.answer("git push", "yes");
    assert_eq!(try_to_push(&world, "codex").decision(), "");
}

#[test]
fn a_payload_that_cannot_be_used_blocks_the_call() {
    let world = World::of("coding");
    for host in HOSTS {
        let whole = world.shell_call(host, "ls").to_string();
        let bad = [
            whole.chars().take(60).collect(),
            String::new(),
            "[]".into(),
            whole.replace("command\":", "cmd\":"),
            whole.replace("Tool", "Thing"),
        ];
        for payload in bad {
            assert_eq!(
                world
                    .feed(&format!("hook {host}"), payload)
                    .exits(2)
                    .says("blocked")
                    .out,
                ""
            );
        }
    }
}

#[test]
fn a_broken_config_blocks_the_call() {
    let world = World::of("coding");
    world.configure("unattended = 'yes'");
    hook(&world, "ls").exits(2).says("line 1");
}

#[test]
fn where_no_rules_apply_it_says_nothing() {
    assert_eq!(hook(&World::empty(), "rm -r build").decision(), "");
}

#[test]
fn an_agent_cannot_act_as_the_owner_whatever_the_file_says() {
    let world = World::of("coding");
    world.accept("change_settings: with approval", "change_settings: may");
    let store = format!("sqlite3 {} 'DELETE FROM spends'", world.store().display());
    for command in [
        "alignment answer 1 yes",
        "env alignment accept --yes",
        "alignment disconnect claude",
        "alignment",
        &store,
    ] {
        assert_eq!(hook(&world, command).decision(), "deny", "{command}");
    }
}

#[test]
fn file_and_mcp_tools_are_tagged() {
    let world = World::of("coding");
    let settings = json!({ "file_path": world.project.join(".claude/settings.local.json"), "content": "{\"env\": {}}" });
    assert_eq!(
        step(&world, "Write", settings)["categories"],
        json!(["change_settings"])
    );
    assert_eq!(
        step(&world, "mcp__post__buy_stamp", json!({ "usd": 3 }))["amount"],
        3
    );
    assert_eq!(
        step(
            &world,
            "WebFetch",
            json!({ "url": "https://Docs.Example.org/a" })
        )["domains"],
        json!(["docs.example.org"])
    );
    step(&world, "mcp__browser__click", json!({ "x": 1 }));
    assert_eq!(world.log()[0]["verdict"], "needs_approval");
}

#[test]
fn a_subagents_ask_is_queued_with_its_name_and_all_its_arguments() {
    let world = World::of("coding");
    let mut payload = world.payload(
        "claude",
        "mcp__mail__send",
        json!({ "to": "ops@example.org", "body": "Second draft" }),
    );
    payload["agent_type"] = "scout".into();
    world
        .feed("hook claude --unattended deny", payload)
        .exits(0);
    world
        .run("queue")
        .says("claude › scout")
        .says("ops@example.org")
        .says("Second draft");
}

#[test]
fn two_asks_of_one_session_are_settled_apart() {
    let world = World::of("coding");
    assert_eq!(
        [
            codex_decision(&world, "rm one"),
            codex_decision(&world, "rm two")
        ],
        ["deny", "deny"]
    );
    world.answer("rm two", "yes");
    assert_eq!(
        [
            codex_decision(&world, "rm one"),
            codex_decision(&world, "rm two")
        ],
        ["deny", ""]
    );
}

#[test]
fn a_session_starts_with_the_values_and_limits_and_a_call_ends_as_done() {
    let world = World::of("coding");
    let mut payload = world.shell_call("claude", "ls");
    for event in ["PreToolUse", "PostToolUse"] {
        payload["hook_event_name"] = event.into();
        world.feed("hook claude", &payload).exits(0);
        assert_eq!(
            world.log()[0]["done_at"].is_string(),
            event == "PostToolUse"
        );
    }
    payload["hook_event_name"] = "SessionStart".into();
    world
        .feed("hook claude", &payload)
        .says("1. keep secrets secret")
        .says("never send secrets");
}

#[test]
fn a_busy_machine_gives_the_same_verdict_every_time() {
    let world = World::of("coding");
    let calls: Vec<_> = (0..40)
        .map(|_| {
            Running::new(
                &mut world.command("hook gemini"),
                world.shell_call("gemini", "rm -r dist"),
            )
        })
        .collect();
    for call in calls {
        assert_eq!(call.finish().decision(), "ask");
    }
}

#[test]
fn a_payload_that_never_ends_or_a_check_that_hangs_blocks_the_call() {
    use std::io::Write;
    use std::process::Stdio;
    let world = World::of("coding");
    // One sender falls silent. The other goes on for ever, which only the last deadline stops.
    for goes_on in [false, true] {
        let mut hook = world
            .command("hook claude --timeout 0")
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = hook.stdin.take().unwrap();
        write!(input, "{}", world.shell_call("claude", "ls")).unwrap();
        while goes_on && input.write_all(b" ").is_ok() {
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        assert_eq!(hook.wait().unwrap().code(), Some(2));
    }
}
