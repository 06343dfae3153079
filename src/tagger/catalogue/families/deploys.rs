//! Tools that ship an app to one's own servers, to a static host or to an app store.

use super::*;
use crate::tagger::catalogue::cloud_verbs::DESTROYING;

pub const PROGRAMS: &[Program] = &[
    program(&["kamal"])
        .subcommand_levels(1)
        .value_options(&[
            "-d",
            "-c",
            "-r",
            "-g",
            "--destination",
            "--config-file",
            "--roles",
            "--hosts",
            "--grep",
        ])
        .rules(&[
            when(
                &[
                    NextIsNot(&["init", "config", "audit", "docs", "secrets"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(&[Verb(DESTROYING)], &[Destroys]),
            when(
                &[Word(&["deploy", "redeploy", "rollback", "setup"])],
                &[Publishes],
            ),
            when(
                &[Word(&["app", "server"]), Word(&["exec"])],
                &[ScriptThere(All)],
            ),
            when(
                &[Word(&["secrets"]), Word(&["print", "fetch", "extract"])],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("kamal app logs", ""),
            ("kamal deploy", "send publish"),
            ("kamal accessory remove db", "send delete"),
        ]),
    // Capistrano takes a stage and a task. Capacitor has the same name, and its commands are local.
    program(&["cap"])
        .rules(&[
            when(&[Flag(&["-n", "-T"])], &[Harmless]),
            when(
                &[
                    OtherWord(&[
                        "add",
                        "build",
                        "copy",
                        "init",
                        "ls",
                        "open",
                        "run",
                        "sync",
                        "update",
                        "doctor",
                        "migrate",
                        "telemetry",
                    ]),
                    OtherWord(&["doctor*", "deploy:check*"]),
                ],
                &[Sends],
            ),
            when(
                &[LaterWord(&["deploy", "deploy:rollback"])],
                &[Sends, Publishes],
            ),
        ])
        .examples(&[
            ("cap sync ios", ""),
            ("cap production puma:restart", "send"),
            ("cap production deploy", "send publish"),
        ]),
    program(&["eas"])
        .subcommand_levels(1)
        .value_options(&[
            "-p",
            "-e",
            "-m",
            "--platform",
            "--profile",
            "--message",
            "--branch",
            "--channel",
        ])
        .rules(&[
            when(&[Word(&["build"]), Flag(&["--local"])], &[Harmless]),
            when(
                &[
                    NextIsNot(&[
                        "init",
                        "config",
                        "*:configure",
                        "build:run",
                        "*:pull",
                        "fingerprint:*",
                    ]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(&[Verb(DESTROYING)], &[Destroys]),
            when(
                &[Word(&[
                    "submit",
                    "update",
                    "update:republish",
                    "update:roll*",
                    "deploy",
                ])],
                &[Publishes],
            ),
            when(&[Flag(&["--auto-submit*"])], &[Publishes]),
            when(&[Word(&["env:pull", "env:get"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("eas build:list", ""),
            ("eas build -p ios", "send"),
            ("eas update --branch production", "send publish"),
        ]),
    // A project names its own lanes, so only the built-in actions and the customary names can be judged.
    program(&["fastlane"])
        .subcommand_levels(1)
        .rules(&[
            when(
                &[LaterWord(&[
                    "deliver",
                    "pilot",
                    "supply",
                    "upload_*",
                    "release*",
                    "deploy*",
                    "publish*",
                    "beta",
                    "testflight",
                    "appstore",
                ])],
                &[Sends, Publishes],
            ),
            when(&[Word(&["match"]), NoFlag(&["--readonly"])], &[Sends]),
            when(&[Word(&["match"]), Word(&["nuke"])], &[Destroys]),
        ])
        .examples(&[
            ("fastlane ios test", ""),
            ("fastlane ios beta", "send publish"),
            ("fastlane match nuke distribution", "send delete"),
        ]),
    program(&["surge"])
        .rules(&[
            when(
                &[NextIsNot(&[
                    "list", "whoami", "login", "logout", "token", "teardown",
                ])],
                &[Sends, Publishes],
            ),
            when(&[Word(&["teardown"])], &[Sends, Destroys]),
            when(&[Word(&["token"])], &[ReadsSecret]),
        ])
        .examples(&[("surge list", ""), ("surge dist", "send publish")]),
    program(&["gh-pages"])
        .rules(&[when(&[NoFlag(&["-n", "--no-push"])], &[Sends, Publishes])])
        .examples(&[
            ("gh-pages --help", ""),
            ("gh-pages -d dist", "send publish"),
        ]),
    program(&["mkdocs"])
        .rules(&[when(&[Word(&["gh-deploy"])], &[Sends, Publishes])])
        .examples(&[("mkdocs build", ""), ("mkdocs gh-deploy", "send publish")]),
];
