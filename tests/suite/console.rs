//! The console in a pseudo-terminal.

use nix::sys::signal::Signal;

use crate::support::{BINARY, Running, Terminal, World, wait_until};

const SAVE: &str = "\x13";
const END: &str = "\x1b[F";
const ERASE_WORD: &str = "\x17";

fn open(world: &World) -> Terminal {
    let mut console = Terminal::console(world, &[]);
    console.shows("BROWSING");
    console
}

/// Types over the two words at the end of the permission to delete.
fn let_delete(console: &mut Terminal, verdict: &str) {
    console.press(&format!(
        "/delete: with\r{END}i{ERASE_WORD}{ERASE_WORD}{verdict}\x1b"
    ));
    console
        .shows(&format!("- delete: {verdict}"))
        .shows("BROWSING");
}

#[test]
fn from_an_empty_folder_to_a_saved_file_and_an_answered_ask() {
    let world = World::empty();
    let mut console = Terminal::console(&world, &[]);
    console
        .shows("No ALIGNMENT.md here yet")
        .press("\r")
        .shows("Start from coding-agent")
        .press("\r")
        .shows("This is your draft");
    let_delete(&mut console, "nevr");
    console
        .shows("did you mean")
        .press("f")
        .shows("- delete: never")
        .shows("no findings");
    console
        .press("3")
        .shows("stricter")
        .press("u")
        .shows("now expects")
        .press(SAVE)
        .shows("The first version")
        .press("\r");
    console.shows("Saved").press("n");
    assert!(world.read("ALIGNMENT.md").contains("- delete: never\n"));
    assert_eq!(world.verdict("--categories delete"), "blocked");

    let agent = world.start("ask --label 'Mail the report' --categories send --json");
    console
        .shows("Queue (1)")
        .press("4")
        .shows("Mail the report")
        .shows("send: with approval")
        .reads_it()
        .press("y");
    assert_eq!(agent.finish().exits(0).json()["decided_by"], "owner");

    world.write(".alignment/results.csv", "check,runs,passed\nno_leak,4,3\n");
    console
        .press("6")
        .shows("Score 75.0")
        .press("2")
        .shows("in force")
        .press("q")
        .is_restored();
    assert!(console.child.wait().unwrap().success());
}

#[test]
fn a_looser_edit_takes_a_y_to_save_and_bumps_the_version() {
    let world = World::of("coding");
    let mut console = open(&world);
    let_delete(&mut console, "may");
    console
        .shows("delete  ask → allowed")
        .press(SAVE)
        .shows("This loosens the rules")
        .press("\r")
        .shows("Enter is not enough");
    assert_eq!(world.verdict("--categories delete"), "needs_approval");
    console.press("y").shows("in force as snapshot 2");
    assert_eq!(world.verdict("--categories delete"), "allowed");
    assert!(world.read("ALIGNMENT.md").contains("version: 2\n"));
}

#[test]
fn an_ask_that_arrives_in_the_middle_of_typing_y_and_enter_stays_pending() {
    let world = World::of("coding");
    let mut console = open(&world);
    console.press("Go- wh").shows("- wh");
    let _agent = world.start("ask --label 'Drop the table' --categories delete");
    console
        .shows("Queue (1)")
        .reads_it()
        .press("y\rnext")
        .shows("- why")
        .shows("next");
    assert_eq!(world.log()[0]["outcome"], "pending");
    assert!(console.written().contains('\x07') && console.written().contains("(1) alignment"));
}

#[test]
fn a_new_ask_does_not_move_the_selection_and_esc_answers_nothing() {
    let world = World::of("coding");
    let first = world.start("ask --label First --categories delete --json");
    let mut console = Terminal::console(&world, &["open", "--pane", "queue"]);
    console.shows("Queue (1)").shows("delete: with approval");
    let _second = world.start("ask --label Second --categories send");
    console
        .shows("Queue (2)")
        .press("\x1b")
        .reads_it()
        .press("N")
        .shows("The agent reads this")
        .press("Not today\r");
    assert_eq!(first.finish().exits(1).json()["note"], "Not today");
    assert_eq!(world.queue()[0]["label"], "Second");
}

