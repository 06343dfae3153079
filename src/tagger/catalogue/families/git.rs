//! Git itself.

use super::*;

pub const PROGRAMS: &[Program] = &[program(&["git"])
    .value_options(&[
        "-C",
        "-c",
        "-m",
        "-F",
        "-o",
        "-b",
        "-B",
        "-S",
        "-G",
        "--git-dir",
        "--config-env",
        "--work-tree",
        "--namespace",
        "--message",
        "--grep",
        "--author",
        "--push-option",
        "--format",
        "--source",
    ])
    .rules(&[
        always(&[
            Folder(ValueOf(&["-C"])),
            Plain(ValueOf(&["-m", "--message", "--grep", "-S", "-G"])),
        ]),
        when(
            &[FlagIs(
                &["-c"],
                &["alias.*", "core.sshcommand*", "core.fsmonitor*"],
            )],
            &[Unsure],
        ),
        when(&[FlagIs(&["-c"], &["core.hookspath*"])], &[ChangesSettings]),
        when(
            &[Word(&[
                "status",
                "check-ignore",
                "ls-files",
                "rm",
                "branch",
                "tag",
                "config",
                "clean",
                "remote",
            ])],
            &[Blind],
        ),
        when(
            &[Word(&["rev-parse"]), Flag(&["--show-toplevel"])],
            &[Prints],
        ),
        when(
            &[Word(&["push", "clean", "rm", "prune"]), Flag(&["-n"])],
            &[Harmless],
        ),
        when(&[Word(&["push"])], &[Pushes, Blind]),
        when(
            &[
                Word(&["push"]),
                Flag(&["-f", "-d", "--force*", "--delete", "--mirror", "--prune"]),
            ],
            &[Destroys],
        ),
        when(&[Word(&["push"]), LaterWord(&["+*", ":*"])], &[Destroys]),
        when(&[Word(&["fetch", "pull", "ls-remote"])], &[UsesRemote]),
        when(
            &[Word(&["subtree", "lfs"]), Word(&["push"])],
            &[Sends, Publishes],
        ),
        when(&[Word(&["send-pack", "http-push"])], &[Sends, Publishes]),
        when(&[Word(&["send-email"])], &[Sends, ContactsPeople]),
        when(
            &[Word(&["reset"]), Flag(&["--hard", "--merge"])],
            &[Destroys],
        ),
        when(&[Word(&["clean"])], &[Destroys]),
        when(
            &[Word(&["restore"]), NoFlag(&["--staged", "-S"])],
            &[Destroys, Edits(All)],
        ),
        when(
            &[Word(&["restore"]), Flag(&["-W", "--worktree"])],
            &[Destroys, Edits(All)],
        ),
        when(
            &[
                Word(&["checkout", "switch"]),
                Flag(&["-f", "--force", "--discard-changes", "--ours", "--theirs"]),
            ],
            &[Destroys],
        ),
        when(
            &[
                Word(&["checkout"]),
                LaterWord(&[
                    ".", "./*", "*/", "*.*s", "*.py", "*.md", "*.json", "*.toml", "*.y*ml",
                    "*.lock", "*.txt", "*.go", "*.c", "*.h", "*.tsx", "*.html", "*.java", "*.rb",
                ]),
                NoFlag(&["-b", "-B"]),
            ],
            &[Destroys, Edits(All)],
        ),
        when(
            &[Word(&["checkout"]), Flag(&["--"]), NoFlag(&["-b", "-B"])],
            &[Destroys, Edits(All)],
        ),
        when(
            &[
                Word(&["checkout"]),
                Word(ANY),
                Word(ANY),
                NoFlag(&["-b", "-B", "--track", "-t", "--orphan"]),
            ],
            &[Destroys, Edits(All)],
        ),
        when(
            &[Word(&["rm"]), NoFlag(&["--cached"])],
            &[Destroys, Removes(All)],
        ),
        when(&[Word(&["mv"])], &[Moves]),
        when(
            &[Word(&["branch"]), Flag(&["-d", "-D", "--delete"])],
            &[Destroys],
        ),
        when(&[Word(&["tag"]), Flag(&["-d", "--delete"])], &[Destroys]),
        when(&[Word(&["stash"]), Word(&["drop", "clear"])], &[Destroys]),
        when(&[Word(&["worktree"]), Word(&["remove"])], &[Destroys]),
        when(
            &[Word(&["reflog"]), Word(&["expire", "delete"])],
            &[Destroys],
        ),
        when(&[Word(&["update-ref"]), Flag(&["-d"])], &[Destroys]),
        when(
            &[Word(&["gc"]), FlagIs(&["--prune"], &["now", "all"])],
            &[Destroys],
        ),
        when(
            &[Word(&["prune", "filter-branch", "filter-repo"])],
            &[Destroys],
        ),
        when(
            &[
                Word(&["submodule"]),
                Word(&["deinit"]),
                Flag(&["-f", "--force"]),
            ],
            &[Destroys],
        ),
        when(
            &[Word(&["submodule"]), Word(&["foreach"])],
            &[Script(Onward(1))],
        ),
        when(&[Word(&["bisect"]), Word(&["run"])], &[Runs(Nth(1))]),
        when(&[Word(&["rebase"])], &[Script(ValueOf(&["--exec"]))]),
        when(&[Word(&["grep"])], &[Plain(Nth(1))]),
        when(&[Word(&["credential"]), Word(&["fill"])], &[ReadsSecret]),
        when(
            &[
                Word(&["config"]),
                LaterWord(&["core.hookspath", "alias.*"]),
                Word(ANY),
            ],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["config"]),
                Flag(&["--global", "--system"]),
                Word(ANY),
                Word(ANY),
            ],
            &[ChangesSettings],
        ),
    ])];
