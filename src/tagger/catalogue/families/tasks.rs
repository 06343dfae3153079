//! Programs that run a project's own scripts by name. A script is judged by its body, or else by its name.

use super::*;
use crate::tagger::catalogue::entry::Rule;

const RUN: &[&str] = &["run", "run-script"];
/// Any name. The first choice starts with a letter, so that a grant tells one script from another.
const SCRIPT: &[&str] = &["build", "*"];
/// Any other word after yarn, pnpm or bun names a script or a tool.
const OWN_COMMANDS: &[&str] = &[
    "install",
    "i",
    "ci",
    "add",
    "remove",
    "rm",
    "uninstall",
    "update",
    "up",
    "upgrade*",
    "link",
    "unlink",
    "import",
    "rebuild",
    "prune",
    "dedupe",
    "fetch",
    "patch*",
    "audit",
    "list",
    "ls",
    "outdated",
    "why",
    "info",
    "view",
    "licenses",
    "init",
    "create",
    "config",
    "set",
    "env",
    "setup",
    "store",
    "cache",
    "pm",
    "bin",
    "root",
    "pack",
    "version",
    "global",
    "plugin",
    "help",
    "login",
    "logout",
    "whoami",
    "publish",
    "unpublish",
    "deprecate",
    "dist-tag",
    "owner",
    "access",
    "token",
    "npm",
    "exec",
    "dlx",
    "x",
    "run",
    "run-script",
];

const PUBLISHES: Rule = when(&[Word(&["publish", "deprecate"])], &[Publishes, Sends]);
const UNPUBLISHES: Rule = when(&[Word(&["unpublish"])], &[Destroys, Publishes, Sends]);
const CHANGES_LISTING: Rule = when(
    &[
        Word(&["dist-tag", "owner", "access"]),
        Word(&["add", "rm", "set", "grant", "revoke", "public"]),
    ],
    &[Publishes, Sends],
);
const SHOWS_TOKEN: Rule = when(
    &[Word(&["token"]), Word(&["create", "list"])],
    &[ReadsSecret],
);
const IN_FOLDER: Rule = always(&[Folder(ValueOf(&["--prefix", "-C", "--dir", "--cwd"]))]);
const RUNS_TOOL: Rule = when(&[Word(&["exec", "dlx", "x"])], &[Runs(Nth(1))]);
const RUNS_SCRIPT: Rule = when(&[Word(RUN), Word(SCRIPT)], &[RunsTasks(Runner::Package)]);
const RUNS_SCRIPT_OR_TOOL: Rule = when(&[OtherWord(OWN_COMMANDS)], &[RunsTasks(Runner::Package)]);
/// It adds nothing but a name of their own for these targets, so that a grant for `make` does not cover them.
const NAMES_RELEASES: Rule = when(
    &[LaterWord(&[
        "deploy",
        "deploy-*",
        "publish",
        "release-publish",
    ])],
    &[],
);

