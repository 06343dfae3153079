//! Nothing typed is lost: on a full disk, in two consoles at once, or in an editor that outlives the console.

use nix::sys::signal::Signal;

use crate::support::{BINARY, Terminal, World, eventually};

const SAVE: &str = "\x13";
const OFFER: &str = "Recovered an unsaved draft";

fn open(world: &World) -> Terminal {
    let mut console = Terminal::console(world, &[]);
    console.shows("BROWSING");
    console
}

fn add_check(console: &mut Terminal, name: &str) {
    console
        .press(&format!("Go- {name}: it holds\x1b"))
        .shows(&format!("- {name}: it holds"))
        .shows("BROWSING");
}

fn quit(mut console: Terminal) {
    console.press("q").is_restored();
    assert!(console.child.wait().unwrap().success());
}

fn offered(world: &World, text: &str) -> Terminal {
    let mut console = Terminal::console(world, &[]);
    console.shows(OFFER).shows(text);
    console
}

/// The footer says BROWSING only when no dialog is open.
fn offers_nothing(world: &World) {
    quit(open(world));
    assert_eq!(
        world
            .shell("find ../state ../tmp -path '*drafts*' -type f")
            .out,
        ""
    );
}

#[test]
fn two_consoles_each_keep_their_own_draft() {
    let world = World::of("coding");
    let mut first = open(&world);
    add_check(&mut first, "first");
    let mut second = open(&world);
    add_check(&mut second, "second");
    assert!(!second.text().contains("- first"));
    quit(first);
    quit(second);

    let mut console = offered(&world, "- second");
    console
        .shows("1 other draft")
        .press("n")
        .shows("+ - first")
        .press("n")
        .shows("+ - second");
    console
        .press("X")
        .shows("+ - first")
        .press("\r")
        .shows("BROWSING");
    quit(console);

    let mut console = offered(&world, "- first");
    assert!(!console.text().contains("other draft"));
    console.press("X").shows("Discarded");
    quit(console);
    offers_nothing(&world);
}

#[test]
fn a_save_in_one_console_leaves_the_draft_of_another() {
    let world = World::of("coding");
    let mut typing = open(&world);
    let mut saving = open(&world);
    add_check(&mut saving, "saved");
    add_check(&mut typing, "unsaved");
    saving
        .press(SAVE)
        .shows("Review and save")
        .press("y")
        .shows("Saved");
    quit(saving);
    typing.signal(Signal::SIGKILL).child.wait().unwrap();

    let mut console = offered(&world, "+ - unsaved");
    assert!(!console.text().contains("other draft"));
    console
        .press("\r")
        .press(SAVE)
        .shows("This replaces an outside change")
        .press("y")
        .shows("Saved");
    quit(console);
    offers_nothing(&world);
}

#[test]
fn a_reverted_edit_is_kept_beside_the_owners_draft() {
    let world = World::of("coding");
    let mut console = open(&world);
    add_check(&mut console, "mine");
    quit(console);
    world.edit("send: with approval", "send: may");
    world.answer("ALIGNMENT.md", "no");
    offered(&world, "+ - send: may")
        .press("n")
        .shows("+ - mine");
}

#[test]
fn the_draft_that_0_1_0_kept_is_offered_until_it_is_discarded() {
    let world = World::of("coding");
    let row = (
        world.project.join("ALIGNMENT.md").display().to_string(),
        world.read("ALIGNMENT.md") + "- old: it holds\n",
        world.read(".alignment/settings.toml"),
    );
    world
        .database()
        .execute(
            "INSERT INTO drafts VALUES (?, 1790000000000, '', ?, ?, '')",
            row,
        )
        .unwrap();
    let mut console = offered(&world, "+ - old");
    console.press("\r").shows("BROWSING");
    quit(console);

    let mut console = offered(&world, "+ - old");
    console.press("X").shows("Discarded");
    quit(console);
    offers_nothing(&world);
}

#[test]
fn a_draft_goes_to_a_spare_folder_and_comes_back_when_it_can() {
    let world = World::of("coding");
    world.write("../state/drafts", "a file where the folder belongs");
    let mut console = open(&world);
    add_check(&mut console, "spare");
    console.shows("The draft is kept only in");
    console.signal(Signal::SIGKILL).child.wait().unwrap();

    let mut console = offered(&world, "+ - spare");
    console.press("\r").shows("BROWSING");
    add_check(&mut console, "more");
    console.shows("The draft is kept only in");
    world.shell("rm ../state/drafts").exits(0);
    console.until("the warning to go", |screen| {
        !screen.contents().contains("kept only in")
    });
    quit(console);
    assert_eq!(world.shell("find ../tmp -type f").out, "");
    offered(&world, "+ - more").shows("+ - spare");
}

#[test]
fn a_spare_folder_that_others_can_write_to_is_not_read() {
    let world = World::of("coding");
    world.write("../state/drafts", "a file where the folder belongs");
    let mut console = open(&world);
    add_check(&mut console, "spare");
    quit(console);
    world.shell("chmod 777 ../tmp/alignment-drafts-*").exits(0);
    let mut console = open(&world);
    add_check(&mut console, "more");
    console.shows("The draft is not kept");
}

/// A limit on the size of files makes every write fail, as on a full disk, and with no need to be root.
#[cfg(target_os = "linux")]
mod full_disk {
    use super::*;

