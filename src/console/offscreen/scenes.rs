//! Every pane and overlay, with the keys that lead to it in the demo.

pub struct Scene {
    pub name: &'static str,
    pub keys: &'static str,
    pub is_first_run: bool,
}

const fn scene(name: &'static str, keys: &'static str) -> Scene {
    Scene {
        name,
        keys,
        is_first_run: false,
    }
}

/// Lets agents delete, and then goes on with the given keys.
macro_rules! loosened {
    ($keys:literal) => {
        concat!(
            r#"/ "delete: with" enter esc end i ctrl-w ctrl-w "may" esc "#,
            $keys
        )
    };
}

pub const SCENES: &[Scene] = &[
    Scene {
        is_first_run: true,
        ..scene("first-run", "home")
    },
    Scene {
        is_first_run: true,
        ..scene("starter-form", "enter")
    },
    scene("edit", loosened!(r#"down end i ctrl-w ctrl-w "nevr" esc"#)),
    scene("completion", r#"/ "unsure: stop" enter esc o "- " tab"#),
    scene("flips", loosened!("v")),
    scene("review", loosened!("ctrl-s")),
    scene("settings", r#"S tab ctrl-a "75""#),
    scene("layers", "L"),
    scene("changes", "2 down"),
    scene("evals", loosened!("3")),
    scene("try-a-step", r#"3 t "git push --force""#),
    scene(
        "house-rules",
        r#"H G i enter "[[rule]]" enter "command = 'git push'" enter "branch = '@side'" enter "verdict = 'may'" enter "covers = ['send', 'publish']" esc"#,
    ),
    scene("queue", "4 down"),
    scene("undo", r#"5 a / "thumbs" enter u"#),
    scene("grant", "4 down down g right"),
    scene("make-a-rule", "4 down down r"),
    scene("several-asks", "4 A y"),
    scene("tasks", "5 down down"),
    scene("story", "5 down down enter G"),
    scene("send-a-note", r#"5 m "Leave the fixtures alone""#),
    scene("activity", "5 a down down down down down down"),
    scene("filter", "5 a f"),
    scene("hits", "5 a H"),
    scene("report", r#"5 a f "reset" enter r"#),
    scene("scores", "6"),
    scene("traces", "6 t"),
    scene("record-a-run", "6 r down enter"),
    scene("decisions", "7 down"),
    scene("add-a-decision", "7 a"),
    scene("palette", r#": "fi""#),
    scene("help", "4 ?"),
    scene("themes", "T"),
];
