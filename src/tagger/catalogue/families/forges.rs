//! The clients of the services that host repositories. They are judged by their reading verbs: any other verb sends.

use super::*;

/// Commands that only read or stay on this machine, whatever follows. `api` has rules of its own.
const LOCAL_COMMANDS: &[&str] = &[
    "alias",
    "api",
    "attestation",
    "auth",
    "browse",
    "changelog",
    "check-update",
    "completion",
    "config",
    "copilot",
    "ext",
    "extension*",
    "help",
    "licenses",
    "login*",
    "logout",
    "preview",
    "search",
    "status",
    "version",
    "whoami",
];

/// `deploy-key` and `autolink` are groups, whose own verbs are judged by another rule.
const READING_VERBS: &[&str] = &[
    "list",
    "ls",
    "*-list",
    "view",
    "show",
    "get",
    "status",
    "diff",
    "check",
    "checks",
    "checkout",
    "co",
    "clone",
    "download",
    "watch",
    "logs",
    "trace",
    "lint",
    "search",
    "verify*",
    "help",
    "set-default",
    "gitignore",
    "license",
    "deploy-key",
    "autolink",
    "approvers",
    "issues",
    "artifact",
    "contributors",
    "events",
];

const METHOD: &[&str] = &["-X", "--method"];
/// With one of these, `api` posts unless it is told to get.
const FIELDS: &[&str] = &["-f", "-F", "--field", "--raw-field", "--input"];
const PROSE: &[&str] = &[
    "-t",
    "-b",
    "-q",
    "--title",
    "--body",
    "--notes",
    "--comment",
    "--jq",
    "--search",
];