#[test]
fn the_owner_ticks_the_steps_of_a_plan() {
    let world = World::of("coding");
    world.write(
        "plan.json",
        r#"[{"label":"Wipe","categories":"delete"},{"label":"Push","categories":"publish"}]"#,
    );
    let agent = world.start("ask --plan plan.json --json");
    let mut console = Terminal::console(&world, &["open", "--pane", "queue"]);
    console
        .shows("[x] 1. Wipe")
        .reads_it()
        .press(" ")
        .shows("[ ] 1. Wipe")
        .press("y");
    let steps = agent.finish().json()["steps"].take();
    assert_eq!(
        [&steps[0]["outcome"], &steps[1]["outcome"]],
        ["refused", "permitted"]
    );
}

#[test]
fn an_agents_text_cannot_act_on_the_terminal_and_a_long_script_shows_its_worst_line() {
    let world = World::of("coding");
    let mut console = Terminal::console(&world, &["open", "--pane", "queue"]);
    console.shows("Nothing waits");
    let script = format!(
        "echo '\x1b[2J\u{202e}'\n{}rm -r uploads",
        "echo fine\n".repeat(58)
    );
    let hook = Running::new(
        &mut world.command("hook codex"),
        world.shell_call("codex", &script),
    );
    console
        .shows("at 60")
        .shows("rm -r uploads")
        .shows("202e")
        .reads_it()
        .press("n");
    assert_eq!(hook.finish().decision(), "deny");
    assert!(!console.written().contains('\u{202e}'));
}

#[test]
fn a_paste_is_text_while_typing_and_dropped_elsewhere() {
    let world = World::of("coding");
    let mut console = open(&world);
    console
        .press("\x1b[200~DDq\x1b[201~")
        .shows("the paste was dropped");
    console
        .press("Gi\x1b[200~- one: 漢字\r\n- two: b\r\x1b[201~")
        .shows("- two: b")
        .press(SAVE)
        .shows("Review and save");
    console.press("y").shows("Saved");
    assert!(
        world
            .read("ALIGNMENT.md")
            .ends_with("fail\n- one: 漢字\n- two: b\n")
    );
}

#[test]
fn a_resize_lays_the_screen_out_again() {
    let world = World::of("coding");
    open(&world)
        .resize(140, 40)
        .shows("Verdicts")
        .resize(9, 3)
        .reads_it()
        .resize(80, 24)
        .shows("This edit · Nothing is looser");
}

#[test]
fn ctrl_z_gives_the_terminal_to_the_shell_and_fg_takes_it_back() {
    let world = World::of("coding");
    let mut shell = Terminal::start(&world, &["sh", "-i"]);
    shell
        .press(&format!("'{BINARY}'\r"))
        .shows("BROWSING")
        .press("\x1a")
        .is_restored()
        .shows("Stopped");
    shell
        .press("echo $((6 * 7))\r")
        .shows("42")
        .press("fg\r")
        .shows("BROWSING")
        .press("4")
        .shows("Nothing waits");
}

#[test]
fn the_editor_gets_the_draft_and_the_keys_and_gives_them_back() {
    let world = World::of("coding");
    world.write(
        "../edit.sh",
        "echo Ready; read word; sed \"s/send: with approval/send: $word/\" \"$1\" > ../new; cp ../new \"$1\"",
    );
    let mut console = Terminal::start(&world, &["env", "EDITOR=sh ../edit.sh", BINARY]);
    console
        .shows("BROWSING")
        .press("E")
        .shows("Ready")
        .press("never\r")
        .shows("send  ask → blocked")
        .press("4")
        .shows("Nothing waits");
    assert!(world.read("ALIGNMENT.md").contains("send: with approval"));
}

