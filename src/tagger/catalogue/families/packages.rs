//! Package managers and build tools. Those that run a project's own scripts are in `tasks.rs`.

use super::*;

pub const PROGRAMS: &[Program] = &[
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
        ])
        .examples(&[
            ("cargo publish", "send publish"),
            ("cargo build --release", ""),
        ]),
    program(&[
        "pip", "pipx", "apt", "apt-get", "apk", "dnf", "yum", "pacman", "zypper", "snap", "winget",
        "choco",
    ])
    .value_options(&["-i", "-r", "--index-url", "--extra-index-url"])
    .rules(&[when(&[Word(&["run"])], &[Runs(Nth(1))])])
    .examples(&[
        ("pipx run twine upload a.whl", "send publish"),
        ("pip install -r requirements.txt", ""),
    ]),
    program(&["brew"])
        .rules(&[when(
            &[Word(&["services"]), Word(&["start", "restart", "run"])],
            &[KeepsRunning],
        )])
        .examples(&[
            ("brew services start redis", "long_running"),
            ("brew install jq", ""),
        ]),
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
        "--from",
        "--with-requirements",
        "--with-editable",
        "--only-group",
        "--index",
        "--environment",
        "-e",
        "-C",
    ])
    .rules(&[
        always(&[
            Folder(ValueOf(&["--directory", "-C"])),
            Plain(ValueOf(&["--env-file"])),
        ]),
        when(&[Word(&["publish", "upload"])], &[Publishes, Sends]),
        when(&[Word(&["run"])], &[Runs(Nth(1))]),
        when(&[Word(&["tool"]), Word(&["run"])], &[Runs(Nth(1))]),
    ])
    .examples(&[
        ("uv publish", "send publish"),
        ("poetry run twine upload a.whl", "send publish"),
        ("uv run pytest -k reset_password", ""),
    ]),
    program(&["conda", "mamba", "micromamba"])
        .value_options(&["-n", "-p", "-c", "--name", "--prefix"])
        .rules(&[
            when(&[Word(&["run"])], &[Runs(Nth(1))]),
            when(&[Word(&["env"]), Word(&["remove"])], &[Destroys]),
            when(&[Word(&["tos"]), Word(&["accept"])], &[AcceptsTerms]),
        ])
        .examples(&[
            ("conda env remove -n a", "delete"),
            ("conda run -n a pytest", ""),
        ]),
    program(&["changeset", "vsce", "ovsx", "goreleaser"])
        .rules(&[when(
            &[
                Word(&["publish", "release", "unpublish"]),
                NoFlag(&["--snapshot", "--skip*"]),
            ],
            &[Publishes, Sends],
        )])
        .examples(&[
            ("npx @changesets/cli publish", "send publish"),
            ("goreleaser release --snapshot", ""),
        ]),
    // These release when they are given no subcommand.
    program(&["semantic-release", "np", "release-it"])
        .rules(&[
            when(
                &[
                    NoFlag(&[
                        "--dry-run",
                        "-d",
                        "--preview",
                        "--noop",
                        "--print",
                        "--help",
                    ]),
                    NoWord(&["changelog", "generate-config"]),
                ],
                &[Publishes, Sends],
            ),
            when(&[Word(&["publish", "release"])], &[]),
        ])
        .examples(&[
            ("npx semantic-release", "send publish"),
            ("release-it --dry-run", ""),
        ]),
    program(&["twine"])
        .rules(&[when(&[Word(&["upload"])], &[Publishes, Sends])])
        .examples(&[
            ("twine upload a.whl", "send publish"),
            ("twine check a.whl", ""),
        ]),
    program(&["gem", "bundle", "pod"])
        .rules(&[
            when(&[Word(&["push", "release"])], &[Publishes, Sends]),
            when(&[Word(&["yank"])], &[Destroys, Publishes, Sends]),
            when(&[Word(&["trunk"]), Word(&["push"])], &[Publishes, Sends]),
            when(&[Word(&["exec"])], &[Runs(Nth(1))]),
        ])
        .examples(&[
            ("gem push a.gem", "send publish"),
            ("bundle exec rm a", "delete"),
            ("bundle install", ""),
        ]),
    program(&["mvn", "mvnw", "gradle", "gradlew", "sbt"])
        .rules(&[when(
            &[LaterWord(&[
                "deploy",
                "publish",
                "*:publish",
                "release:perform",
                "publishplugins",
                "publishto*central*",
            ])],
            &[Publishes, Sends],
        )])
        .examples(&[
            ("./mvnw deploy", "send publish"),
            ("./gradlew clean build", ""),
        ]),
    program(&["dotnet", "nuget"])
        .rules(&[
            when(&[LaterWord(&["push"])], &[Publishes, Sends]),
            when(&[Word(&["tool"]), Word(&["run", "exec"])], &[Runs(Nth(1))]),
            when(
                &[Word(&["ef"]), Word(&["database"]), Word(&["drop"])],
                &[Destroys],
            ),
        ])
        .examples(&[
            ("dotnet nuget push a.nupkg", "send publish"),
            ("dotnet ef database drop", "delete"),
            ("dotnet tool run acme destroy", "delete"),
            ("dotnet test", ""),
        ]),
    program(&["dart", "flutter", "mix"])
        .rules(&[
            when(
                &[LaterWord(&["publish", "hex.publish"])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["ecto.drop", "ecto.reset"])], &[Destroys]),
            when(&[Flag(&["--android-licenses"])], &[AcceptsTerms]),
        ])
        .examples(&[
            ("dart pub publish", "send publish"),
            ("mix ecto.reset", "delete"),
            ("flutter test", ""),
        ]),
    program(&["sdkmanager"])
        .rules(&[when(&[Flag(&["--licenses"])], &[AcceptsTerms])])
        .examples(&[
            ("sdkmanager --licenses", "agree"),
            ("sdkmanager --list", ""),
        ]),
    program(&["xcodebuild"])
        .rules(&[when(&[Flag(&["-license"])], &[AcceptsTerms])])
        .examples(&[
            ("xcodebuild -license accept", "agree"),
            ("xcodebuild test", ""),
        ]),
];
