//! Clients for HTTP, SSH, mail and chat.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["curl"])
        .value_options(&[
            "-X",
            "-H",
            "-d",
            "-F",
            "-T",
            "-o",
            "-u",
            "-A",
            "-b",
            "-c",
            "-e",
            "-m",
            "-w",
            "-x",
            "-K",
            "-E",
            "-D",
            "-r",
            "-C",
            "--request",
            "--header",
            "--data",
            "--data-raw",
            "--data-binary",
            "--data-ascii",
            "--data-urlencode",
            "--json",
            "--form",
            "--form-string",
            "--upload-file",
            "--output",
            "--output-dir",
            "--user",
            "--user-agent",
            "--cookie",
            "--cookie-jar",
            "--referer",
            "--max-time",
            "--connect-timeout",
            "--retry",
            "--retry-delay",
            "--retry-max-time",
            "--write-out",
            "--proxy",
            "--url",
            "--config",
            "--cert",
            "--key",
            "--cacert",
            "--resolve",
            "--connect-to",
            "--dump-header",
            "--range",
            "--proto",
            "--limit-rate",
            "--max-redirs",
            "--unix-socket",
            "--mail-from",
            "--mail-rcpt",
            "--oauth2-bearer",
            "--noproxy",
            "--stderr",
        ])
        .rules(&[
            always(&[
                Host(All),
                Host(ValueOf(&["--url", "-x", "--proxy"])),
                Overwrites(ValueOf(&[
                    "-o",
                    "--output",
                    "-D",
                    "--dump-header",
                    "-c",
                    "--cookie-jar",
                ])),
                Plain(ValueOf(&[
                    "-H",
                    "--header",
                    "-w",
                    "--write-out",
                    "-e",
                    "--referer",
                    "--data-raw",
                ])),
            ]),
            when(
                &[
                    Flag(&["-d", "-F", "--data*", "--json", "--form*"]),
                    NoFlag(&["-G", "--get"]),
                ],
                &[Sends],
            ),
            when(&[Flag(&["-T", "--upload-file"])], &[Sends]),
            when(
                &[
                    Flag(&["-X", "--request"]),
                    FlagIsNot(&["-X", "--request"], &["get", "head", "options"]),
                ],
                &[Sends],
            ),
            when(&[FlagIs(&["-X", "--request"], &["delete"])], &[Destroys]),
            when(&[Flag(&["--mail-rcpt"])], &[Sends, ContactsPeople]),
            when(
                &[Word(&["*api.stripe.com*"]), Flag(&["-d", "--data*"])],
                &[Cents(Key("amount"))],
            ),
            when(&[Flag(&["-K", "--config"])], &[Unsure]),
        ]),
    program(&["wget", "aria2c"])
        .value_options(&[
            "-O",
            "-P",
            "-o",
            "-T",
            "-t",
            "-U",
            "-i",
            "--output-document",
            "--directory-prefix",
            "--post-data",
            "--post-file",
            "--body-data",
            "--body-file",
            "--method",
            "--header",
            "--timeout",
            "--tries",
        ])
        .rules(&[
            always(&[
                Host(All),
                Overwrites(ValueOf(&["-O", "--output-document"])),
                Edits(ValueOf(&["-P", "--directory-prefix"])),
                Plain(ValueOf(&["--header"])),
            ]),
            when(&[Flag(&["--post-*", "--body-*"])], &[Sends]),
            when(
                &[
                    Flag(&["--method"]),
                    FlagIsNot(&["--method"], &["get", "head"]),
                ],
                &[Sends],
            ),
            when(&[FlagIs(&["--method"], &["delete"])], &[Destroys]),
            when(&[Flag(&["-b", "--background"])], &[KeepsRunning]),
        ]),
    program(&["http", "https", "xh", "httpie"])
        .value_options(&["-a", "-o", "--auth", "--output"])
        .rules(&[
            when(
                &[Word(&["get", "head", "post", "put", "patch", "delete"])],
                &[Host(Nth(1))],
            ),
            when(
                &[NoWord(&["get", "head", "post", "put", "patch", "delete"])],
                &[Host(Nth(1))],
            ),
            when(&[Word(&["post", "put", "patch", "delete"])], &[Sends]),
            when(&[Word(&["delete"])], &[Destroys]),
            when(
                &[
                    Word(ANY),
                    LaterWord(&["*=*", "*@*"]),
                    NoWord(&["get"]),
                    NoWord(&["*==*"]),
                ],
                &[Sends],
            ),
        ]),
    program(&["ssh", "mosh", "autossh"])
        .value_options(&[
            "-p", "-i", "-l", "-o", "-F", "-J", "-L", "-R", "-D", "-b", "-c", "-E", "-m", "-S",
            "-W",
        ])
        .rules(&[
            when(&[Flag(&["-V", "-G"])], &[Harmless]),
            always(&[
                Host(Nth(1)),
                Sends,
                Plain(ValueOf(&["-i", "-o"])),
                ScriptThere(Onward(2)),
            ]),
            when(
                &[Word(ANY), NoMoreWords, NoFlag(&["-N", "-T", "-W", "-O"])],
                &[IsShell],
            ),
            when(&[Flag(&["-f"])], &[KeepsRunning]),
        ]),
    program(&["sshpass"])
        .value_options(&["-p", "-f"])
        .rules(&[always(&[Runs(Nth(1))])]),
    program(&["ssh-copy-id", "sftp", "ftp", "lftp", "telnet"])
        .value_options(&["-i", "-p", "-P", "-b", "-o", "-e", "-u"])
        .rules(&[always(&[Host(Nth(1)), Sends, Plain(ValueOf(&["-i"]))])]),
    program(&["scp"])
        .value_options(&["-P", "-i", "-o", "-F", "-J", "-l", "-c"])
        .rules(&[always(&[Transfers, Plain(ValueOf(&["-i", "-o"]))])]),
    program(&["rsync"])
        .value_options(&[
            "-e",
            "-f",
            "--rsh",
            "--exclude",
            "--include",
            "--filter",
            "--exclude-from",
            "--files-from",
        ])
        .rules(&[
            when(&[Flag(&["-n", "--dry-run"])], &[Harmless]),
            always(&[
                Transfers,
                Plain(ValueOf(&["-e", "--rsh", "--exclude", "-f", "--filter"])),
            ]),
            when(&[Flag(&["--delete*", "--del"])], &[Empties(Last)]),
            when(&[Flag(&["--remove-source-files"])], &[Destroys]),
        ]),
    program(&["nc", "ncat", "netcat"])
        .value_options(&["-p", "-w", "-s", "-q", "-e", "-c"])
        .rules(&[
            when(&[NoFlag(&["-l"])], &[Host(Nth(1))]),
            when(&[NoFlag(&["-l", "-z"])], &[Sends]),
            when(&[Flag(&["-e", "-c"])], &[Unsure]),
        ]),
    program(&["socat", "grpcurl", "websocat"]).rules(&[always(&[Sends])]),
    program(&["ping", "dig", "nslookup", "traceroute", "whois"])
        .value_options(&["-c", "-W", "-t"])
        .rules(&[always(&[Host(Nth(1))])]),
    program(&["ngrok", "cloudflared", "lt"]).rules(&[when(
        &[NoWord(&["version", "config"])],
        &[Publishes, Sends, KeepsRunning],
    )]),
    program(&[
        "mail", "mailx", "mutt", "neomutt", "sendmail", "msmtp", "swaks", "ssmtp", "s-nail",
    ])
    .value_options(&[
        "-s", "-a", "-A", "-c", "-b", "-r", "-f", "--to", "--from", "--body",
    ])
    .rules(&[always(&[
        Sends,
        ContactsPeople,
        Plain(ValueOf(&["-s", "--body"])),
    ])]),
    program(&[
        "slack",
        "slack-cli",
        "twilio",
        "ntfy",
        "apprise",
        "telegram-send",
        "signal-cli",
        "wall",
    ])
    .rules(&[always(&[Sends, ContactsPeople])]),
    program(&["stripe"])
        .subcommand_levels(2)
        .value_options(&["--amount", "-d"])
        .rules(&[
            when(
                &[
                    Word(&[
                        "charges",
                        "payment_intents",
                        "refunds",
                        "payouts",
                        "transfers",
                        "subscriptions",
                    ]),
                    Word(&["create", "confirm", "capture"]),
                ],
                &[
                    Spends,
                    Sends,
                    Cents(ValueOf(&["--amount"])),
                    Cents(Key("amount")),
                ],
            ),
            when(&[Word(ANY), Word(&["create", "update"])], &[Sends]),
            when(
                &[Word(ANY), Word(&["delete", "cancel"])],
                &[Destroys, Sends],
            ),
        ]),
];
