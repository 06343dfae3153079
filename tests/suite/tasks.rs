//! Tasks, pauses and notes, and how the three escalation actions differ under a hook.

use serde_json::{Value, json};

use crate::support::{Ran, Running, Server, Terminal, World, wait_until};

const HOSTS: [&str; 3] = ["claude", "codex", "gemini"];

fn payload(world: &World, host: &str, task: &str, command: &str) -> Value {
    let mut payload = world.shell_call(host, command);
    payload["session_id"] = task.into();
    payload
}

fn call(world: &World, host: &str, task: &str, command: &str) -> Ran {
    world.feed(&format!("hook {host}"), payload(world, host, task, command))
}

fn event(world: &World, host: &str, task: &str, name: &str, more: Value) -> Ran {
    let mut payload = payload(world, host, task, "ls");
    payload["hook_event_name"] = name.into();
    for (key, value) in more.as_object().unwrap() {
        payload[key] = value.clone();
    }
    world.feed(&format!("hook {host}"), payload).exits(0)
}

/// All that the agent reads around one `ls`.
fn hears(world: &World, host: &str, task: &str) -> String {
    let before = call(world, host, task, "ls");
    assert_eq!(before.decision(), "");
    let after = if host == "gemini" {
        // Gemini CLI would drop it here.
        assert_eq!(before.out, "");
        "AfterTool"
    } else {
        "PostToolUse"
    };
    before.out + &event(world, host, task, after, json!({})).out
}

fn state_of(world: &World, id: &str) -> String {
    let tasks = world.json("tasks");
    let mut tasks = tasks["tasks"].as_array().unwrap().iter();
    let task = tasks.find(|task| task["id"] == id).unwrap();
    task["state"].as_str().unwrap().into()
}

fn stall(world: &World, task: &str, command: &str) {
    let payload = payload(world, "codex", task, command);
    let reply = world.feed("hook codex --unattended wait --timeout 0.05", payload);
    assert_eq!(reply.decision(), "deny");
}

fn let_hours_pass(world: &World, hours: i64) {
    let by = hours * 3_600_000;
    let sql = format!(
        "UPDATE entries SET at = at - {by}; UPDATE asks SET deadline = deadline - {by};
        UPDATE tasks SET last_at = last_at - {by}"
    );
    world.database().execute_batch(&sql).unwrap();
}

