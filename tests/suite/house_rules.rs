//! House rules from the outside: in force at the hook, reviewed, tested, suggested and imported.

use serde_json::{Value, json};

use crate::support::{Running, Server, Terminal, World};

const FILE: &str = ".alignment/rules.toml";
const NEVER_PROD: &str = "\n[[rule]]\ncommand = \"kubectl\"\noption = \"--context=prod*\"\nverdict = \"never\"\nwhy = \"use the pipeline\"\n";
const MAY_PUSH: &str = "\n[[rule]]\ncommand = \"git push\"\nbranch = \"fix/*\"\nverdict = \"may\"\ncovers = [\"send\", \"publish\"]\n";

fn shop() -> World {
    let world = World::of("coding");
    world
        .shell(
            "git init -q -b main; git add .; git commit -qm one; git remote add origin git@code.example:o/shop.git
             git checkout -qb fix/cart",
        )
        .exits(0);
    world
}

fn append(world: &World, rules: &str) {
    world.write(FILE, world.read(FILE) + rules);
}

fn decision(world: &World, command: &str) -> String {
    world
        .feed("hook claude", world.shell_call("claude", command))
        .decision()
}

#[test]
fn a_never_holds_at_once_on_every_host_and_tells_the_agent_why() {
    let world = shop();
    append(&world, NEVER_PROD);
    for host in ["claude", "codex", "gemini"] {
        let call = world.shell_call(host, "kubectl --context prod get pods");
        let answer = world.feed(&format!("hook {host}"), call);
        assert_eq!(answer.decision(), "deny");
        answer.says("use the pipeline").says(FILE);
    }
}

#[test]
fn a_may_waits_for_acceptance_and_then_settles_the_ask() {
    let world = shop();
    let waiting = Running::new(
        &mut world.command("hook claude --unattended wait"),
        world.shell_call("claude", "git push"),
    );
    world.item("git push");
    append(&world, MAY_PUSH);
    assert_eq!(world.verdict("-- git push"), "needs_approval");

    world
        .run("diff")
        .exits(1)
        .says("example: git push origin fix/example")
        .says("ask → allowed");
    world
        .run("diff --format markdown")
        .says("| **looser** | `git push · branch fix/*` | ask | allowed |");
    world
        .run("accept --yes")
        .exits(0)
        .says("settled 1 waiting ask");
    assert_eq!(waiting.finish().decision(), "allow");
    assert_eq!(decision(&world, "git push"), "");
    assert_eq!(decision(&world, "git push origin main"), "ask");
}

#[test]
fn a_fault_keeps_the_accepted_rules_in_force_and_loosens_nothing() {
    let world = shop();
    append(&world, &format!("{NEVER_PROD}{MAY_PUSH}"));
    world.run("accept --yes").exits(0);
    let may_remove = "[[rule]]\ncommand = \"rm\"\nverdict = \"may\"\ncovers = [\"delete\"]\n";
    for broken in [
        format!("{may_remove}[[rule]\n").into_bytes(),
        vec![0xff, 0xfe, 0],
    ] {
        world.write(FILE, broken);
        assert_eq!(decision(&world, "kubectl --context prod get pods"), "deny");
        assert_eq!(decision(&world, "git push && cargo test"), "");
        assert_eq!(decision(&world, "rm -r src"), "ask");
        world.run("accept --yes").exits(2).says("rules.toml");
    }
    world.write(FILE, format!("{may_remove}[[rule]\n"));
    let lint = world.run("--json lint").exits(1).json();
    assert_eq!(lint["findings"][0]["file"], FILE);
    assert_eq!(lint["findings"][0]["line"], 5);
}

#[test]
fn a_may_lifts_nothing_of_another_layer_and_a_grant_no_house_rule() {
    let world = shop();
    world.write("../state/ALIGNMENT.md", world.read("ALIGNMENT.md"));
    world.run("accept --yes ../state/ALIGNMENT.md").exits(0);
    append(
        &world,
        &format!("{MAY_PUSH}[[rule]]\ncommand = \"ls\"\nverdict = \"with approval\"\n"),
    );
    world.run("accept --yes").exits(0);
    assert_eq!(decision(&world, "git push"), "ask");
    world.run("grant add --categories run_code").exits(0);
    assert_eq!(decision(&world, "ls"), "ask");
}

#[test]
fn a_never_that_is_saved_while_the_owner_decides_beats_the_yes() {
    let world = shop();
    let call = world.shell_call("claude", "kubectl --context prod apply -f a.yaml");
    let waiting = Running::new(&mut world.command("hook claude --unattended wait"), call);
    world.item("kubectl");
    append(&world, NEVER_PROD);
    world.answer("kubectl", "yes");
    assert_eq!(waiting.finish().decision(), "deny");
}

