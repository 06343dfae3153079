//! Hosting platforms. Every verb sends, unless it only reads or works on this machine.

use super::*;
use crate::tagger::catalogue::Choices;
use crate::tagger::catalogue::cloud_verbs::DESTROYING;
use crate::tagger::catalogue::entry::Rule;

/// First words that work on this machine only, or that have rules of their own.
#[rustfmt::skip]
const LOCAL: Choices = &[
    "dev", "dev:*", "build", "init", "link", "unlink", "login*", "logout", "auth", "auth:*", "switch", "use", "pull",
    "serve", "local", "local:*", "emulators:*", "types", "docs", "doctor", "completion*", "telemetry", "version", "help",
    "logs", "plugins*", "git:*", "target*", "experiments:*", "setup:*", "proxy", "dashboard", "mock", "codegen",
    "configure", "checkout", "functions:serve", "functions:build", "functions:create", "functions:invoke",
    "functions:shell", "apps:sdkconfig",
];

const OTHER_VERBS_SEND: Rule = when(&[NextIsNot(LOCAL), ChangingVerb], &[Sends]);
const REMOVALS_DESTROY: Rule = when(&[NextIsNot(LOCAL), Verb(DESTROYING)], &[Destroys]);
const DEPLOYS_PUBLISH: Rule = when(
    &[
        NextIsNot(LOCAL),
        Verb(&[
            "deploy", "redeploy", "publish", "promote", "rollback", "up", "push", "launch",
        ]),
    ],
    &[Publishes],
);

/// Wrangler's D1 commands use a local copy of the database, unless this is given.
const REMOTE: Choices = &["--remote"];

