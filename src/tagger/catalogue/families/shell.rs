//! Shells, and their own commands.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["cd", "pushd", "popd"]).rules(&[always(&[ChangesFolder, Blind])]),
    program(&["echo", "printf"])
        .rules(&[always(&[Prints, Blind]), when(&[Flag(&["-v"])], &[Forgets])]),
    program(&["pwd", "mktemp", "dirname", "realpath"])
        .value_options(&["-p", "--suffix"])
        .rules(&[always(&[Prints, Blind])]),
    program(&["sleep"]).rules(&[always(&[Duration(All), Blind])]),
    program(&["cat"]).rules(&[always(&[Prints])]),
    program(&["export", "declare", "typeset", "local", "readonly"]).rules(&[
        always(&[Declares, Blind]),
        when(&[NoMoreWords, NoFlag(&["-f", "-F"])], &[ReadsSecret]),
    ]),
    program(&["read", "unset", "mapfile", "readarray", "getopts", "let"])
        .rules(&[always(&[Forgets, Blind])]),
    program(&["set"]).rules(&[
        always(&[Blind]),
        when(&[NoMoreWords, NoFlag(&["-*"])], &[ReadsSecret]),
    ]),
    program(&["eval"]).rules(&[always(&[Script(Onward(1))])]),
    program(&["source", "."]).rules(&[always(&[Sources])]),
    program(&["trap"]).rules(&[always(&[Script(Nth(1))])]),
    program(&["alias"]).rules(&[always(&[Blind]), when(&[Word(&["*=*"])], &[Unsure])]),
    program(&["disown"]).rules(&[always(&[KeepsRunning])]),
    program(&["coproc", "nohup", "setsid", "daemonize", "daemon"])
        .rules(&[always(&[KeepsRunning, Runs(Nth(1))])]),
    program(&[
        "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh",
    ])
    .value_options(&["-o", "-O", "--rcfile", "--init-file"])
    .rules(&[
        when(&[Flag(&["-n"]), NoFlag(&["-c"])], &[Harmless]),
        when(&[Flag(&["-c"])], &[Script(Nth(1))]),
        when(&[NoFlag(&["-c", "--version", "--help"])], &[IsShell]),
    ]),
];