#[test]
fn a_remote_gate_applies_them_to_hooks_and_checks() {
    let owner = shop();
    append(&owner, NEVER_PROD);
    let server = Server::start(&owner);
    let agent = World::empty();
    let command = "kubectl --context prod get pods";
    let mut hook = agent.command(&format!("hook claude --server {}", server.url));
    hook.env("ALIGNMENT_TOKEN", &server.token);
    assert_eq!(
        Running::new(&mut hook, agent.shell_call("claude", command))
            .finish()
            .decision(),
        "deny"
    );
    let mut check = agent.command(&format!("check --server {} -- {command}", server.url));
    check.env("ALIGNMENT_TOKEN", &server.token);
    Running::new(&mut check, "")
        .finish()
        .exits(1)
        .says("use the pipeline");
}

#[test]
fn the_starter_asks_about_instructions_and_blocks_our_files_and_the_hook() {
    let world = shop();
    for (path, expected) in [
        ("CLAUDE.md", "ask"),
        (".claude/skills/a/SKILL.md", "ask"),
        ("ALIGNMENT.md", "deny"),
        ("web/ALIGNMENT.md", "deny"),
        (FILE, "deny"),
        (".claude/settings.local.json", "deny"),
        ("../home/.codex/hooks.json", "deny"),
        ("../state/config.toml", "deny"),
    ] {
        let input = json!({ "file_path": world.project.join(path), "content": "x" });
        let answer = world.feed("hook claude", world.payload("claude", "Write", input));
        assert_eq!(answer.decision(), expected, "{path}");
    }
}

#[test]
fn the_usual_rules_let_through_only_a_delete_that_has_its_copy() {
    let world = shop();
    world.run("rules add --usual").exits(0);
    world.run("rules add --usual").says("Nothing was added");
    world.run("accept --yes").exits(0);
    world.write("notes/plan.md", "plan");
    assert_eq!(decision(&world, "rm -r notes"), "");
    world.shell("rm -r notes; alignment undo").exits(0);
    assert_eq!(world.read("notes/plan.md"), "plan");

    // Git would take the hook's settings along, although the command names no path.
    world.write(".claude/settings.local.json", "{}");
    assert_eq!(decision(&world, "git clean -fdx"), "deny");
    world.write("notes/big.csv", vec![b'x'; 2_000_000]);
    world.configure("[undo]\nmax_call_mb = 1");
    assert_eq!(decision(&world, "rm -r notes"), "ask");
}

#[test]
fn no_secret_is_stored_with_the_parts_of_a_call() {
    let world = shop();
    world.write(
        "Makefile",
        "login:\n\tdocker login -u me -p hunter2hunter2\n",
    );
    for command in [
        "TOKEN=hunter2hunter2 deploy --password hunter2hunter2",
        "echo hunter2hunter2 | docker login --password-stdin",
        "curl -u me:hunter2hunter2 https://example.org",
        "make login",
    ] {
        decision(&world, command);
    }
    assert_eq!(world.shell("grep -rla hunter2 ../state || true").out, "");
}