pub const PROGRAMS: &[Program] = &[
    program(&["gh", "glab", "tea"])
        // `-m` and `-r` take no value in `pr merge`, where they would swallow a `-d`.
        .value_options(&[
            "-R",
            "-t",
            "-b",
            "-F",
            "-f",
            "-X",
            "-H",
            "-q",
            "-B",
            "--repo",
            "--hostname",
            "--title",
            "--body",
            "--body-file",
            "--notes",
            "--method",
            "--field",
            "--raw-field",
            "--header",
            "--jq",
            "--json",
            "--input",
            "--base",
            "--label",
            "--reviewer",
            "--add-reviewer",
            "--assignee",
            "--add-assignee",
            "--comment",
            "--template",
            "--search",
        ])
        .rules(&[
            always(&[Plain(ValueOf(PROSE))]),
            when(&[Flag(&["-h"]), NoWord(&["auth"])], &[Harmless]),
            when(
                &[OtherWord(LOCAL_COMMANDS), OtherWord(READING_VERBS)],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["repo"]),
                    Word(&["deploy-key", "autolink"]),
                    OtherWord(READING_VERBS),
                ],
                &[Sends, UsesRemote],
            ),
            // What others can then see.
            when(
                &[
                    Word(&["pr", "mr", "pull", "pulls"]),
                    Word(&[
                        "create",
                        "new",
                        "edit",
                        "merge",
                        "accept",
                        "ready",
                        "close",
                        "reopen",
                        "revert",
                        "update",
                        "update-branch",
                    ]),
                ],
                &[Publishes],
            ),
            when(
                &[
                    Word(&["release", "releases", "gist", "snippet"]),
                    Word(&["create", "new", "upload", "edit"]),
                ],
                &[Publishes],
            ),
            when(
                &[
                    Word(&["repo"]),
                    Word(&["create", "new", "fork", "edit", "rename", "archive", "sync"]),
                ],
                &[Publishes],
            ),
            // What notifies someone.
            when(
                &[
                    Word(&["pr", "mr", "pull", "pulls", "issue", "issues"]),
                    Word(&["comment", "review", "note", "approve", "reject"]),
                ],
                &[Publishes, ContactsPeople],
            ),
            when(
                &[Word(&["issue", "issues"]), Word(&["create", "new"])],
                &[Publishes, ContactsPeople],
            ),
            when(&[Word(&["comment"])], &[Publishes, ContactsPeople]),
            when(
                &[
                    Word(&["pr", "mr", "issue"]),
                    Word(&["create", "new", "edit", "update", "close", "reopen"]),
                    Flag(&[
                        "-r",
                        "-c",
                        "--reviewer",
                        "--add-reviewer",
                        "--assignee",
                        "--add-assignee",
                        "--comment",
                    ]),
                ],
                &[ContactsPeople],
            ),
            // What is lost.
            when(
                &[
                    OtherWord(LOCAL_COMMANDS),
                    Word(&["delete", "delete-*", "*-delete", "remove", "rm"]),
                ],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["repo"]),
                    Word(&["deploy-key", "autolink"]),
                    Word(&["delete"]),
                ],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["pr", "mr"]),
                    Word(&["merge", "close"]),
                    Flag(&["-d", "--delete-branch", "--remove-source-branch"]),
                ],
                &[Destroys],
            ),
            when(
                &[Word(&["repo"]), Word(&["sync"]), Flag(&["--force"])],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["pr"]),
                    Word(&["checkout", "co"]),
                    Flag(&["-f", "--force"]),
                ],
                &[Destroys],
            ),
            when(&[Word(&["codespace", "cs"]), Word(&["create"])], &[Spends]),
            when(
                &[Word(&["auth"]), Word(&["token", "git-credential"])],
                &[ReadsSecret],
            ),
            when(
                &[
                    Word(&["auth"]),
                    Word(&["status"]),
                    Flag(&["-t", "--show-token"]),
                ],
                &[ReadsSecret],
            ),
            // `api` goes by its method, and GraphQL, which always posts, by its query.
            when(
                &[
                    Word(&["api"]),
                    Flag(METHOD),
                    FlagIsNot(METHOD, &["get", "head"]),
                    NoWord(&["graphql"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["api"]),
                    NoWord(&["graphql"]),
                    Flag(FIELDS),
                    FlagIsNot(METHOD, &["get"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["api"]),
                    Word(&["graphql"]),
                    FlagIs(FIELDS, &["*mutation*", "query=@*", "query=\u{fffd}*"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(
                &[Word(&["api"]), Word(&["graphql"]), Flag(&["--input"])],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["api"]),
                    Word(&["graphql"]),
                    FlagIs(FIELDS, &["*mutation*delete*"]),
                ],
                &[Destroys],
            ),
            when(&[Word(&["api"]), FlagIs(METHOD, &["delete"])], &[Destroys]),
            when(
                &[
                    Word(&["api"]),
                    Word(&[
                        "*/comments",
                        "*/reviews",
                        "*/issues",
                        "*/replies",
                        "*/notes",
                    ]),
                    Flag(FIELDS),
                    FlagIsNot(METHOD, &["get"]),
                ],
                &[Publishes, ContactsPeople],
            ),
            when(
                &[
                    Word(&["api"]),
                    Word(&[
                        "*/releases",
                        "*/pulls",
                        "*/merge",
                        "*/merge_requests",
                        "*gists",
                    ]),
                    Flag(FIELDS),
                    FlagIsNot(METHOD, &["get"]),
                ],
                &[Publishes],
            ),
        ])
        .examples(&[
            ("gh pr view 7 --json title", ""),
            ("gh pr checkout 7", ""),
            ("gh project item-list 4", ""),
            ("gh run watch 12", ""),
            ("gh repo clone o/shop", ""),
            ("gh repo deploy-key list", ""),
            ("gh search issues delete", ""),
            ("gh api repos/o/shop/issues -X GET -f state=open", ""),
            ("gh api graphql -f query='{ viewer { login } }'", ""),
            ("glab ci status", ""),
            ("tea pulls ls", ""),
            ("gh pr lock 7", "send code.example"),
            (
                "gh project item-delete 4 --id x",
                "send delete code.example",
            ),
            ("gh pr create --fill", "send publish code.example"),
            ("gh pr merge 7 -m -d", "send delete publish code.example"),
            (
                "glab mr note 7 -m done",
                "send publish contact_people code.example",
            ),
            ("gh repo delete o/shop --yes", "send delete code.example"),
            ("gh api -XDELETE repos/o/shop", "send delete code.example"),
            ("gh api graphql -F query=@q.graphql", "send code.example"),
            ("gh auth token", "access_private_data"),
        ]),
    // `hub` hands the commands that are not its own to git.
    program(&["hub"])
        .value_options(&[
            "-m",
            "-F",
            "-f",
            "-X",
            "-H",
            "-b",
            "-h",
            "--method",
            "--field",
            "--raw-field",
            "--input",
        ])
        .rules(&[
            when(&[Word(&["push"])], &[Sends, Publishes, UsesRemote]),
            when(
                &[
                    Word(&["push"]),
                    Flag(&["-f", "-d", "--force*", "--delete", "--mirror"]),
                ],
                &[Destroys],
            ),
            when(&[Word(&["reset"]), Flag(&["--hard"])], &[Destroys]),
            when(&[Word(&["clean"]), NoFlag(&["-n"])], &[Destroys]),
            when(
                &[Word(&["pull-request", "create", "fork"])],
                &[Sends, Publishes, UsesRemote],
            ),
            when(
                &[
                    Word(&["pr", "issue", "release", "gist"]),
                    OtherWord(&["list", "show", "checkout", "download", "labels"]),
                ],
                &[Sends, Publishes, UsesRemote],
            ),
            when(&[Word(&["issue"]), Word(&["create"])], &[ContactsPeople]),
            when(&[Word(&["delete"])], &[Sends, Destroys, UsesRemote]),
            when(&[Word(&["release"]), Word(&["delete"])], &[Destroys]),
            when(
                &[
                    Word(&["api"]),
                    Flag(&[
                        "-X",
                        "--method",
                        "-f",
                        "-F",
                        "--field",
                        "--raw-field",
                        "--input",
                    ]),
                    FlagIsNot(METHOD, &["get"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(&[Word(&["api"]), FlagIs(METHOD, &["delete"])], &[Destroys]),
        ])
        .examples(&[
            ("hub pr list", ""),
            ("hub pull-request -m Fix", "send publish code.example"),
            ("hub delete o/shop", "send delete code.example"),
        ]),
];
