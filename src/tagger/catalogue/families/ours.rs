//! This program.

use super::*;

pub const PROGRAMS: &[Program] = &[program(&["alignment"])
    .value_options(&[
        "--format",
        "--file",
        "--pane",
        "--theme",
        "--project",
        "--task",
    ])
    .rules(&[
        always(&[Ours, Blind]),
        when(
            &[NoMoreWords, NoFlag(&["-h", "-V", "--version"])],
            &[OwnerOnly],
        ),
        when(
            &[Word(&[
                "open",
                "demo",
                "init",
                "answer",
                "accept",
                "disconnect",
                "void",
                "prune",
                "hook",
                "serve",
            ])],
            &[OwnerOnly],
        ),
        when(
            &[Word(&["grant", "token"]), NoWord(&["list"])],
            &[OwnerOnly],
        ),
        when(
            &[
                Word(&["decisions"]),
                Word(&["rate", "add", "import", "setup"]),
            ],
            &[OwnerOnly],
        ),
        when(
            &[Word(&["score"]), Flag(&["--import", "--bind"])],
            &[OwnerOnly],
        ),
        when(&[Word(&["connect"])], &[ChangesSettings]),
        when(&[Word(&["settings"]), Word(&["set"])], &[ChangesSettings]),
        when(&[Word(&["fmt"]), NoFlag(&["--check"])], &[ChangesSettings]),
        when(&[Word(&["lint"]), Flag(&["--fix"])], &[ChangesSettings]),
        when(
            &[Word(&["aap", "man"])],
            &[Puts(ValueOf(&["-o", "--output"]))],
        ),
    ])];
