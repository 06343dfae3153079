//! Interpreters, and the code that they are given.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["python", "pypy", "ipython", "py"])
        .value_options(&["-c", "-W", "-X"])
        .rules(&[
            always(&[Code(ValueOf(&["-c"]))]),
            when(&[Flag(&["-m"])], &[Runs(Nth(1))]),
            when(
                &[NoFlag(&["-c", "-m", "-V", "--version", "-h", "--help"])],
                &[IsInterpreter],
            ),
        ]),
    program(&["node", "nodejs", "tsx", "ts-node"])
        .value_options(&[
            "-e",
            "-p",
            "-r",
            "--eval",
            "--print",
            "--require",
            "--import",
        ])
        .rules(&[
            always(&[Code(ValueOf(&["-e", "-p", "--eval", "--print"]))]),
            when(
                &[NoFlag(&[
                    "-e",
                    "-p",
                    "--eval",
                    "--print",
                    "-v",
                    "--version",
                    "--test",
                    "-h",
                    "--help",
                    "--run",
                ])],
                &[IsInterpreter],
            ),
        ]),
    program(&["ruby", "php", "lua", "rscript", "Rscript", "osascript"])
        .value_options(&["-e", "-r", "-I"])
        .rules(&[
            always(&[Code(ValueOf(&["-e", "-r"]))]),
            when(
                &[NoFlag(&["-e", "-r", "-v", "--version", "-S", "-m", "-i"])],
                &[IsInterpreter],
            ),
        ]),
    program(&["perl"])
        .value_options(&["-e", "-E", "-M", "-I"])
        .rules(&[
            always(&[Code(ValueOf(&["-e", "-E"]))]),
            when(&[Flag(&["-i", "-i*"])], &[Rewrites(All)]),
            when(&[NoFlag(&["-e", "-E", "-v", "-V"])], &[IsInterpreter]),
        ]),
    program(&["deno"]).rules(&[
        when(&[Word(&["eval"])], &[Code(Nth(1))]),
        when(&[Word(&["task"])], &[RunsTasks(Runner::Deno)]),
        when(&[Word(&["publish", "deploy"])], &[Publishes, Sends]),
    ]),
];