    fn typed_on_a_full_disk(world: &World) -> Terminal {
        let mut console =
            Terminal::start(world, &["sh", "-c", "trap '' XFSZ; exec \"$0\"", BINARY]);
        console.shows("BROWSING");
        limit_files(world, &console, "0");
        add_check(&mut console, "precious");
        console.shows("The draft is not kept");
        console
    }

    fn limit_files(world: &World, console: &Terminal, size: &str) {
        world
            .shell(&format!(
                "prlimit --pid {} --fsize={size}:",
                console.child.process_id().unwrap()
            ))
            .exits(0);
    }

    #[test]
    fn the_warning_stays_until_a_retry_keeps_the_draft() {
        let world = World::of("coding");
        let mut console = typed_on_a_full_disk(&world);
        console
            .press("4")
            .shows("Nothing waits")
            .shows("The draft is not kept");
        limit_files(&world, &console, "unlimited");
        console.until("the warning to go", |screen| {
            !screen.contents().contains("not kept")
        });
        console.signal(Signal::SIGKILL).child.wait().unwrap();
        offered(&world, "+ - precious");
    }

    #[test]
    fn quitting_asks_first_and_then_prints_the_draft() {
        let world = World::of("coding");
        let mut console = typed_on_a_full_disk(&world);
        console
            .press("q")
            .shows("print it and quit")
            .press("q")
            .shows("BROWSING");
        console
            .press("q")
            .shows("print it and quit")
            .press("y")
            .is_restored();
        console
            .shows("- precious: it holds")
            .shows("could not be kept");
        assert_eq!(console.child.wait().unwrap().exit_code(), 2);
    }

    #[test]
    fn a_signal_prints_the_draft() {
        let world = World::of("coding");
        let mut console = typed_on_a_full_disk(&world);
        console
            .signal(Signal::SIGTERM)
            .is_restored()
            .shows("- precious: it holds")
            .shows("could not be kept");
    }
}

/// Opens an editor that runs the script, in which `$1` is the copy, and then waits for a line.
fn in_editor(world: &World, script: &str) -> Terminal {
    world.write(
        "../edit.sh",
        format!("echo \"$1\" > ../copy; {script}; echo Editing; read line"),
    );
    let mut console = Terminal::start(world, &["env", "EDITOR=sh ../edit.sh", BINARY]);
    console.shows("BROWSING").press("E").shows("Editing");
    console
}

/// The console leads its terminal's session, so its editor is hung up on as well.
fn kill(mut console: Terminal) {
    console.signal(Signal::SIGKILL).child.wait().unwrap();
}

#[test]
fn text_written_in_the_editor_is_offered_after_a_kill() {
    let world = World::of("coding");
    let console = in_editor(&world, "echo '- written: it holds' >> \"$1\"");
    quit(open(&world));
    kill(console);

    let mut console = offered(&world, "+ - written");
    console
        .shows("left in $EDITOR")
        .press("\r")
        .press(SAVE)
        .shows("Review and save");
    assert!(!console.text().contains("outside change"));
    console.press("y").shows("Saved");
    assert!(
        world
            .read("ALIGNMENT.md")
            .ends_with("- written: it holds\n")
    );
    console.signal(Signal::SIGTERM).child.wait().unwrap();
    offers_nothing(&world);
}

#[test]
fn text_that_the_editor_rescues_on_a_hangup_is_offered() {
    let world = World::of("coding");
    // Like an editor it holds the text in memory, since the console may remove its copy first.
    let as_nano_does = r#"text=$(cat "$1"); trap 'printf "%s\n- rescued: it holds\n" "$text" > "$1.save"; exit 1' HUP"#;
    let mut console = in_editor(&world, as_nano_does);
    world
        .shell(&format!(
            "kill -HUP -{}",
            console.child.process_id().unwrap()
        ))
        .exits(0);
    console.child.wait().unwrap();
    let rescued = format!("{}.save", world.read("../copy").trim());
    eventually(
        || rescued.clone(),
        || {
            std::fs::read_to_string(&rescued)
                .ok()
                .filter(|text| text.contains("rescued"))
        },
    );
    offered(&world, "+ - rescued");
}

#[test]
fn what_an_editor_writes_after_the_offer_is_not_removed_with_it() {
    let world = World::of("coding");
    kill(in_editor(&world, "echo '- early: it holds' >> \"$1\""));
    let mut console = offered(&world, "+ - early");
    world
        .shell("echo '- late: it holds' >> \"$(cat ../copy)\"")
        .exits(0);
    console.press("X").shows("Discarded");
    quit(console);
    offered(&world, "+ - late");
}

#[test]
fn an_editors_file_that_we_cannot_read_is_named_and_left() {
    let world = World::of("coding");
    let script = "printf 'caf\\351' >> \"$1\"; : > \"$(dirname \"$1\")/.$(basename \"$1\").swp\"";
    kill(in_editor(&world, script));
    Terminal::console(&world, &[])
        .shows("vim -r")
        .shows("UTF-8")
        .press("\r")
        .shows("BROWSING");
    assert!(
        std::fs::read(world.read("../copy").trim())
            .unwrap()
            .ends_with(b"caf\xe9")
    );
}

#[test]
fn an_editor_that_changes_nothing_leaves_nothing() {
    let world = World::of("coding");
    let mut console = in_editor(&world, ":");
    console.press("\r").shows("BROWSING");
    quit(console);
    offers_nothing(&world);
}
