//! Package managers and build tools.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["npm", "pnpm", "yarn", "bun"])
        .value_options(&[
            "-w",
            "-C",
            "--workspace",
            "--filter",
            "--prefix",
            "--cwd",
            "--dir",
            "--registry",
            "--tag",
        ])
        .rules(&[
            when(&[Word(&["publish"])], &[Publishes, Sends]),
            when(&[Word(&["npm"]), Word(&["publish"])], &[Publishes, Sends]),
            when(
                &[Word(&["workspace"]), Word(ANY), Word(&["publish"])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["unpublish"])], &[Destroys, Publishes, Sends]),
            when(&[Word(&["deprecate"])], &[Publishes, Sends]),
            when(
                &[
                    Word(&["dist-tag", "owner", "access"]),
                    Word(&["add", "rm", "set", "grant", "revoke", "public"]),
                ],
                &[Publishes, Sends],
            ),
            when(
                &[Word(&["token"]), Word(&["create", "list"])],
                &[ReadsSecret],
            ),
            when(&[Word(&["exec", "dlx", "x"])], &[Runs(Nth(1))]),
            when(
                &[
                    Word(&["run"]),
                    Word(&["deploy", "deploy:*", "publish", "release"]),
                ],
                &[Publishes, Sends],
            ),
        ]),
    program(&[
        "lerna",
        "changeset",
        "semantic-release",
        "np",
        "release-it",
        "vsce",
        "ovsx",
        "goreleaser",
    ])
    .rules(&[when(
        &[
            Word(&["publish", "release"]),
            NoFlag(&["--snapshot", "--skip*"]),
        ],
        &[Publishes, Sends],
    )]),
    program(&["cargo"])
        .value_options(&[
            "-p",
            "-Z",
            "--package",
            "--manifest-path",
            "--registry",
            "--features",
            "--bin",
            "--token",
        ])
        .rules(&[
            always(&[Blind]),
            when(&[Word(&["publish", "yank", "owner"])], &[Publishes, Sends]),
            when(
                &[Word(&["+*"]), Word(&["publish", "yank", "owner"])],
                &[Publishes, Sends],
            ),
            when(
                &[Word(&["release"]), Flag(&["--execute", "-x"])],
                &[Publishes, Sends],
            ),
        ]),
    program(&[
        "pip", "pipx", "apt", "apt-get", "apk", "dnf", "yum", "pacman", "zypper", "snap", "winget",
        "choco",
    ])
    .value_options(&["-i", "-r", "--index-url", "--extra-index-url"])
    .rules(&[when(&[Word(&["run"])], &[Runs(Nth(1))])]),
    program(&["brew"]).rules(&[when(
        &[Word(&["services"]), Word(&["start", "restart", "run"])],
        &[KeepsRunning],
    )]),
    program(&[
        "uv", "poetry", "pdm", "hatch", "flit", "maturin", "pipenv", "rye", "pixi",
    ])
    .value_options(&[
        "--with",
        "--python",
        "-p",
        "--project",
        "--directory",
        "--extra",
        "--group",
        "--package",
        "--env-file",
    ])
    .rules(&[
        when(&[Word(&["publish", "upload"])], &[Publishes, Sends]),
        when(&[Word(&["run"])], &[Runs(Nth(1))]),
        when(&[Word(&["tool"]), Word(&["run"])], &[Runs(Nth(1))]),
    ]),
    program(&["conda", "mamba", "micromamba"])
        .value_options(&["-n", "-p", "-c", "--name", "--prefix"])
        .rules(&[
            when(&[Word(&["run"])], &[Runs(Nth(1))]),
            when(&[Word(&["env"]), Word(&["remove"])], &[Destroys]),
            when(&[Word(&["tos"]), Word(&["accept"])], &[AcceptsTerms]),
        ]),
    program(&["twine"]).rules(&[when(&[Word(&["upload"])], &[Publishes, Sends])]),
    program(&["gem", "bundle", "pod"]).rules(&[
        when(&[Word(&["push", "release"])], &[Publishes, Sends]),
        when(&[Word(&["yank"])], &[Destroys, Publishes, Sends]),
        when(&[Word(&["trunk"]), Word(&["push"])], &[Publishes, Sends]),
        when(&[Word(&["exec"])], &[Runs(Nth(1))]),
    ]),
    program(&["mvn", "mvnw", "gradle", "gradlew", "sbt"]).rules(&[when(
        &[LaterWord(&[
            "deploy",
            "publish",
            "*:publish",
            "release:perform",
            "publishplugins",
            "publishto*central*",
        ])],
        &[Publishes, Sends],
    )]),
    program(&["dotnet", "nuget"]).rules(&[
        when(&[LaterWord(&["push"])], &[Publishes, Sends]),
        when(
            &[Word(&["ef"]), Word(&["database"]), Word(&["drop"])],
            &[Destroys],
        ),
    ]),
    program(&["dart", "flutter", "mix"]).rules(&[
        when(
            &[LaterWord(&["publish", "hex.publish"])],
            &[Publishes, Sends],
        ),
        when(&[Word(&["ecto.drop", "ecto.reset"])], &[Destroys]),
        when(&[Flag(&["--android-licenses"])], &[AcceptsTerms]),
    ]),
    program(&["sdkmanager"]).rules(&[when(&[Flag(&["--licenses"])], &[AcceptsTerms])]),
    program(&["xcodebuild"]).rules(&[when(&[Flag(&["-license"])], &[AcceptsTerms])]),
    program(&["make", "just", "task"])
        .value_options(&["-C", "-f", "-j"])
        .rules(&[when(
            &[
                LaterWord(&["deploy", "deploy-*", "publish", "release-publish"]),
                NoFlag(&["-n"]),
            ],
            &[Publishes, Sends],
        )]),
];
