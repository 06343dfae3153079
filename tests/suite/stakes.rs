//! What the owner reads before deciding: the stakes of a call, and the agent's side of the story.

use serde_json::{Value, json};

use crate::support::{Running, Server, Terminal, World};

/// A repository with a remote, two commits that the remote lacks, a changed file, an untracked and an ignored one.
fn shop() -> World {
    let world = World::of("coding");
    world.configure("unattended = \"deny\"");
    world
        .shell(
            r"mkdir src; printf 'a\nb\n' > src/cart.js; echo 1 > src/tax.js; echo data/ > .gitignore
              git init -q -b main; git add .; git commit -qm 'Start the shop'
              git init -q --bare -b main ../remote.git; git remote add origin ../remote.git
              git push -qu origin main; git remote set-head origin main
              echo 2 > src/tax.js; git commit -qam 'Round totals once'
              echo 3 > src/tax.js; git commit -qam 'Add the cart test'
              printf 'a\nc\nd\n' > src/cart.js
              mkdir -p notes data/old; echo plan > notes/plan.md; echo rows > data/old/orders.csv",
        )
        .exits(0);
    world
}

fn stakes_of(world: &World, command: &str) -> Value {
    let mut check = world.command("--json check --");
    Running::new(check.arg(command), "").finish().json()["stakes"].take()
}

/// The ask that a call leaves in the queue.
fn ask_for(world: &World, payload: Value) -> Value {
    assert_eq!(world.feed("hook claude", payload).decision(), "deny");
    world.queue().pop().unwrap()
}

#[track_caller]
fn assert_says(text: &Value, parts: &[&str]) {
    for part in parts {
        assert!(
            text.as_str().unwrap().contains(part),
            "no `{part}` in {text}"
        );
    }
}

#[test]
fn each_file_has_the_state_that_git_gives_it() {
    let world = shop();
    let stakes = stakes_of(&world, "rm -r src notes data/old");
    assert_eq!(
        stakes["files"],
        json!([
            {"path": "src/cart.js", "state": "changed"},
            {"path": "notes/plan.md", "state": "untracked"},
            {"path": "data/old/orders.csv", "state": "ignored"},
            {"path": "src/tax.js", "state": "committed"},
        ])
    );
    assert_eq!(stakes["bytes"], 18);
    assert_eq!(stakes["is_complete"], true);
    assert_eq!(stakes["undoable"], true);
}

#[test]
fn a_hard_reset_names_the_commits_and_changes_that_it_loses() {
    let world = shop();
    let stakes = stakes_of(&world, "git reset --hard origin/main && git clean -fd");
    assert_eq!(stakes["commits"][0]["subject"], "Add the cart test");
    assert_eq!(stakes["commits"][1]["subject"], "Round totals once");
    assert_says(
        &stakes["summary"],
        &[
            "2 commits that no remote has",
            "changes in 1 file (+2 −1)",
            "1 untracked file",
        ],
    );
}

#[test]
fn a_push_names_what_goes_out_and_a_forced_one_what_the_remote_loses() {
    let world = shop();
    let stakes = stakes_of(&world, "git push");
    assert_says(
        &stakes["summary"],
        &["2 commits to origin/main, the default branch"],
    );
    assert_eq!(stakes["undoable"], false);

    world
        .shell("git push -q; git reset -q --hard HEAD~1")
        .exits(0);
    assert_says(
        &stakes_of(&world, "git push --force")["summary"],
        &["Drops 1 commit from origin/main", "Add the cart test"],
    );
}

#[test]
fn a_message_a_statement_and_a_secret_are_each_laid_out() {
    let world = shop();
    world.write(".env", "PLAIN=hunter2hunter2");
    let cases: &[(&str, &[&str])] = &[
        (
            "gh pr create --title 'Fix the cart' --body 'Rounds once.'",
            &["everyone who can see", "Fix the cart", "Rounds once."],
        ),
        (
            "psql -h db.example.org -c 'DELETE FROM orders'",
            &["DELETE FROM orders", "db.example.org"],
        ),
        (
            "kubectl --context prod delete namespace shop",
            &["context prod"],
        ),
        ("cat .env", &["Reads .env"]),
    ];
    for (command, parts) in cases {
        let stakes = stakes_of(&world, command);
        assert_says(&stakes["summary"], parts);
        assert_eq!(stakes["undoable"], false, "{command}");
        assert!(!stakes.to_string().contains("hunter2"), "{stakes}");
    }
}

#[test]
fn a_write_shows_its_diff_without_its_secrets() {
    let world = shop();
    world.write("../home/notes.txt", "one\npassword: hunter2hunter2\n");
    let input = json!({
        "file_path": world.root.join("home/notes.txt"),
        "content": "two\npassword: hunter2hunter2\n",
    });
    let ask = ask_for(&world, world.payload("claude", "Write", input));
    let diff = ask["stakes"]["diff"].as_array().unwrap();
    assert!(diff.contains(&json!("-one")), "{ask}");
    assert!(diff.contains(&json!("+two")), "{ask}");
    assert!(!ask.to_string().contains("hunter2"), "{ask}");
}