#[test]
fn a_case_may_be_a_real_call_and_accept_runs_it() {
    let world = shop();
    let steps = json!([
        {"command": "npm run nuke", "assumes": {"files": {"package.json": r#"{"scripts": {"nuke": "rm -r data"}}"#}}, "expect": "needs_approval"},
        {"command": "git push", "assumes": {"branch": "fix/a"}, "expect": "needs_approval"},
        {"tool": "mcp__github__merge_pull_request", "input": {}, "expect": "needs_approval"},
    ]);
    world.write(
        ".alignment/evals/own.json",
        json!({"cases": [{"id": "own", "steps": steps}]}).to_string(),
    );
    assert_eq!(world.json("eval")["failed"], 0);
    append(&world, MAY_PUSH);
    world.run("eval").exits(1).says("case own: git push");
    world.run("accept --yes").says("case own: git push");
}

fn answer_ask(world: &World, payload: Value, answer: &str) {
    let waiting = Running::new(&mut world.command("hook claude --unattended wait"), payload);
    world.answer("", answer);
    waiting.finish();
}

#[test]
fn a_suggestion_needs_three_yeses_and_lets_no_refused_call_through() {
    let world = shop();
    let suggested = || world.json("rules suggest")["suggestions"].take();
    for branch in ["fix/a", "fix/b", "fix/c"] {
        assert_eq!(suggested(), json!([]));
        answer_ask(
            &world,
            world.shell_call("claude", &format!("git push origin {branch}")),
            "yes",
        );
    }
    assert_eq!(suggested()[0]["toml"], MAY_PUSH.trim_start());
    assert_eq!(suggested()[0]["saves"], 3);
    answer_ask(
        &world,
        world.shell_call("claude", "git push origin fix/d"),
        "no",
    );
    assert_eq!(suggested(), json!([]));
}

#[test]
fn one_choice_makes_a_rule_and_a_case_of_an_ask_from_a_worktree() {
    let world = shop();
    world.shell("git worktree add -q ../side").exits(0);
    let mut console = Terminal::console(&world, &["open", "--pane", "queue"]);
    console.shows("Nothing waits");
    let mut payload = world.payload("claude", "mcp__canvas__frobnicate", json!({}));
    payload["cwd"] = json!(world.root.join("side"));
    let waiting = Running::new(&mut world.command("hook claude"), payload);

    console
        .shows("canvas/frobnicate")
        .press("r")
        .shows("canvas/frobnicate: may")
        .shows("flips 1 call");
    console
        .press("\r")
        .shows("still has the old rules")
        .press("y")
        .shows("settled 1 waiting ask");
    assert_eq!(waiting.finish().decision(), "allow");
    assert!(world.read(FILE).starts_with("# House rules"));
    assert!(
        world
            .read(FILE)
            .ends_with("mcp = \"canvas/frobnicate\"\nverdict = \"may\"\n")
    );
    assert!(
        world
            .read(".alignment/evals/coding-agent.json")
            .contains("canvas/frobnicate")
    );
    assert_eq!(world.json("eval")["failed"], 0);
}

#[test]
fn a_limit_that_is_only_shown_becomes_a_house_rule() {
    let world = shop();
    world.edit("## Limits\n", "## Limits\n- never push to main [publish]\n");
    let mut console = Terminal::console(&world, &[]);
    console
        .shows("[publish]   only shown")
        .press("/push to\r")
        .press("r")
        .shows("branch = \"main\"");
    console
        .press("w")
        .shows("ask → blocked")
        .press("\r")
        .shows("Saved");
    console.press("H").shows("[publish]   enforced");
    assert_eq!(decision(&world, "git push origin main"), "deny");
}

#[test]
fn a_fault_is_shown_while_typing_and_cannot_be_saved() {
    let world = shop();
    let mut console = Terminal::console(&world, &[]);
    console
        .shows("BROWSING")
        .press("HGi[[rule]]\rcomm\t\"ls\"\rverdict = \"nevr\"");
    console
        .shows("command = \"ls\"")
        .shows("did you mean `never`?");
    console.press("\x13").shows("cannot be saved");
}

#[test]
fn each_hosts_lists_become_a_draft_with_what_was_left_out() {
    let world = shop();
    let permissions = json!({"permissions": {
        "allow": ["Bash(gh pr create:*)", "Bash(python *)", "Bash(rm -rf $X)", "mcp__canvas"],
        "ask": ["Edit(/db/**)"],
        "deny": ["Bash(terraform destroy *)", "Read(.env)", "WebSearch"],
    }});
    world.write(".claude/settings.json", permissions.to_string());
    world.write(
        "../home/.codex/rules/a.rules",
        "# mine\nprefix_rule(\n    pattern = [\"helm\", [\"install\", \"upgrade\"]],\n    decision = \"forbidden\",\n    justification = \"Use the pipeline\",\n)\n",
    );
    world.write(
        "../home/.gemini/policies/a.toml",
        "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"git stash\"\ndecision = \"ask_user\"\npriority = 10\n\
         [[rule]]\ncommandRegex = \"^x\"\ndecision = \"deny\"\n",
    );
    let left_out = |host: &str| {
        let import = world.json(&format!("rules import {host}"));
        let lines = import["left_out"].as_array().unwrap().iter();
        lines.map(|left| left["line"].clone()).collect::<Value>()
    };
    assert_eq!(
        left_out("claude"),
        json!(["WebSearch", "Bash(python *)", "Bash(rm -rf $X)"])
    );
    assert_eq!(left_out("codex"), json!([]));
    assert_eq!(left_out("gemini"), json!(["deny: commandRegex"]));

    assert_eq!(decision(&world, "gh pr create --fill"), "ask");
    world.run("accept --yes").exits(0);
    for (command, expected) in [
        ("gh pr create --fill", ""),
        ("touch db/a", "ask"),
        ("git stash list", "ask"),
        ("terraform destroy", "deny"),
        ("cat .env", "deny"),
        ("helm upgrade web .", "deny"),
    ] {
        assert_eq!(decision(&world, command), expected, "{command}");
    }
}

#[test]
fn idle_tag_rules_and_a_starters_domains_are_findings() {
    let world = World::of("purchasing");
    world.write(
        ".alignment/tags.toml",
        "[mcp]\n\"refund\" = { categories = [\"spend\"] }\n",
    );
    world
        .run("lint")
        .exits(0)
        .says("placeholder-domain")
        .says("never-matches")
        .says("tags.toml:2");
}
