//! Shells, and their own commands.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["cd", "pushd", "popd"])
        .rules(&[always(&[ChangesFolder, Blind])])
        .examples(&[("cd /tmp && rm a", ""), ("cd src && rm a", "delete")]),
    program(&["echo", "printf"])
        .rules(&[always(&[Prints, Blind]), when(&[Flag(&["-v"])], &[Forgets])])
        .examples(&[
            ("echo .env", ""),
            ("echo $API_TOKEN", "access_private_data"),
        ]),
    program(&["pwd", "mktemp", "dirname", "realpath"])
        .value_options(&["-p", "--suffix"])
        .rules(&[always(&[Prints, Blind])])
        .examples(&[("rm -r $(mktemp -d)", ""), ("rm -r $(pwd)/src", "delete")]),
    program(&["sleep"])
        .rules(&[always(&[Duration(All), Blind])])
        .examples(&[("sleep 5", "")]),
    program(&["cat"])
        .rules(&[always(&[Prints])])
        .examples(&[("cat a.txt", ""), ("cat .env", "access_private_data")]),
    program(&["export", "declare", "typeset", "local", "readonly"])
        .rules(&[
            always(&[Declares, Blind]),
            when(&[NoMoreWords, NoFlag(&["-f", "-F"])], &[ReadsSecret]),
        ])
        .examples(&[("export A=1", ""), ("export", "access_private_data")]),
    program(&["read", "unset", "mapfile", "readarray", "getopts", "let"])
        .rules(&[always(&[Forgets, Blind])])
        .examples(&[
            ("d=/tmp/a; read d; rm -r src/$d", "delete"),
            ("unset A", ""),
        ]),
    program(&["set"])
        .rules(&[
            always(&[Blind]),
            when(&[NoMoreWords, NoFlag(&["-*"])], &[ReadsSecret]),
        ])
        .examples(&[("set -e", ""), ("set", "access_private_data")]),
    program(&["eval"])
        .rules(&[always(&[Script(Onward(1))])])
        .examples(&[("eval 'rm a'", "delete"), ("eval ls", "")]),
    program(&["source", "."])
        .rules(&[always(&[Sources])])
        .examples(&[
            ("source .venv/bin/activate", ""),
            (". .env", "access_private_data"),
        ]),
    program(&["trap"])
        .rules(&[always(&[Script(Nth(1))])])
        .examples(&[
            ("trap 'rm a' EXIT", "delete"),
            ("trap 'echo done' EXIT", ""),
        ]),
    program(&["alias"])
        .rules(&[always(&[Blind]), when(&[Word(&["*=*"])], &[Unsure])])
        .examples(&[("alias", ""), ("alias ls=rm", "unsure")]),
    program(&["disown"])
        .rules(&[always(&[KeepsRunning])])
        .examples(&[("disown", "long_running")]),
    program(&["coproc", "nohup", "setsid", "daemonize", "daemon"])
        .rules(&[always(&[KeepsRunning, Runs(Nth(1))])])
        .examples(&[("nohup ./serve", "long_running")]),
    program(&[
        "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh",
    ])
    .value_options(&["-o", "-O", "--rcfile", "--init-file"])
    .rules(&[
        when(&[Flag(&["-n"]), NoFlag(&["-c"])], &[Harmless]),
        when(&[Flag(&["-c"])], &[Script(Nth(1))]),
        when(&[NoFlag(&["-c", "--version", "--help"])], &[IsShell]),
    ])
    .examples(&[
        ("bash -c 'rm a'", "delete"),
        ("bash -n deploy.sh", ""),
        ("bash deploy.sh -n", "send publish"),
    ]),
];