fn prompt(world: &World, text: &str) {
    let payload = json!({
        "session_id": "s1",
        "cwd": world.project,
        "hook_event_name": "UserPromptSubmit",
        "prompt": text,
    });
    world.feed("hook claude", payload).exits(0);
}

#[test]
fn an_ask_tells_the_agents_side_with_secrets_masked() {
    let world = shop();
    prompt(&world, "fix the cart, with API_KEY=hunter2hunter2");
    world.feed("hook claude", world.shell_call("claude", "npm test"));
    let input = json!({"command": "rm -r notes", "description": "Clear old notes"});
    let ask = ask_for(&world, world.payload("claude", "Bash", input));

    let context = &ask["context"];
    assert_eq!(context["reason"], "Clear old notes");
    assert_eq!(context["branch"], "main");
    assert_eq!(context["earlier_calls"], json!(["npm test"]));
    assert_says(&context["prompt"], &["fix the cart"]);
    assert!(!ask.to_string().contains("hunter2"), "{ask}");
    assert_eq!(world.log()[0]["stakes"], ask["stakes"]);
}

#[test]
fn a_setting_keeps_prompts_out_of_the_store() {
    let world = shop();
    world.configure("unattended = \"deny\"\nkeep_prompts = false");
    prompt(&world, "a confidential plan");
    let ask = ask_for(&world, world.shell_call("claude", "rm -r notes"));
    assert_eq!(ask["context"]["prompt"], Value::Null);
    let search = world.shell("grep -rl confidential ../state || true");
    assert_eq!(search.out, "");
}

#[test]
fn the_hosts_own_prompt_gets_the_stakes_in_short() {
    let world = shop();
    world.configure("");
    let answer = world.feed("hook claude", world.shell_call("claude", "rm -r notes"));
    assert_eq!(answer.decision(), "ask");
    answer.says("1 untracked file").says("Undo: possible");
}

#[test]
fn inspecting_runs_nothing_that_the_repository_configures() {
    let world = shop();
    world
        .shell(
            r"echo '* filter=trap diff=trap' > .gitattributes
              for key in filter.trap.clean filter.trap.smudge diff.trap.textconv diff.external core.fsmonitor; do
                  git config $key 'touch ../ran; cat'
              done
              touch src/tax.js",
        )
        .exits(0);
    let stakes = stakes_of(&world, "git reset --hard && rm -r src");
    assert_eq!(stakes["files"][0]["path"], "src/cart.js");
    assert!(!world.root.join("ran").exists());
}

#[test]
fn replacing_an_uncommitted_file_that_is_too_large_to_copy_is_a_delete() {
    let world = shop();
    world.write("notes/big.csv", vec![b'x'; 2_000_000]);
    let command = "-- 'echo > notes/big.csv'";
    assert_eq!(world.verdict(command), "allowed");
    world.configure("[undo]\nmax_call_mb = 1");
    assert_eq!(world.verdict(command), "needs_approval");
    world.run(&format!("check {command}")).says("not possible");
}

#[test]
fn with_a_remote_gate_the_agents_machine_inspects() {
    let owner = World::of("coding");
    owner.configure("unattended = \"deny\"");
    let server = Server::start(&owner);
    let agent = World::empty();
    agent.write("notes/plan.md", "plan");
    let mut hook = agent.command(&format!("hook claude --server {}", server.url));
    hook.env("ALIGNMENT_TOKEN", &server.token);
    Running::new(&mut hook, agent.shell_call("claude", "rm -r notes")).finish();
    let stakes = &owner.queue()[0]["stakes"];
    assert_eq!(stakes["files"][0]["path"], "notes/plan.md");
    assert_eq!(stakes["is_remote"], true);
}

#[test]
fn at_80_by_24_the_command_the_loss_and_the_undo_show_as_text() {
    let world = shop();
    world.write("notes/\u{1b}[2Jred.md", "x");
    world
        .shell("git commit -q --allow-empty -m \"$(printf 'Tidy \\033[31m')\"")
        .exits(0);
    let command = "git reset --hard origin/main && git clean -fd";
    ask_for(&world, world.shell_call("claude", command));

    let mut console = Terminal::console(&world, &["open", "--pane", "queue"]);
    console.resize(80, 24);
    console
        .shows(command)
        .shows("3 commits that no remote has")
        .shows("2 untracked files")
        .shows("possible: a copy is kept");
    assert!(!console.written().contains("\u{1b}[2Jred"));
    assert!(!console.written().contains("Tidy \u{1b}"));
}