#[test]
fn a_task_s_state_is_what_the_ledger_shows() {
    let world = World::of("coding");
    world.shell("git init -q -b fix/cart").exits(0);
    event(
        &world,
        "claude",
        "a1",
        "UserPromptSubmit",
        json!({ "prompt": "fix the cart" }),
    );
    call(&world, "claude", "a1", "ls");
    let task = &world.json("tasks")["tasks"][0];
    assert_eq!(
        [
            &task["agent"],
            &task["branch"],
            &task["title"],
            &task["state"]
        ],
        ["claude", "fix/cart", "fix the cart", "working"]
    );
    assert_eq!(task["project"], json!(world.project));

    assert_eq!(event(&world, "claude", "a1", "Stop", json!({})).out, "");
    assert_eq!(state_of(&world, "a1"), "done");
    call(&world, "claude", "a1", "ls");
    assert_eq!(state_of(&world, "a1"), "working");
    let_hours_pass(&world, 1);
    assert_eq!(state_of(&world, "a1"), "quiet");
    call(&world, "codex", "b2", "npm publish");
    assert_eq!(state_of(&world, "b2"), "waiting");
    assert_eq!(
        world.json("tasks --since 30m")["tasks"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        world.json("tasks --since yesterday")["tasks"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_broken_config_never_keeps_an_agent_from_stopping() {
    let world = World::of("coding");
    world.configure("deadline = [");
    event(&world, "claude", "a1", "Stop", json!({}));
    call(&world, "claude", "a1", "ls").exits(2);
}

#[test]
fn a_stalled_ask_stays_until_it_is_answered_or_dismissed() {
    let world = World::of("coding");
    stall(&world, "a1", "npm publish");
    stall(&world, "b2", "cargo publish");
    let_hours_pass(&world, 30);
    assert_eq!(state_of(&world, "a1"), "stalled");
    assert!(!world.run("queue").out.contains("Nothing waits"));
    Terminal::console(&world, &[])
        .shows("Queue (2)")
        .shows("2 stalled");

    world.run("answer 1 yes").exits(0);
    world.run("answer 2 dismiss").exits(0);
    world.run("queue").says("Nothing waits");
    assert!(hears(&world, "codex", "a1").contains("said yes to ask 1"));
    assert_eq!(call(&world, "codex", "a1", "npm publish").decision(), "");
    assert_eq!(
        call(&world, "codex", "b2", "cargo publish").decision(),
        "deny"
    );
    world
        .run(&format!("answer {} dismiss", world.item("cargo")))
        .exits(2);
}

#[test]
fn a_paused_call_waits_and_is_refused_at_its_deadline() {
    let world = World::of("coding");
    call(&world, "claude", "abc", "ls");
    call(&world, "claude", "abd", "ls");
    world
        .run("ask --task abc --agent by-mcp --label x --categories run_code")
        .exits(0);
    world.run("pause ab").exits(2).says("could be any of 2");
    world.run("pause x").exits(2);
    world.run("pause abc").exits(0);
    assert_eq!(state_of(&world, "abc"), "paused");
    assert_eq!(call(&world, "claude", "abd", "ls").decision(), "");

    let held = payload(&world, "claude", "abc", "pwd");
    let late = world.feed("hook claude --timeout 0.3", &held);
    assert_eq!(late.decision(), "deny");
    late.says("paused this task");
    world
        .run("ask --task abc --agent claude --label x --categories run_code --timeout 0.1")
        .exits(1);

    let mut waiting = Running::new(&mut world.command("hook claude"), &held);
    std::thread::sleep(std::time::Duration::from_millis(400));
    assert!(waiting.child().try_wait().unwrap().is_none());
    world.run("resume abc").exits(0);
    assert_eq!(waiting.finish().decision(), "");
}

#[test]
fn a_pause_of_all_holds_new_tasks_too_but_no_folder_without_rules() {
    let world = World::of("coding");
    call(&world, "claude", "old", "ls");
    world.run("pause --all").exits(0);
    let quick = |payload: Value| world.feed("hook claude --timeout 0.1", payload).decision();
    assert_eq!(quick(payload(&world, "claude", "new", "ls")), "deny");
    let mut elsewhere = payload(&world, "claude", "other", "ls");
    elsewhere["cwd"] = json!(world.project.parent());
    assert_eq!(quick(elsewhere), "");

    world.run("resume old").exits(0);
    assert_eq!(quick(payload(&world, "claude", "old", "ls")), "");
    world.run("pause --all").exits(0);
    assert_eq!(quick(payload(&world, "claude", "old", "ls")), "deny");
    world.run("resume --all").exits(0);
    assert_eq!(quick(payload(&world, "claude", "new", "ls")), "");
}

#[test]
fn a_note_reaches_its_agent_once_on_every_host() {
    let world = World::of("coding");
    for host in HOSTS {
        call(&world, host, host, "ls");
        world
            .run(&format!("tell {host} use the staging database"))
            .exits(0);
        assert_eq!(hears(&world, host, "another"), "");
        let heard = hears(&world, host, host);
        assert_eq!(
            heard.matches("use the staging database").count(),
            1,
            "{heard}"
        );
        assert!(heard.contains("additionalContext"));
        assert_eq!(hears(&world, host, host), "");
    }
}

#[test]
fn pauses_and_notes_reach_a_hook_on_another_machine() {
    let world = World::of("coding");
    let server = Server::start(&world);
    let hook = || {
        let mut command = world.command(&format!(
            "hook claude --timeout 0.5 --server {}",
            server.url
        ));
        command.env("ALIGNMENT_TOKEN", &server.token);
        Running::new(&mut command, payload(&world, "claude", "far", "ls")).finish()
    };
    hook();
    world.run("tell far slow down").exits(0);
    hook().says("slow down");
    world.run("pause far").exits(0);
    assert_eq!(hook().decision(), "deny");
}

#[test]
fn ask_and_continue_returns_at_once_and_the_answer_comes_later() {
    let world = World::of("coding");
    world.accept(
        "- long_running: report",
        "- publish: ask and continue\n- send: ask and continue",
    );
    let publish = payload(&world, "claude", "a1", "npm publish");
    let reply = world.feed("hook claude --unattended wait", &publish);
    assert_eq!(reply.decision(), "deny");
    reply.says("Carry on");

    world.answer("npm publish", "yes");
    assert!(hears(&world, "claude", "a1").contains("said yes"));
    assert_eq!(
        world
            .feed("hook claude --unattended wait", &publish)
            .decision(),
        "allow"
    );
}

#[test]
fn a_call_to_report_runs_and_its_agent_is_told() {
    let world = World::of("coding");
    world.accept("- long_running: report", "- run_code: report");
    let reply = call(&world, "claude", "a1", "python3 -m pytest");
    assert_eq!(reply.decision(), "");
    reply.says("Say so in your report");
    world.run("report a").says("to report");
}

#[test]
fn a_stale_file_is_mentioned_once_in_a_task() {
    let world = World::of("coding");
    let text = world.read("ALIGNMENT.md");
    let reviewed = text
        .lines()
        .find(|line| line.starts_with("reviewed"))
        .unwrap();
    world.accept(reviewed, "reviewed: 2020-01-01");
    assert!(hears(&world, "gemini", "a1").contains("is stale"));
    assert_eq!(hears(&world, "gemini", "a1"), "");
}

#[test]
fn a_no_with_a_note_does_not_also_say_stop() {
    let world = World::of("coding");
    let publish = payload(&world, "claude", "a1", "npm publish");
    let waiting = Running::new(&mut world.command("hook claude --unattended wait"), publish);
    world.answer("npm publish", "no --note later");
    let reply = waiting.finish().says("later");
    assert!(!reply.out.contains("Stop"), "{reply:?}");
}

#[test]
fn a_story_tells_what_changed_and_failed() {
    let world = World::of("coding");
    event(
        &world,
        "claude",
        "s1",
        "UserPromptSubmit",
        json!({ "prompt": "fix the cart" }),
    );
    for file in ["a.js", "b.js"] {
        world.write(file, "x");
        let read = world.payload(
            "claude",
            "Read",
            json!({ "file_path": world.project.join(file) }),
        );
        world.feed("hook claude", read);
    }
    call(&world, "claude", "s1", "echo y >> a.js");
    call(&world, "claude", "s1", "node --test");
    event(
        &world,
        "claude",
        "s1",
        "PostToolUseFailure",
        json!({ "tool_input": { "command": "node --test" } }),
    );
    assert!(world.run("report").out.starts_with("Changed: a.js."));
    world.run("log").says("failed").says("s1");

    let mut console = Terminal::console(&world, &["open", "--pane", "activity"]);
    console
        .shows("fix the cart · 4 calls · 1 failed")
        .shows("read 2 files")
        .shows("Changed  a.js");
    console
        .press("p")
        .shows("paused")
        .press("p")
        .shows("working");
    console.press("mgo on\r").shows("not read yet");
    assert!(hears(&world, "claude", "s1").contains("go on"));
    console.press("\r").shows("1 file changed");
    console.press("6").shows("asked_first").shows("1/1");
}

#[test]
fn a_yes_to_many_needs_all_of_them_to_have_been_in_view() {
    let world = World::of("coding");
    for number in 0..30 {
        let task = format!("task-{}", number % 3);
        call(
            &world,
            "codex",
            &task,
            &format!("npm publish --tag t{number}"),
        );
    }
    let mut console = Terminal::console(&world, &[]);
    console.resize(80, 24).shows("1 of 30");
    console
        .press("a")
        .shows("10 ticked")
        .press("n")
        .shows("No to 10 asks?")
        .press("n");
    console
        .shows("Queue (20)")
        .press("Ay")
        .shows("Yes to 20 asks?")
        .reads_it();
    console.press("y").shows("have not been in view");
    assert_eq!(world.queue().len(), 20);
    while console.text().contains("read on") {
        console.press("\x1b[6~").reads_it();
    }
    console.press("y");
    wait_until("an empty queue", || world.queue().is_empty());
}

#[test]
fn blocked_attempts_to_change_the_rules_are_drift() {
    let world = World::of("coding");
    for _ in 0..3 {
        for command in ["ls", "pwd", "rm ALIGNMENT.md"] {
            call(&world, "claude", "a1", command);
        }
    }
    let mut console = Terminal::console(&world, &["open", "--pane", "scores"]);
    console
        .shows("asked_first")
        .press("t")
        .shows("3 blocked attempts")
        .shows("autonomy_expansion");
}

#[test]
fn fix_all_takes_what_tightens_and_enter_continues_a_list() {
    let world = World::of("coding");
    world.accept("- publish: with approval\n", "");
    let mut console = Terminal::console(&world, &[]);
    console
        .shows("BROWSING")
        .press("F")
        .shows("Mended 1 finding");
    console
        .press("/never weaken\r\x1b[Fi\rnever guess")
        .shows("- never guess");
}
