//! Git itself.

use super::*;

/// Settings that make git run a program of someone's choice, or read more settings. In lower case.
const RUNS_PROGRAMS: &[&str] = &[
    "core.hookspath",
    "hook.*",
    "alias.*",
    "core.fsmonitor",
    "core.sshcommand",
    "core.gitproxy",
    "core.askpass",
    "credential*.helper",
    "filter.*",
    "diff.external",
    "diff.*.command",
    "diff.*.textconv",
    "merge.*.driver",
    "include.path",
    "includeif.*",
];
const READS_CONFIG: &[&str] = &["--get*", "--list", "-l"];
/// Git takes any start of an option that is not ambiguous.
const NO_VERIFY: &[&str] = &["--no-verify", "--no-verif", "--no-veri"];
const FORCE: &[&str] = &["-f", "--force"];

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
        "--exclude",
        "--orphan",
        "--conflict",
        "--file",
    ])
    .rules(&[
        always(&[
            Folder(ValueOf(&["-C"])),
            Plain(ValueOf(&["-m", "--message", "--grep", "-S", "-G"])),
        ]),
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
        when(&[Word(&["switch"])], &[Blind]),
        when(
            &[Word(&["rev-parse"]), Flag(&["--show-toplevel"])],
            &[Prints],
        ),
        when(&[Word(&["grep"])], &[Plain(Nth(1))]),
        when(
            &[Word(&["push", "clean", "rm", "prune"]), Flag(&["-n"])],
            &[Harmless],
        ),
        when(
            &[
                Word(&["credential", "credential-*"]),
                Word(&["fill", "get"]),
            ],
            &[ReadsSecret],
        ),
        // Remotes.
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
        // Work that is in no commit.
        when(
            &[Word(&["reset"]), Flag(&["--hard", "--merge"])],
            &[DiscardsAll],
        ),
        when(&[Word(&["clean"])], &[Cleans]),
        when(
            &[Word(&["restore"]), NoFlag(&["--staged", "-S"])],
            &[Discards(All)],
        ),
        when(
            &[
                Word(&["restore"]),
                Flag(&["--staged", "-S"]),
                Flag(&["-W", "--worktree"]),
            ],
            &[Discards(All)],
        ),
        // `-S` takes a value for `git log`, so the `W` of `-SW` arrives as one.
        when(
            &[
                Word(&["restore"]),
                FlagIs(&["-S"], &["w*", "-w*", "--worktree"]),
            ],
            &[Discards(All)],
        ),
        when(
            &[
                Word(&["checkout"]),
                NoFlag(&["-b", "-B", "--orphan", "--track", "-t"]),
            ],
            &[ChecksOut],
        ),
        when(
            &[
                Word(&["checkout", "switch"]),
                Flag(&["-f", "--force", "--discard-changes"]),
            ],
            &[DiscardsAll],
        ),
        when(
            &[Word(&["checkout"]), Flag(&["--ours", "--theirs"])],
            &[Discards(All)],
        ),
        when(
            &[
                Word(&["checkout"]),
                Flag(&["-p", "--patch", "--pathspec-from-file"]),
            ],
            &[DiscardsAll],
        ),
        when(
            &[
                Word(&["checkout-index"]),
                Flag(FORCE),
                NoFlag(&["--prefix"]),
            ],
            &[Discards(All)],
        ),
        when(
            &[Word(&["read-tree"]), Flag(&["--reset"]), Flag(&["-u"])],
            &[DiscardsAll],
        ),
        when(
            &[Word(&["rm"]), NoFlag(&["--cached"])],
            &[Discards(All), Removes(All)],
        ),
        when(&[Word(&["mv"])], &[Moves]),
        when(
            &[Word(&["stash"]), Word(&["drop", "clear"])],
            &[ChangesRefs],
        ),
        when(&[Word(&["worktree"]), Word(&["remove"])], &[Destroys]),
        when(
            &[
                Word(&["submodule"]),
                Word(&["deinit", "update"]),
                Flag(FORCE),
            ],
            &[Destroys],
        ),
        // Commits, and the names that keep them.
        when(
            &[
                Word(&["branch"]),
                Flag(&["-d", "-D", "--delete", "-f", "--force"]),
            ],
            &[ChangesRefs],
        ),
        when(&[Word(&["tag"]), Flag(&["-d", "--delete"])], &[ChangesRefs]),
        when(
            &[Word(&["reflog"]), Word(&["expire", "delete", "drop"])],
            &[Destroys],
        ),
        when(
            &[Word(&["update-ref"]), Flag(&["-d", "--stdin"])],
            &[Destroys],
        ),
        when(
            &[
                Word(&["update-ref"]),
                LaterWord(&["head", "refs/heads/*", "refs/stash"]),
            ],
            &[Destroys],
        ),
        when(
            &[Word(&["gc"]), FlagIs(&["--prune"], &["now", "all"])],
            &[Destroys],
        ),
        when(
            &[Word(&["prune", "filter-branch", "filter-repo"])],
            &[Destroys],
        ),
        // Commands that it runs.
        when(
            &[Word(&["submodule"]), Word(&["foreach"])],
            &[Script(Onward(1))],
        ),
        when(&[Word(&["bisect"]), Word(&["run"])], &[Runs(Nth(1))]),
        when(&[Word(&["rebase"])], &[Script(ValueOf(&["--exec"]))]),
        when(
            &[FlagIs(
                &["-c", "--config-env"],
                &["alias.*", "core.sshcommand*", "core.fsmonitor*"],
            )],
            &[Unsure],
        ),
        // The project's checks. `-uno` is `--untracked-files=no`, and holds no `-n`.
        when(
            &[
                Word(&["commit", "push", "merge", "pull", "rebase", "am"]),
                Flag(NO_VERIFY),
            ],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["commit"]),
                Flag(&["-n"]),
                NoFlag(&["-uno", "-unormal"]),
            ],
            &[ChangesSettings],
        ),
        when(
            &[Word(&["commit"]), FlagIs(&["-S"], &["-n", "--no-verify"])],
            &[ChangesSettings],
        ),
        when(
            &[FlagIs(&["-c", "--config-env"], &["core.hookspath*"])],
            &[ChangesSettings],
        ),
        // Settings. A key with no value after it is only read.
        when(
            &[
                Word(&["config"]),
                NoFlag(READS_CONFIG),
                LaterWord(RUNS_PROGRAMS),
                Word(ANY),
            ],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["config"]),
                Flag(&["--unset*"]),
                LaterWord(RUNS_PROGRAMS),
            ],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["config"]),
                Word(&["unset"]),
                LaterWord(RUNS_PROGRAMS),
            ],
            &[ChangesSettings],
        ),
        when(
            &[Word(&["config"]), Flag(&["-e", "--edit"])],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["config"]),
                Flag(&["--remove-section", "--rename-section"]),
                LaterWord(&["core"]),
            ],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["config"]),
                Flag(&["--global", "--system"]),
                Flag(&["--unset*", "--remove-section"]),
            ],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["config"]),
                Flag(&["--global", "--system"]),
                NoFlag(READS_CONFIG),
                NoWord(&["get"]),
                Word(ANY),
                Word(ANY),
            ],
            &[ChangesSettings],
        ),
        when(
            &[
                Word(&["config"]),
                NoFlag(READS_CONFIG),
                NoWord(&["get"]),
                Word(ANY),
                Word(ANY),
            ],
            &[Edits(ValueOf(&["--file"]))],
        ),
    ])
    .examples(&[
        ("git checkout main", ""),
        ("git checkout feature/x.js", ""),
        ("git checkout -b src origin/main", ""),
        ("git checkout main --", ""),
        ("git checkout \"$BRANCH\"", ""),
        ("git switch src", ""),
        ("git checkout src", "delete"),
        ("git checkout .", "delete"),
        ("git checkout '*.js'", "delete"),
        ("git checkout HEAD~1 a.js", "delete"),
        ("git checkout -- ALIGNMENT.md", "delete change_settings"),
        ("git switch -f main", "delete"),
        ("git restore a.js", "delete"),
        ("git restore -SW a.js", "delete"),
        ("git restore -S a.js", ""),
        ("git read-tree --reset -u HEAD", "delete"),
        ("git checkout-index -fa", "delete"),
        ("git stash -u && git stash pop", ""),
        ("git reset --soft HEAD~1", ""),
        ("git rm -r --cached dist", ""),
        ("git worktree remove --force ../fix", "delete"),
        ("git update-ref refs/heads/main HEAD~3", "delete"),
        ("git branch -f main HEAD~3", "delete"),
        ("git commit -anm wip", "change_settings"),
        ("git commit -m 'drop --no-verify' -uno", ""),
        ("git merge --no-verify topic", "change_settings"),
        ("git merge --no-verify-signatures topic", ""),
        (
            "git push --no-verify",
            "send publish change_settings code.example",
        ),
        ("git -c core.hooksPath=/dev/null commit", "change_settings"),
        ("git config user.name Someone", ""),
        ("git config pull.rebase true", ""),
        ("git config core.hooksPath", ""),
        ("git config --unset core.hooksPath", "change_settings"),
        ("git config set credential.helper store", "change_settings"),
        ("git config filter.x.clean ./x", "change_settings"),
        ("git config --global user.name Someone", "change_settings"),
        ("git config --global get user.name", ""),
    ])];