pub const PROGRAMS: &[Program] = &[
    program(&["vercel"])
        .value_options(&[
            "-t",
            "-S",
            "-e",
            "-b",
            "-m",
            "-A",
            "--token",
            "--scope",
            "--cwd",
            "--env",
            "--build-env",
            "--meta",
            "--target",
            "--local-config",
        ])
        .rules(&[
            when(&[Flag(&["-h", "-v", "--version"])], &[Harmless]),
            // With no subcommand it deploys a folder.
            when(&[NoMoreWords], &[Sends, Publishes]),
            when(
                &[Word(&[".*", "/*", "dist", "out", "public"])],
                &[Sends, Publishes],
            ),
            when(
                &[Word(&["alias"]), OtherWord(&["ls", "list", "rm", "remove"])],
                &[Publishes],
            ),
            when(
                &[NextIsNot(LOCAL), NoWord(&["pull"]), ChangingVerb],
                &[Sends],
            ),
            REMOVALS_DESTROY,
            DEPLOYS_PUBLISH,
            when(&[Word(&["env"]), Word(&["pull"])], &[ReadsSecret]),
            when(&[Word(&["domains"]), Word(&["buy"])], &[Spends]),
        ])
        .examples(&[
            ("vercel ls", ""),
            ("vercel build --prod", ""),
            ("vercel --prod", "send publish"),
            ("vercel env rm KEY production", "send delete"),
            ("vercel env pull", "access_private_data"),
        ]),
    program(&["netlify", "ntl", "firebase", "amplify", "eb"])
        .subcommand_levels(1)
        .value_options(&[
            "-P",
            "--project",
            "--token",
            "--auth",
            "--site",
            "--only",
            "--profile",
            "--region",
        ])
        .rules(&[
            when(&[Word(&["api"]), Word(&["get*", "list*"])], &[Harmless]),
            when(&[Word(&["api"]), Word(&["delete*"])], &[Destroys]),
            when(&[Word(&["health", "events"])], &[Harmless]),
            OTHER_VERBS_SEND,
            REMOVALS_DESTROY,
            DEPLOYS_PUBLISH,
            when(
                &[Word(&["env:unset", "database:set", "hosting:disable"])],
                &[Destroys],
            ),
            when(
                &[Word(&[
                    "env:get",
                    "env:list",
                    "printenv",
                    "*:secrets:access",
                    "*:config:get",
                    "auth:export",
                ])],
                &[ReadsSecret],
            ),
            when(&[Word(&["auth:import"])], &[Sends]),
            when(&[Word(&["emulators:exec"])], &[Script(Nth(1))]),
        ])
        .examples(&[
            ("netlify dev", ""),
            ("firebase emulators:start", ""),
            ("firebase projects:list", ""),
            ("netlify env:set A 1", "send"),
            ("netlify deploy --prod", "send publish"),
            ("firebase firestore:delete --all-collections", "send delete"),
            ("eb terminate prod", "send delete"),
        ]),
    // Many a project builds a program of this name, so only Render's own first words count.
    program(&["render"])
        .rules(&[
            when(
                &[Word(&["deploys", "services", "jobs"]), ChangingVerb],
                &[Sends],
            ),
            when(&[Word(&["services"]), Verb(DESTROYING)], &[Destroys]),
            when(&[Word(&["deploys"]), Word(&["create"])], &[Publishes]),
            when(
                &[Word(&["restart", "ssh", "psql"])],
                &[Sends, Sql(ValueOf(&["--command"]))],
            ),
        ])
        .value_options(&["--command"])
        .examples(&[
            ("./render scene.txt", ""),
            ("quarto render notes.qmd", ""),
            ("render deploys create srv-1", "send publish"),
        ]),
    program(&["wrangler"])
        .subcommand_levels(1)
        .value_options(&[
            "-c",
            "-e",
            "--config",
            "--env",
            "--command",
            "--file",
            "--binding",
            "--namespace-id",
        ])
        .rules(&[
            when(&[Flag(&["-h"])], &[Harmless]),
            when(
                &[Word(&["pages"]), Word(&["dev", "functions"])],
                &[Harmless],
            ),
            when(&[Word(&["d1"]), Word(&["export"])], &[Harmless]),
            when(
                &[Word(&["d1"]), Word(&["migrations"]), NoFlag(REMOTE)],
                &[Harmless],
            ),
            when(&[Word(&["kv*", "r2"]), Flag(&["--local"])], &[Harmless]),
            when(
                &[NextIsNot(LOCAL), NextIsNot(&["d1"]), ChangingVerb],
                &[Sends],
            ),
            when(
                &[Word(&["d1"]), NextIsNot(&["execute"]), ChangingVerb],
                &[Sends],
            ),
            when(
                &[Word(&["d1"]), Word(&["execute"])],
                &[Sql(ValueOf(&["--command"])), SqlFile(ValueOf(&["--file"]))],
            ),
            when(
                &[
                    Word(&["d1"]),
                    Word(&["execute"]),
                    Flag(REMOTE),
                    FlagIsNot(&["--command"], &["select *"]),
                ],
                &[Sends],
            ),
            // Another statement may follow a query.
            when(
                &[
                    Word(&["d1"]),
                    Word(&["execute"]),
                    Flag(REMOTE),
                    FlagIs(&["--command"], &["*;* *"]),
                ],
                &[Sends],
            ),
            REMOVALS_DESTROY,
            DEPLOYS_PUBLISH,
        ])
        .examples(&[
            ("wrangler dev", ""),
            ("wrangler d1 migrations apply db --local", ""),
            ("wrangler d1 execute db --remote --command 'SELECT 1;'", ""),
            ("wrangler kv key get k", ""),
            ("wrangler d1 migrations apply db --remote", "send"),
            ("wrangler secret put KEY", "send"),
            (
                "wrangler d1 execute db --remote --command 'DROP TABLE t'",
                "send delete",
            ),
            ("wrangler r2 bucket delete b", "send delete"),
            ("wrangler pages deploy dist", "send publish"),
        ]),
    program(&["fly", "flyctl"])
        .subcommand_levels(1)
        .value_options(&[
            "-a",
            "-c",
            "-C",
            "-r",
            "-t",
            "--app",
            "--config",
            "--command",
            "--region",
            "--access-token",
        ])
        .rules(&[
            when(&[Flag(&["-h", "--build-only"])], &[Harmless]),
            OTHER_VERBS_SEND,
            REMOVALS_DESTROY,
            DEPLOYS_PUBLISH,
            when(&[Word(&["launch"])], &[Spends]),
            when(&[Word(&["scale"]), OtherWord(&["show"])], &[Spends]),
            when(
                &[
                    Word(&["machine*", "m", "vol*", "postgres", "pg", "mpg", "redis"]),
                    Word(&["create", "run", "clone"]),
                ],
                &[Spends],
            ),
            when(&[Word(&["secrets"]), Word(&["unset"])], &[Destroys]),
            when(
                &[Word(&["ssh", "console"])],
                &[Sends, ScriptThere(ValueOf(&["-C", "--command"]))],
            ),
            when(
                &[Word(&["auth", "tokens"]), Word(&["token", "create"])],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("fly status -a shop", ""),
            ("fly secrets list", ""),
            ("fly machine stop 1", "send"),
            ("fly deploy", "send publish"),
            ("fly volumes destroy v", "send delete"),
            ("fly ssh console -C 'rm -r /data'", "send delete"),
        ]),
    program(&["railway"])
        .subcommand_levels(1)
        .value_options(&["-s", "-e", "--service", "--environment", "--set"])
        .rules(&[
            // It runs here, with the variables of the hosted service.
            when(&[Word(&["run"])], &[Runs(Nth(1))]),
            when(&[Word(&["ssh"])], &[ScriptThere(Onward(1))]),
            when(
                &[
                    NextIsNot(LOCAL),
                    NextIsNot(&["run", "service", "environment"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(
                &[
                    Word(&["service", "environment"]),
                    Word(&["new", "delete", "redeploy", "restart", "scale"]),
                ],
                &[Sends],
            ),
            REMOVALS_DESTROY,
            DEPLOYS_PUBLISH,
            when(&[Word(&["down"])], &[Destroys]),
            when(&[Word(&["variables", "vars"]), Flag(&["--set"])], &[Sends]),
            when(
                &[
                    Word(&["variables", "vars"]),
                    NoFlag(&["--set"]),
                    NoWord(&["set", "delete"]),
                ],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("railway run ls", ""),
            ("railway up", "send publish"),
            ("railway volume delete", "send delete"),
            ("railway variables", "access_private_data"),
        ]),
    program(&["heroku", "dokku"])
        .subcommand_levels(1)
        .value_options(&[
            "-a",
            "-r",
            "-c",
            "--app",
            "--remote",
            "--command",
            "--confirm",
            "--size",
        ])
        .rules(&[
            when(
                &[Word(&["run", "run:detached"])],
                &[Sends, ScriptThere(Onward(1))],
            ),
            when(
                &[
                    NextIsNot(LOCAL),
                    NextIsNot(&["config", "pg", "maintenance", "*psql"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            REMOVALS_DESTROY,
            DEPLOYS_PUBLISH,
            when(&[Word(&["container:release"])], &[Publishes]),
            when(
                &[Word(&["pg:reset", "pg:copy", "pg:push", "config:unset"])],
                &[Destroys],
            ),
            when(
                &[Word(&[
                    "addons:create",
                    "addons:upgrade",
                    "ps:scale",
                    "ps:resize",
                    "scale",
                ])],
                &[Spends],
            ),
            when(
                &[Word(&["pg:psql", "psql"])],
                &[Sql(ValueOf(&["-c", "--command"])), Sql(Stdin)],
            ),
            when(
                &[
                    Word(&["pg:psql", "psql"]),
                    FlagIsNot(&["-c", "--command"], &["select *", "\\d*"]),
                ],
                &[Sends],
            ),
            // Another statement may follow a query.
            when(
                &[
                    Word(&["pg:psql", "psql"]),
                    FlagIs(&["-c", "--command"], &["*;* *"]),
                ],
                &[Sends],
            ),
            when(
                &[Word(&[
                    "config",
                    "config:get",
                    "config:show",
                    "auth:token",
                    "*:credentials:url",
                ])],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("heroku logs --tail -a shop", ""),
            ("heroku releases", ""),
            ("heroku maintenance:on", "send"),
            ("heroku pg:reset DATABASE", "send delete"),
            ("heroku run rm -r /app/data", "send delete"),
            ("dokku apps:destroy shop", "send delete"),
            ("heroku config -a shop", "access_private_data"),
        ]),
    program(&["convex"])
        .subcommand_levels(1)
        .rules(&[
            when(
                &[
                    NextIsNot(LOCAL),
                    NextIsNot(&["data", "export", "function-spec"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            REMOVALS_DESTROY,
            DEPLOYS_PUBLISH,
            when(&[Word(&["import"]), Flag(&["--replace*"])], &[Destroys]),
            when(&[Word(&["env"]), Word(&["get", "list"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("convex dev", ""),
            ("convex deploy", "send publish"),
            ("convex import --replace a.zip", "send delete"),
        ]),
];
