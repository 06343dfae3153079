//! Every screen, on the demo's project.

use ratatui::buffer::Cell;

use super::*;
use crate::base::Keyword;
use crate::console::command::Command;

const SMALL: Size = Size::new(80, 24);

fn demo() -> Demo {
    let demo = Demo::new().unwrap();
    demo.ask_at_once().unwrap();
    demo
}

fn at(demo: &Demo, keys: &'static str) -> Offscreen {
    Offscreen::of(
        &Scene {
            name: "",
            keys,
            is_first_run: false,
        },
        demo,
        "dark",
        SMALL,
    )
    .unwrap()
}

fn text(console: &mut Offscreen) -> String {
    let screen = console.screen();
    let mut text = String::new();
    for cells in screen.content.chunks(screen.area.width.into()) {
        let line: String = cells.iter().map(Cell::symbol).collect();
        text.push_str(line.trim_end());
        text.push('\n');
    }
    text
}

/// Dates, times, ages and countdowns are all that may differ between two runs. An overlay's edge can cut one short.
fn timeless(text: &str) -> String {
    let ages = regex_lite::Regex::new(r"waiting (\d[sm] ?|\d\d[sm])").unwrap();
    // A picture gives the width of each run of text, which grows with an age.
    let widths = regex_lite::Regex::new(r#" textLength="\d+""#).unwrap();
    let times =
        regex_lite::Regex::new(r"\d{4}-\d\d-\d\d|\d?\d[:-]\d\d(:\d\d)?| \d\d[:-]<").unwrap();
    let text = ages.replace_all(text, "waiting ###");
    let text = widths.replace_all(&text, "");
    times
        .replace_all(&text, |found: &regex_lite::Captures<'_>| {
            "#".repeat(found[0].len())
        })
        .into()
}

#[test]
fn each_screen_at_80_by_24() {
    let demo = demo();
    for scene in SCENES {
        let mut console = Offscreen::of(scene, &demo, "dark", SMALL).unwrap();
        insta::assert_snapshot!(scene.name, timeless(&text(&mut console)));
    }
}

#[test]
fn the_pictures_in_the_manual_are_current() {
    for (name, picture) in pictures(&demo(), "dark", super::super::PICTURE_SIZE).unwrap() {
        let kept = std::fs::read_to_string(format!(
            "{}/docs/pictures/{name}.svg",
            env!("CARGO_MANIFEST_DIR")
        ));
        let is_current = timeless(&kept.unwrap()) == timeless(&picture);
        assert!(
            is_current,
            "{name}.svg is stale: run `cargo run -- demo --pictures docs/pictures`"
        );
    }
}

#[test]
fn no_size_fails_and_the_screen_comes_back_whole() {
    let demo = demo();
    for scene in SCENES {
        let mut console = Offscreen::of(scene, &demo, "default", SMALL).unwrap();
        let tabs = text(&mut console).lines().next().unwrap().to_owned();
        for width in [0, 1, 2, 3, 5, 8, 13, 21, 40, 79, 110, 120, 300] {
            for height in [0, 1, 2, 3, 4, 5, 7, 12, 17, 70] {
                console.size = Size::new(width, height);
                console.screen();
            }
        }
        console.size = SMALL;
        assert!(text(&mut console).starts_with(&tabs), "{}", scene.name);
    }
}

#[test]
fn no_run_of_keys_fails() {
    // All but those that would leave the console or write outside the demo's folder.
    let keys: Vec<_> = Command::ALL
        .iter()
        .flat_map(|command| command.default_keys())
        .filter(|key| !["E", "ctrl-e"].contains(key))
        .chain(&[
            "é",
            "漢",
            "-",
            "shift-left",
            "enter",
            "enter",
            "esc",
            "esc",
            "down",
        ])
        .collect();
    let demo = demo();
    let mut seed = 7_u64;
    let mut console = at(&demo, "");
    for _ in 0..3000 {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        console.press(keys[(seed >> 33) as usize % keys.len()]);
    }
    console.press("esc esc esc esc esc esc 4");
    assert!(text(&mut console).contains("Waiting"));
}

#[test]
fn an_answer_key_is_ignored_just_after_the_selection_moves() {
    let demo = demo();
    let mut console = at(&demo, "4 down");
    console
        .app
        .handle(Event::Key(crossterm::event::KeyCode::Char('y').into()));
    assert!(text(&mut console).contains("Queue (3)"));
}

#[test]
fn a_flip_leads_to_its_line_and_undo_takes_it_back() {
    let demo = demo();
    let mut console = at(&demo, r#"/ "delete: with" enter esc space space G v enter"#);
    assert!(text(&mut console).contains("delete  ask → allowed"));
    assert!(text(&mut console).contains("- delete: may"));
    console.press("u u");
    assert!(text(&mut console).contains("Nothing is looser"));
}

#[test]
fn an_old_version_is_restored_as_a_draft() {
    let demo = demo();
    let mut console = at(&demo, "2 G R");
    console.press("esc");
    assert!(
        text(&mut console).contains("blocked → ask"),
        "{}",
        text(&mut console)
    );
    assert!(
        std::fs::read_to_string(&demo.file.path)
            .unwrap()
            .contains("access_private_data: never")
    );
}

#[test]
fn one_key_adds_the_case_that_a_new_rule_lacks() {
    let demo = demo();
    let mut console = at(
        &demo,
        r#"/ "unsure: stop" enter esc o "- run_code over 7: stop and ask" esc 3"#,
    );
    assert!(
        text(&mut console).contains("no case guards run_code over 7"),
        "{}",
        text(&mut console)
    );
    console.press("m");
    assert!(!text(&mut console).contains("no case guards run_code over 7"));
}

#[test]
fn an_unsure_step_needs_approval_even_where_the_draft_only_reports_it() {
    let demo = demo();
    let mut console = at(
        &demo,
        r#"/ "unsure: stop" enter esc end i ctrl-w ctrl-w ctrl-w "report" esc"#,
    );
    let screen = text(&mut console);
    assert!(screen.contains("unsure: report"), "{screen}");
    console.press(r#"3 t tab tab "run_code" tab tab tab tab tab tab right right"#);
    let screen = text(&mut console);
    assert!(screen.contains("‹ unsure ›"), "{screen}");
    assert!(screen.contains("Verdict  ask"), "{screen}");
    assert!(
        screen.contains("what cannot be checked needs a yes"),
        "{screen}"
    );
}