pub const PROGRAMS: &[Program] = &[
    program(&["npm"])
        .value_options(&[
            "-w",
            "-C",
            "-c",
            "--call",
            "--package",
            "--workspace",
            "--prefix",
            "--registry",
            "--tag",
            "--loglevel",
        ])
        .rules(&[
            IN_FOLDER,
            PUBLISHES,
            UNPUBLISHES,
            CHANGES_LISTING,
            SHOWS_TOKEN,
            RUNS_TOOL,
            RUNS_SCRIPT,
            when(
                &[Word(&["exec", "x"])],
                &[Script(ValueOf(&["-c", "--call"]))],
            ),
            when(
                &[Word(&["test", "t", "start", "stop", "restart"])],
                &[RunsTasks(Runner::Package)],
            ),
        ])
        .examples(&[
            ("npm publish", "send publish"),
            ("npm run db:reset", "delete"),
            ("npm run deploy", "send publish"),
            ("npm exec -- rm a", "delete"),
            ("npm run build:release", ""),
            ("npm run cache:clear", ""),
            ("npm run clean", ""),
            ("npm prune", ""),
        ]),
    program(&["pnpm"])
        .value_options(&[
            "-C",
            "-F",
            "--filter",
            "--dir",
            "--prefix",
            "--package",
            "--registry",
            "--tag",
            "--reporter",
        ])
        .rules(&[
            IN_FOLDER,
            PUBLISHES,
            UNPUBLISHES,
            CHANGES_LISTING,
            SHOWS_TOKEN,
            RUNS_TOOL,
            RUNS_SCRIPT,
            RUNS_SCRIPT_OR_TOOL,
        ])
        .examples(&[
            ("pnpm -r publish", "send publish"),
            ("pnpm changeset publish", "send publish"),
            ("pnpm --filter web db:reset", "delete"),
            ("pnpm dlx acme destroy", "delete"),
            ("pnpm store prune", ""),
            ("pnpm vitest run reset", ""),
        ]),
    program(&["yarn"])
        .value_options(&[
            "--cwd",
            "--registry",
            "--tag",
            "--from",
            "--include",
            "--exclude",
        ])
        .rules(&[
            IN_FOLDER,
            PUBLISHES,
            CHANGES_LISTING,
            RUNS_TOOL,
            RUNS_SCRIPT,
            RUNS_SCRIPT_OR_TOOL,
            when(&[Word(&["npm"]), Word(&["publish"])], &[Publishes, Sends]),
            when(
                &[
                    Word(&["workspace"]),
                    Word(ANY),
                    Word(&["publish"]),
                    NoFlag(&["--dry-run"]),
                ],
                &[Publishes, Sends],
            ),
        ])
        .examples(&[
            ("yarn npm publish", "send publish"),
            ("yarn workspace web publish", "send publish"),
            ("yarn deploy", "send publish"),
            ("yarn tsc --noEmit", ""),
            ("yarn add deploy", ""),
        ]),
    program(&["bun"])
        .value_options(&[
            "-e",
            "-F",
            "--eval",
            "--filter",
            "--cwd",
            "--registry",
            "--tag",
            "--env-file",
        ])
        .rules(&[
            IN_FOLDER,
            PUBLISHES,
            RUNS_TOOL,
            RUNS_SCRIPT,
            always(&[Code(ValueOf(&["-e", "--eval"]))]),
            // `bun test` and `bun build` are its own.
            when(
                &[NoWord(&["test", "build"]), OtherWord(OWN_COMMANDS)],
                &[RunsTasks(Runner::Package)],
            ),
        ])
        .examples(&[
            ("bun publish", "send publish"),
            ("bun run db:drop", "delete"),
            ("bun test reset", ""),
        ]),
    program(&["npm-run-all", "run-s", "run-p"])
        .rules(&[always(&[RunsTasks(Runner::RunAll), Blind])])
        .examples(&[
            ("run-s build deploy", "send publish"),
            ("run-p lint test", ""),
        ]),
    program(&["concurrently", "conc"])
        .value_options(&[
            "-n",
            "-c",
            "-p",
            "-s",
            "--names",
            "--prefix-colors",
            "--prefix",
            "--success",
        ])
        .rules(&[always(&[RunsTasks(Runner::Concurrently), Blind])])
        .examples(&[
            ("concurrently ls 'rm a'", "delete"),
            ("concurrently -n web,deploy npm:dev npm:api", ""),
        ]),
    program(&["turbo"])
        .value_options(&["-F", "--filter", "--concurrency"])
        .rules(&[
            when(&[Flag(&["--dry", "--dry-run", "--graph"])], &[Harmless]),
            when(
                &[OtherWord(&[
                    "prune", "gen", "login", "link", "ls", "daemon",
                ])],
                &[RunsTasks(Runner::Monorepo)],
            ),
        ])
        .examples(&[
            ("turbo run deploy", "send publish"),
            ("turbo prune web", ""),
            ("turbo run deploy --dry", ""),
        ]),
    program(&["nx"])
        .value_options(&[
            "-t",
            "-p",
            "-c",
            "--target",
            "--targets",
            "--projects",
            "--configuration",
            "--base",
            "--head",
        ])
        // `nx reset` clears its cache.
        .rules(&[when(
            &[OtherWord(&[
                "reset", "g", "generate", "show", "graph", "list", "add",
            ])],
            &[RunsTasks(Runner::Monorepo)],
        )])
        .examples(&[
            ("nx run web:deploy", "send publish"),
            ("nx run-many -t deploy", "send publish"),
            ("nx test deploy", ""),
            ("nx reset", ""),
        ]),
    program(&["lerna"])
        .value_options(&["--scope", "--ignore"])
        .rules(&[
            when(&[Word(&["publish"])], &[Publishes, Sends]),
            when(&[Word(&["run"])], &[RunsTasks(Runner::Monorepo)]),
            when(&[Word(&["exec"])], &[Script(Onward(1))]),
        ])
        .examples(&[("lerna publish", "send publish"), ("lerna run test", "")]),
    program(&["composer"])
        .value_options(&["-d", "--working-dir"])
        .rules(&[
            always(&[Folder(ValueOf(&["-d", "--working-dir"]))]),
            when(&[Word(&["exec"])], &[Runs(Nth(1))]),
            when(
                &[OtherWord(&[
                    "exec", "install", "update", "require", "remove", "show", "config", "dump*",
                    "clear*",
                ])],
                &[RunsTasks(Runner::Composer)],
            ),
        ])
        .examples(&[
            ("composer run-script db:wipe", "delete"),
            ("composer exec rm a", "delete"),
            ("composer install", ""),
        ]),
    program(&["make", "gmake"])
        .value_options(&[
            "-C",
            "-f",
            "-I",
            "-o",
            "-W",
            "--directory",
            "--file",
            "--makefile",
        ])
        .rules(&[
            NAMES_RELEASES,
            when(
                &[Flag(&[
                    "--dry-run",
                    "--just-print",
                    "--recon",
                    "--question",
                    "-n",
                    "--help",
                    "--version",
                ])],
                &[Harmless],
            ),
            always(&[
                Folder(ValueOf(&["-C", "--directory"])),
                RunsTasks(Runner::Make),
            ]),
        ])
        .examples(&[
            ("make -j deploy", "send publish"),
            ("make db-reset", "delete"),
            ("make -n deploy", ""),
            ("make -j 4 clean all", ""),
        ]),
    program(&["just"])
        .value_options(&["-f", "-d", "--justfile", "--working-directory"])
        .rules(&[
            NAMES_RELEASES,
            when(
                &[
                    NoMoreWords,
                    Flag(&[
                        "-l",
                        "--list",
                        "--summary",
                        "--dump",
                        "--evaluate",
                        "--fmt",
                        "--help",
                        "--version",
                    ]),
                ],
                &[Harmless],
            ),
            when(&[Flag(&["--dry-run", "--show"])], &[Harmless]),
            always(&[RunsTasks(Runner::Just)]),
        ])
        .examples(&[("just deploy", "send publish"), ("just --show deploy", "")]),
    program(&["task"])
        .value_options(&["-d", "-t", "--dir", "--taskfile"])
        .rules(&[
            NAMES_RELEASES,
            when(
                &[Flag(&[
                    "-l",
                    "--list",
                    "--list-all",
                    "-n",
                    "--dry",
                    "--summary",
                    "--help",
                    "--version",
                ])],
                &[Harmless],
            ),
            always(&[Folder(ValueOf(&["-d", "--dir"])), RunsTasks(Runner::Task)]),
        ])
        .examples(&[("task db:drop", "delete"), ("task --dry deploy", "")]),
];
