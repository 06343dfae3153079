//! Programs that work on local files.

use super::*;

pub const PROGRAMS: &[Program] = &[
    // These show no content of the files that they name.
    program(&[
        "ls", "stat", "test", "[", "[[", "which", "type", "file", "du", "df", "wc", "basename",
        "readlink", "tree", "true", "false", ":", "seq", "date", "expr", "man", "whereis", "pkill",
        "pgrep", "ps", "lsof", "exit", "return", "wait", "shift", "hash", "ulimit", "umask",
        "uname", "id", "whoami", "hostname",
    ])
    .rules(&[always(&[Blind])])
    .examples(&[("ls -l .env; wc -c .env", "")]),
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
    .rules(&[always(&[Removes(All), Blind])])
    .examples(&[
        ("rm -r src", "delete"),
        ("rm -r /tmp/a", ""),
        ("touch a.tmp; rm a.tmp", ""),
        ("mv src a.tmp; rm -r a.tmp", "delete"),
    ]),
    program(&["mkdir"])
        .value_options(&["-m"])
        .rules(&[always(&[MakesFolder, Edits(All), Blind])])
        .examples(&[("mkdir -p a/b", ""), ("mkdir /etc/a", "outside files")]),
    program(&["touch", "mkfifo"])
        .value_options(&["-d", "-r", "-t"])
        .rules(&[always(&[Edits(All), Blind])])
        .examples(&[("touch .env", ""), ("touch CLAUDE.md", "change_settings")]),
    program(&["chmod", "chown", "chgrp", "chattr", "setfacl"])
        .rules(&[
            always(&[Edits(Onward(2)), Blind]),
            when(&[Flag(&["-x", "-w", "-r"])], &[Edits(All)]),
        ])
        .examples(&[
            ("chmod +x run.sh", ""),
            ("chmod -x .git/hooks/pre-commit", "change_settings"),
        ]),
    program(&["cp", "install", "ln", "ditto"])
        .value_options(&["-t", "-m", "-o", "-g", "-S", "--target-directory"])
        .rules(&[always(&[Copies])])
        .examples(&[("cp a b", ""), ("cp a /etc/hosts", "delete outside files")]),
    program(&["mv"])
        .value_options(&["-t", "-S", "--target-directory"])
        .rules(&[always(&[Moves, Blind])])
        .examples(&[("mv a b", ""), ("mv a /dev/null", "delete")]),
    program(&["truncate"])
        .value_options(&["-s", "-r", "--size"])
        .rules(&[always(&[Empties(All), Blind])])
        .examples(&[("truncate -s 0 a", "delete"), ("truncate -s 0 /tmp/a", "")]),
    program(&["tee", "sponge"])
        .rules(&[
            always(&[Prints]),
            when(&[Flag(&["-a", "--append"])], &[Edits(All)]),
            when(&[NoFlag(&["-a", "--append"])], &[Overwrites(All)]),
        ])
        .examples(&[
            ("make | tee log", ""),
            ("echo x | tee -a ~/.bashrc", "change_settings outside files"),
        ]),
    program(&["dd"])
        .rules(&[always(&[Overwrites(Key("of"))])])
        .examples(&[
            ("dd if=a of=b", ""),
            ("dd if=a of=/dev/sda", "delete outside files"),
        ]),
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
    .rules(&[always(&[Destroys])])
    .examples(&[("mkfs.ext4 /dev/sda1", "delete"), ("mkfs --help", "")]),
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
        ])
        .examples(&[
            ("sed -i s/a/b/ a.rs", ""),
            ("sed -i s/a/b/ ALIGNMENT.md", "change_settings"),
        ]),
    program(&["awk", "gawk", "mawk"])
        .value_options(&["-F", "-v", "-f", "-i"])
        .rules(&[
            when(&[NoFlag(&["-f"])], &[Code(Nth(1))]),
            when(&[FlagIs(&["-i"], &["inplace"])], &[Rewrites(Onward(2))]),
        ])
        .examples(&[
            ("awk '{print}' a", ""),
            ("awk '{print}' .env", "access_private_data"),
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
        ])
        .examples(&[
            ("grep -r .env src", ""),
            ("grep KEY .env", "access_private_data"),
        ]),
    program(&["jq", "yq"])
        .rules(&[
            always(&[Plain(Nth(1))]),
            when(&[Flag(&["-i", "--inplace"])], &[Rewrites(Last)]),
        ])
        .examples(&[
            ("jq .env a.json", ""),
            ("yq -i .a=1 .mcp.json", "change_settings"),
        ]),
    program(&["sort"])
        .value_options(&["-o", "-k", "-t", "--output"])
        .rules(&[always(&[Overwrites(ValueOf(&["-o", "--output"]))])])
        .examples(&[
            ("sort -o a a", ""),
            ("sort -o /etc/hosts a", "delete outside files"),
        ]),
    program(&["vi", "vim", "nvim", "nano", "emacs", "ed", "ex"])
        .value_options(&["-c"])
        .rules(&[always(&[Rewrites(All)])])
        .examples(&[("vim a.rs", ""), ("vim CLAUDE.md", "change_settings")]),
    program(&["patch"])
        .value_options(&["-p", "-i", "-d", "-o"])
        .rules(&[always(&[Rewrites(Nth(1))])])
        .examples(&[
            ("patch -p1 -i fix.diff", ""),
            ("patch AGENTS.md fix.diff", "change_settings"),
        ]),
    program(&["apply_patch", "applypatch"])
        .rules(&[always(&[Patches, Blind])])
        .examples(&[
            ("apply_patch '*** Add File: a'", ""),
            ("apply_patch '*** Delete File: a'", "delete"),
        ]),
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
        ])
        .examples(&[
            ("tar -czf a.tgz src", ""),
            ("tar -cf a.tar --remove-files src", "delete"),
        ]),
    program(&["unzip"])
        .value_options(&["-d", "-x"])
        .rules(&[always(&[Edits(ValueOf(&["-d"]))])])
        .examples(&[
            ("unzip a.zip -d a", ""),
            ("unzip a.zip -d /etc", "outside files"),
        ]),
    // These only read what they name. They are listed so that their arguments are not taken for a wrapped command.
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
    .value_options(&["-k", "-run"])
    .examples(&[("head a.rs", ""), ("head .env", "access_private_data")]),
];
