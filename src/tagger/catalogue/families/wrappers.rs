//! Programs that run another command.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["command", "builtin"])
        .rules(&[
            always(&[Runs(Nth(1))]),
            when(&[Flag(&["-v", "-V"])], &[Harmless]),
        ])
        .examples(&[("command rm a", "delete"), ("command -v rm", "")]),
    program(&["sudo", "doas", "pkexec", "run0"])
        .value_options(&[
            "-u", "-g", "-p", "-C", "-h", "-U", "-D", "--user", "--group",
        ])
        .rules(&[
            always(&[Runs(Nth(1))]),
            when(&[NoMoreWords, Flag(&["-i", "-s"])], &[IsShell]),
        ])
        .examples(&[("sudo -u x rm a", "delete"), ("sudo ls", "")]),
    program(&["su", "runuser"])
        .value_options(&["-c", "-s", "-u", "-g", "--command"])
        .rules(&[
            always(&[Script(ValueOf(&["-c", "--command"])), Runs(AfterDashes)]),
            when(&[NoFlag(&["-c", "--command", "-u"])], &[Unsure]),
        ])
        .examples(&[("su x -c 'rm a'", "delete"), ("su x", "unsure")]),
    program(&["env"])
        .value_options(&["-u", "-C", "-S", "--unset", "--chdir", "--split-string"])
        .rules(&[
            always(&[
                Folder(ValueOf(&["-C", "--chdir"])),
                Script(ValueOf(&["-S", "--split-string"])),
            ]),
            always(&[Runs(Nth(1))]),
            when(
                &[
                    NoMoreWords,
                    NoFlag(&["-S", "--split-string", "-i", "--help", "--version"]),
                ],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("env A=1 rm a", "delete"),
            ("env A=1 ls", ""),
            ("env", "access_private_data"),
        ]),
    program(&[
        "exec",
        "time",
        "nice",
        "ionice",
        "stdbuf",
        "unbuffer",
        "chronic",
        "caffeinate",
        "busybox",
        "xvfb-run",
        "fakeroot",
        "proxychains",
        "torsocks",
        "strace",
        "ltrace",
        "valgrind",
        "catchsegv",
        "unshare",
        "nsenter",
        "bwrap",
        "firejail",
        "cross-env",
        "with-contenv",
        "winpty",
    ])
    .value_options(&["-n", "-o", "-e", "-f", "-a", "--format", "--output"])
    .rules(&[always(&[Runs(Nth(1))])])
    .examples(&[("nice -n 5 rm a", "delete"), ("time ls", "")]),
    program(&["timeout", "gtimeout"])
        .value_options(&["-s", "-k", "--signal", "--kill-after"])
        .rules(&[always(&[Duration(Nth(1)), Runs(Nth(2))])])
        .examples(&[("timeout 9 rm a", "delete"), ("timeout 9 ls", "")]),
    program(&["taskset", "chrt", "gosu", "su-exec", "chroot", "faketime"])
        .value_options(&["-s", "-k", "--signal", "--kill-after"])
        .rules(&[always(&[Runs(Nth(2))])])
        .examples(&[("gosu app rm a", "delete"), ("taskset 1 ls", "")]),
    program(&["flock"])
        .value_options(&["-w", "-E", "-c", "--timeout", "--command"])
        .rules(&[
            when(
                &[Flag(&["-c", "--command"])],
                &[Script(ValueOf(&["-c", "--command"]))],
            ),
            always(&[Runs(Nth(2))]),
        ])
        .examples(&[("flock /tmp/l rm a", "delete"), ("flock /tmp/l -c ls", "")]),
    program(&["watch"])
        .value_options(&["-n", "--interval"])
        .rules(&[always(&[Script(Onward(1)), KeepsRunning])])
        .examples(&[("watch -n 1 ls", "long_running")]),
    program(&["entr", "nodemon", "watchexec"])
        .rules(&[always(&[KeepsRunning, Runs(Nth(1))])])
        .examples(&[("nodemon app.js", "long_running")]),
    program(&["hyperfine"])
        .value_options(&[
            "-w",
            "-r",
            "-p",
            "--warmup",
            "--runs",
            "--prepare",
            "--setup",
            "--cleanup",
            "--export-json",
        ])
        .rules(&[always(&[
            Script(Nth(1)),
            Script(Nth(2)),
            Script(Nth(3)),
            Script(ValueOf(&["-p", "--prepare", "--setup", "--cleanup"])),
        ])])
        .examples(&[("hyperfine -p 'rm a' ls", "delete"), ("hyperfine ls", "")]),
    program(&["nix-shell", "script"])
        .value_options(&["--run", "--command", "-c"])
        .rules(&[always(&[Script(ValueOf(&["--run", "--command", "-c"]))])])
        .examples(&[
            ("nix-shell --run 'rm a'", "delete"),
            ("nix-shell --run ls", ""),
        ]),
    program(&["xargs", "parallel"])
        .value_options(&[
            "-I",
            "-J",
            "-n",
            "-P",
            "-L",
            "-d",
            "-E",
            "-s",
            "-a",
            "-j",
            "--max-args",
            "--max-procs",
            "--delimiter",
            "--arg-file",
        ])
        .rules(&[always(&[Feeds])])
        .examples(&[("echo a | xargs rm", "delete"), ("ls | xargs wc", "")]),
    program(&["find", "fd", "fdfind"])
        .rules(&[always(&[Finds, Blind])])
        .examples(&[("find src -delete", "delete"), ("find . -name .env", "")]),
    program(&["doppler", "op", "infisical", "chamber"])
        .rules(&[
            when(&[Word(&["run", "exec"])], &[Runs(AfterDashes), ReadsSecret]),
            when(
                &[Word(&["secrets", "read", "inject", "export", "env"])],
                &[ReadsSecret],
            ),
            when(
                &[Word(&["item", "document"]), Word(&["get"])],
                &[ReadsSecret],
            ),
            when(&[LaterWord(&["delete"])], &[Destroys]),
        ])
        .examples(&[
            ("op read op://a/b", "access_private_data"),
            ("op whoami", ""),
        ]),
    program(&["tmux"])
        .value_options(&["-s", "-t", "-n", "-c", "-x", "-y", "-L", "-S", "-f", "-F"])
        .rules(&[
            always(&[Blind]),
            when(
                &[Word(&[
                    "new",
                    "new-session",
                    "new-window",
                    "neww",
                    "split-window",
                    "splitw",
                ])],
                &[KeepsRunning, Script(Onward(1))],
            ),
            when(&[Word(&["send-keys", "send"])], &[Script(Nth(1))]),
            when(&[Word(&["run-shell", "run"])], &[Script(Nth(1))]),
        ])
        .examples(&[("tmux new -d ./serve", "long_running"), ("tmux ls", "")]),
    program(&["screen"])
        .value_options(&["-S", "-c", "-p", "-t"])
        .rules(&[when(
            &[Flag(&["-d", "-D"]), Flag(&["-m"])],
            &[KeepsRunning, Runs(Nth(1))],
        )])
        .examples(&[("screen -dm ./serve", "long_running"), ("screen -ls", "")]),
];
