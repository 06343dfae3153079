//! Programs that work on local files.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&[
        "ls", "stat", "test", "[", "[[", "which", "type", "file", "du", "df", "wc", "basename",
        "readlink", "tree", "true", "false", ":", "seq", "date", "expr", "man", "whereis", "pkill",
        "pgrep", "ps", "lsof", "exit", "return", "wait", "shift", "hash", "ulimit", "umask",
        "uname", "id", "whoami", "hostname",
    ])
    .rules(&[always(&[Blind])]),
    program(&[
        "rm",
        "unlink",
        "shred",
        "srm",
        "rmdir",
        "trash",
        "trash-put",
        "rimraf",
    ])
    .value_options(&["-n", "-s"])
    .rules(&[always(&[Removes(All), Blind])]),
    program(&["mkdir"])
        .value_options(&["-m"])
        .rules(&[always(&[MakesFolder, Edits(All), Blind])]),
    program(&["touch", "mkfifo"])
        .value_options(&["-d", "-r", "-t"])
        .rules(&[always(&[Edits(All), Blind])]),
    program(&["chmod", "chown", "chgrp", "chattr", "setfacl"]).rules(&[
        always(&[Edits(Onward(2)), Blind]),
        when(&[Flag(&["-x", "-w", "-r"])], &[Edits(All)]),
    ]),
    program(&["cp", "install", "ln", "ditto"])
        .value_options(&["-t", "-m", "-o", "-g", "-S", "--target-directory"])
        .rules(&[always(&[Copies])]),
    program(&["mv"])
        .value_options(&["-t", "-S", "--target-directory"])
        .rules(&[always(&[Moves, Blind])]),
    program(&["truncate"])
        .value_options(&["-s", "-r", "--size"])
        .rules(&[always(&[Empties(All), Blind])]),
    program(&["tee", "sponge"]).rules(&[
        always(&[Prints]),
        when(&[Flag(&["-a", "--append"])], &[Edits(All)]),
        when(&[NoFlag(&["-a", "--append"])], &[Overwrites(All)]),
    ]),
    program(&["dd"]).rules(&[always(&[Overwrites(Key("of"))])]),
    program(&[
        "mkfs",
        "mkfs.ext4",
        "mkfs.xfs",
        "mkfs.vfat",
        "mkfs.btrfs",
        "wipefs",
        "blkdiscard",
        "lvremove",
        "vgremove",
        "userdel",
        "groupdel",
    ])
    .rules(&[always(&[Destroys])]),
    program(&["sed", "gsed"])
        .value_options(&["-e", "-f", "--expression", "--file"])
        .rules(&[
            always(&[Plain(ValueOf(&["-e", "--expression"]))]),
            when(
                &[NoFlag(&["-e", "-f", "--expression", "--file"])],
                &[Plain(Nth(1))],
            ),
            when(
                &[
                    Flag(&["-i", "-i*", "--in-place"]),
                    Flag(&["-e", "-f", "--expression", "--file"]),
                ],
                &[Rewrites(All)],
            ),
            when(
                &[
                    Flag(&["-i", "-i*", "--in-place"]),
                    NoFlag(&["-e", "-f", "--expression", "--file"]),
                ],
                &[Rewrites(Onward(2))],
            ),
        ]),
    program(&["awk", "gawk", "mawk"])
        .value_options(&["-F", "-v", "-f", "-i"])
        .rules(&[
            when(&[NoFlag(&["-f"])], &[Code(Nth(1))]),
            when(&[FlagIs(&["-i"], &["inplace"])], &[Rewrites(Onward(2))]),
        ]),
    program(&["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack"])
        .value_options(&[
            "-e",
            "-f",
            "-m",
            "-A",
            "-B",
            "-C",
            "-g",
            "-t",
            "-T",
            "--regexp",
            "--include",
            "--exclude",
            "--exclude-dir",
            "--glob",
            "--type",
        ])
        .rules(&[
            always(&[Plain(ValueOf(&[
                "-e",
                "--regexp",
                "--exclude",
                "--exclude-dir",
            ]))]),
            when(
                &[NoFlag(&["-e", "-f", "--regexp", "--files"])],
                &[Plain(Nth(1))],
            ),
        ]),
    program(&["jq", "yq"]).rules(&[
        always(&[Plain(Nth(1))]),
        when(&[Flag(&["-i", "--inplace"])], &[Rewrites(Last)]),
    ]),
    program(&["sort"])
        .value_options(&["-o", "-k", "-t", "--output"])
        .rules(&[always(&[Overwrites(ValueOf(&["-o", "--output"]))])]),
    program(&["vi", "vim", "nvim", "nano", "emacs", "ed", "ex"])
        .value_options(&["-c"])
        .rules(&[always(&[Rewrites(All)])]),
    program(&["patch"])
        .value_options(&["-p", "-i", "-d", "-o"])
        .rules(&[always(&[Rewrites(Nth(1))])]),
    program(&["apply_patch", "applypatch"]).rules(&[always(&[Patches, Blind])]),
    program(&["tar", "bsdtar"])
        .value_options(&["-f", "-C", "--file", "--directory", "--exclude"])
        .rules(&[
            always(&[Plain(ValueOf(&["--exclude"]))]),
            when(
                &[Flag(&["-x", "--extract"])],
                &[Edits(ValueOf(&["-C", "--directory"]))],
            ),
            when(
                &[Flag(&["-c", "--create"])],
                &[Puts(ValueOf(&["-f", "--file"]))],
            ),
            when(&[Flag(&["--remove-files"])], &[Destroys]),
        ]),
    program(&["unzip"])
        .value_options(&["-d", "-x"])
        .rules(&[always(&[Edits(ValueOf(&["-d"]))])]),
    program(&[
        "head",
        "tail",
        "less",
        "more",
        "cut",
        "tr",
        "uniq",
        "diff",
        "cmp",
        "od",
        "xxd",
        "hexdump",
        "strings",
        "base64",
        "nl",
        "column",
        "paste",
        "comm",
        "rev",
        "tac",
        "fold",
        "zip",
        "gzip",
        "gunzip",
        "xz",
        "zstd",
        "sha256sum",
        "md5sum",
        "shasum",
        "bat",
        "pytest",
        "tox",
        "nox",
        "jest",
        "vitest",
        "mocha",
        "tsc",
        "eslint",
        "prettier",
        "ruff",
        "black",
        "mypy",
        "flake8",
        "pylint",
        "rustc",
        "rustup",
        "rustfmt",
        "go",
        "gofmt",
        "gcc",
        "g++",
        "cc",
        "clang",
        "cmake",
        "ctest",
        "ninja",
        "meson",
        "java",
        "javac",
        "rspec",
        "rubocop",
        "phpunit",
        "shellcheck",
        "playwright",
        "vite",
        "webpack",
        "gdb",
    ])
    .value_options(&["-k", "-run"]),
];
