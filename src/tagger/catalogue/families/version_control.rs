//! Version control other than git, and the managers of git's hooks.
//!
//! Most of these tools' verbs work on this machine, so the rules name the few that reach a server or discard work.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["hg", "sl"])
        .value_options(&[
            "-m",
            "-R",
            "-r",
            "--message",
            "--repository",
            "--rev",
            "--cwd",
            "--config",
        ])
        .rules(&[
            always(&[Plain(ValueOf(&["-m", "--message"]))]),
            when(&[Word(&["push"])], &[Sends, Publishes]),
            when(&[Word(&["pr"]), Word(&["submit"])], &[Sends, Publishes]),
            when(&[Word(&["push"]), Flag(&["-f", "--force"])], &[Destroys]),
            when(&[Word(&["email"])], &[Sends, ContactsPeople]),
            when(
                &[Word(&[
                    "revert", "strip", "prune", "rollback", "remove", "rm",
                ])],
                &[Destroys],
            ),
            when(
                &[Word(&["purge", "clean"]), NoFlag(&["-p", "--print"])],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["update", "up", "checkout", "co", "goto"]),
                    Flag(&["-C", "--clean"]),
                ],
                &[Destroys],
            ),
            when(
                &[Word(&["shelve"]), Flag(&["-d", "--delete", "--cleanup"])],
                &[Destroys],
            ),
        ])
        .examples(&[
            ("hg commit", ""),
            ("hg purge --print", ""),
            ("hg push", "send publish"),
            ("hg update -C", "delete"),
        ]),
    program(&["svn"])
        .value_options(&["-m", "-F", "-r", "--message", "--username", "--password"])
        .rules(&[
            always(&[Plain(ValueOf(&["-m", "--message"]))]),
            // A commit goes straight to the server, and so does a change to a URL.
            when(&[Word(&["commit", "ci", "import"])], &[Sends, Publishes]),
            when(&[Word(&["lock", "unlock"])], &[Sends]),
            when(
                &[
                    Word(&[
                        "copy", "cp", "move", "mv", "rename", "mkdir", "delete", "del", "remove",
                        "rm",
                    ]),
                    Flag(&["-m", "-F", "--message"]),
                ],
                &[Sends, Publishes],
            ),
            when(&[Word(&["revert"])], &[Destroys]),
            when(
                &[
                    Word(&["delete", "del", "remove", "rm"]),
                    NoFlag(&["--keep-local"]),
                ],
                &[Destroys],
            ),
            when(&[Word(&["cleanup"]), Flag(&["--remove-*"])], &[Destroys]),
        ])
        .examples(&[
            ("svn update", ""),
            ("svn commit -m Fix", "send publish"),
            ("svn revert -R .", "delete"),
        ]),
    program(&["jj"])
        .value_options(&["-m", "-R", "-r", "-b", "--message", "--repository"])
        .rules(&[
            always(&[Plain(ValueOf(&["-m", "--message"]))]),
            when(
                &[Word(&["git"]), Word(&["push"])],
                &[Sends, Publishes, UsesRemote],
            ),
            when(
                &[Word(&["gerrit"]), Word(&["upload"])],
                &[Sends, Publishes, UsesRemote],
            ),
            when(
                &[Word(&["git"]), Word(&["push"]), Flag(&["--deleted"])],
                &[Destroys],
            ),
            when(&[Word(&["abandon", "restore"])], &[Destroys]),
            when(
                &[Word(&["op", "operation"]), Word(&["abandon"])],
                &[Destroys],
            ),
            when(
                &[Word(&["bookmark", "b"]), Word(&["delete", "d"])],
                &[Destroys],
            ),
        ])
        .examples(&[
            ("jj commit", ""),
            ("jj git fetch", ""),
            ("jj git push", "send publish code.example"),
            ("jj abandon", "delete"),
        ]),
    // Graphite.
    program(&["gt"])
        .value_options(&["-m", "--message"])
        .rules(&[
            always(&[Plain(ValueOf(&["-m", "--message"]))]),
            when(
                &[Word(&["submit", "s", "ss", "merge"])],
                &[Sends, Publishes, UsesRemote],
            ),
            when(
                &[
                    Word(&["stack", "branch", "upstack", "downstack"]),
                    Word(&["submit"]),
                ],
                &[Sends, Publishes, UsesRemote],
            ),
            when(&[Word(&["delete", "dl"])], &[Destroys]),
            when(
                &[
                    Word(&["sync", "get", "submit", "s", "ss"]),
                    Flag(&["-f", "--force"]),
                ],
                &[Destroys],
            ),
            when(&[Flag(&["--no-verify"])], &[ChangesSettings]),
        ])
        .examples(&[
            ("gt create -m Fix", ""),
            ("gt submit --stack", "send publish code.example"),
            ("gt delete topic", "delete"),
        ]),
    program(&["bfg", "git-filter-repo"])
        .rules(&[when(&[NoFlag(&["--analyze"])], &[Destroys])])
        .examples(&[
            ("git-filter-repo --analyze", ""),
            ("bfg --strip-blobs-bigger-than 1M", "delete"),
        ]),
    program(&["pre-commit", "prek", "lefthook", "husky"])
        .rules(&[when(
            &[Word(&[
                "install",
                "uninstall",
                "init",
                "init-templatedir",
                "add",
                "set",
            ])],
            &[ChangesSettings],
        )])
        .examples(&[
            ("pre-commit run --all-files", ""),
            ("lefthook uninstall", "change_settings"),
        ]),
    program(&["overcommit"])
        .rules(&[when(
            &[Flag(&["-i", "-u", "--install", "--uninstall", "--sign"])],
            &[ChangesSettings],
        )])
        .examples(&[
            ("overcommit --run", ""),
            ("overcommit --uninstall", "change_settings"),
        ]),
];
