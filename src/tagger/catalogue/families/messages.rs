//! Mail, chat and payments.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&[
        "mail",
        "mailx",
        "mutt",
        "neomutt",
        "sendmail",
        "msmtp",
        "swaks",
        "ssmtp",
        "s-nail",
        "sendemail",
    ])
    .value_options(&[
        "-s", "-a", "-A", "-c", "-b", "-r", "-f", "--to", "--from", "--body",
    ])
    .rules(&[always(&[
        Sends,
        ContactsPeople,
        Plain(ValueOf(&["-s", "--body"])),
    ])])
    .examples(&[
        ("mail --version", ""),
        ("mail -s Done a@b.example < log", "send contact_people"),
    ]),
    // These do nothing but deliver a message.
    program(&["apprise", "telegram-send", "slackcat", "wall"])
        .rules(&[always(&[Sends, ContactsPeople])])
        .examples(&[("telegram-send done", "send contact_people")]),
    program(&[
        "slack",
        "slack-cli",
        "twilio",
        "ntfy",
        "signal-cli",
        "himalaya",
        "toot",
    ])
    .value_options(&["-a", "-u", "-m", "--account", "--body", "--text"])
    .rules(&[when(
        &[OtherWord(&[
            "help",
            "version",
            "doctor",
            "login",
            "auth",
            "list",
            "list*",
            "*:list",
            "*:fetch",
            "profiles:*",
            "subscribe",
            "sub",
            "receive",
            "envelope",
            "timeline",
            "whoami",
        ])],
        &[Sends, ContactsPeople],
    )])
    .examples(&[
        ("twilio api:core:messages:list", ""),
        (
            "twilio api:core:messages:create --body hi",
            "send contact_people",
        ),
        ("ntfy publish builds done", "send contact_people"),
    ]),
    program(&["stripe"])
        .subcommand_levels(2)
        .value_options(&["--amount", "-d", "--api-key"])
        .rules(&[
            when(
                &[
                    OtherWord(&[
                        "get",
                        "listen",
                        "logs",
                        "login",
                        "logout",
                        "config",
                        "samples",
                        "completion",
                        "version",
                        "status",
                        "open",
                        "help",
                        "resources",
                    ]),
                    NoWord(&["list", "list_*", "retrieve", "retrieve_*", "search"]),
                    Word(ANY),
                ],
                &[Sends],
            ),
            when(
                &[
                    Word(&[
                        "charges",
                        "payment_intents",
                        "refunds",
                        "payouts",
                        "transfers",
                        "subscriptions",
                        "invoices",
                        "topups",
                    ]),
                    Word(&["create", "confirm", "capture", "pay"]),
                ],
                &[
                    Spends,
                    Sends,
                    Cents(ValueOf(&["--amount"])),
                    Cents(Key("amount")),
                ],
            ),
            when(
                &[
                    Word(&["post"]),
                    Word(&[
                        "*/charges*",
                        "*/payment_intents*",
                        "*/refunds*",
                        "*/payouts*",
                        "*/transfers*",
                    ]),
                ],
                &[Spends, Cents(Key("amount"))],
            ),
            when(
                &[Word(&["invoices"]), Word(&["send_invoice"])],
                &[ContactsPeople],
            ),
            when(
                &[LaterWord(&["delete", "cancel", "void_invoice"])],
                &[Destroys, Sends],
            ),
            // The list holds the account's keys.
            when(&[Word(&["config"]), Flag(&["--list"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("stripe customers list", ""),
            ("stripe listen", ""),
            ("stripe customers update cus_1", "send"),
            ("stripe refunds create --amount 500", "spend send 5"),
            ("stripe subscriptions cancel sub_1", "send delete"),
        ]),
];