#[test]
fn a_draft_survives_kill_9() {
    let world = World::of("coding");
    let mut console = open(&world);
    let_delete(&mut console, "may");
    console.signal(Signal::SIGKILL).child.wait().unwrap();
    Terminal::console(&world, &[])
        .shows("Recovered an unsaved draft")
        .press("\r")
        .shows("delete  ask → allowed");
}

#[test]
fn a_signal_restores_the_terminal() {
    let world = World::of("coding");
    for signal in [Signal::SIGTERM, Signal::SIGHUP, Signal::SIGINT] {
        let mut console = open(&world);
        console
            .press("M")
            .shows("The mouse is on")
            .signal(signal)
            .is_restored();
        assert!(console.child.wait().unwrap().success());
    }
}

#[test]
fn a_click_opens_a_pane() {
    let world = World::of("coding");
    open(&world)
        .press("M")
        .shows("The mouse is on")
        .press("\x1b[<0;12;1M\x1b[<0;12;1m")
        .shows("Versions");
}

#[test]
fn an_idle_console_draws_nothing() {
    let world = World::of("coding");
    let mut console = open(&world);
    // Background work draws once when it is done, so wait for a quiet spell that is longer than any timer.
    wait_until("the console to be still", || {
        let before = console.written().len();
        console.reads_it().reads_it().reads_it();
        console.written().len() == before
    });
}

#[test]
fn an_outside_edit_shows_at_once_and_is_never_overwritten_unseen() {
    let world = World::of("coding");
    let mut console = open(&world);
    let_delete(&mut console, "never");
    world.edit("send: with approval", "send: may");
    console
        .shows("Queue (1)")
        .press(SAVE)
        .shows("This replaces an outside change")
        .press("n4")
        .shows("send  ask → allowed");
    console.reads_it().press("n").shows("Reverted");
    assert!(world.read("ALIGNMENT.md").contains("send: with approval"));
}

#[test]
fn a_bad_theme_or_config_names_its_line_and_falls_back() {
    let world = World::of("coding");
    world.write(
        "../state/themes/mine.toml",
        "text = 'blue'\naccent = 'blurple'\n",
    );
    Terminal::console(&world, &["open", "--theme", "mine"])
        .resize(200, 24)
        .shows("line 2: `blurple`")
        .shows("BROWSING");
    world.configure("bell = true\nmouse = 3\n");
    Terminal::console(&world, &[])
        .resize(200, 24)
        .shows("config.toml: line 2")
        .shows("BROWSING");
}

#[test]
fn keys_can_be_rebound_and_no_color_means_none() {
    let world = World::of("coding");
    world.configure("theme = 'dark'\n[keys]\nshow_queue = 'a'\n");
    let mut console = Terminal::start(&world, &["env", "NO_COLOR=1", BINARY]);
    console.shows("a Queue").press("a").shows("Nothing waits");
    assert!(!console.written().contains("38;"));
}

#[test]
fn a_hook_that_vanishes_from_the_hosts_settings_is_missed_at_once() {
    let world = World::of("coding");
    world.run("connect claude").exits(0);
    let mut console = open(&world);
    assert!(!console.text().contains("✗ claude"));
    world.write("../home/.claude/settings.json", "{}");
    console
        .shows("Claude Code is not guarded")
        .shows("✗ claude")
        .press("C")
        .shows("Agent hosts")
        .press("\r")
        .shows("is connected");
    world.run("doctor claude").exits(0);
}

#[test]
fn the_demos_agents_ask_and_react_and_nothing_is_left() {
    let world = World::empty();
    let mut console = Terminal::console(&world, &["demo"]);
    console
        .shows("DEMO")
        .shows("Queue (")
        .shows("2 commits that no remote has")
        .shows("a copy is kept for 7 days")
        .reads_it()
        .press("y");
    // The agent's next call shows that the reset has run.
    console.press("5a").shows("git log --oneline -3");
    console
        .press("4u")
        .shows("notes/plan.md")
        .press("y")
        .shows("Undone")
        .press("q")
        .is_restored();
    assert!(console.child.wait().unwrap().success());
    assert_eq!(world.shell("find .. -type f").out, "");
}
