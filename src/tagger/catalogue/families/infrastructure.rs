//! Infrastructure as code. Planning and checking earn nothing.

use super::*;
use crate::tagger::catalogue::Choices;

/// Wrappers put words of their own before these: `terragrunt run-all apply`, `atmos terraform apply vpc`.
const APPLYING: Choices = &["apply", "apply-all", "deploy"];
const DESTROYING: Choices = &["destroy", "destroy-all"];

pub const PROGRAMS: &[Program] = &[
    program(&[
        "terraform",
        "tofu",
        "terragrunt",
        "atmos",
        "terramate",
        "tf",
    ])
    .subcommand_levels(1)
    .value_options(&[
        "-var",
        "-var-file",
        "-target",
        "-out",
        "--stack",
        "--working-dir",
    ])
    .rules(&[
        when(&[Flag(&["-help"])], &[Harmless]),
        // The variables are used, and not shown.
        always(&[Plain(ValueOf(&["-var-file"]))]),
        when(&[LaterWord(APPLYING)], &[Sends]),
        when(
            &[
                LaterWord(APPLYING),
                NoFlag(&["-destroy", "--destroy", "-refresh-only"]),
            ],
            &[Spends],
        ),
        when(
            &[
                LaterWord(APPLYING),
                Flag(&["-destroy", "--destroy", "-replace"]),
            ],
            &[Destroys],
        ),
        when(&[LaterWord(DESTROYING)], &[Sends, Destroys]),
        when(
            &[LaterWord(&[
                "import",
                "taint",
                "untaint",
                "refresh",
                "force-unlock",
            ])],
            &[Sends],
        ),
        when(&[LaterWord(&["state"]), Word(&["rm"])], &[Sends, Destroys]),
        when(
            &[
                LaterWord(&["state"]),
                Word(&["push", "mv", "replace-provider"]),
            ],
            &[Sends],
        ),
        when(&[LaterWord(&["state"]), Word(&["pull"])], &[ReadsSecret]),
        when(
            &[LaterWord(&["workspace"]), Word(&["delete"])],
            &[Sends, Destroys],
        ),
        when(
            &[Word(&["init"]), Flag(&["-migrate-state", "-force-copy"])],
            &[Sends],
        ),
    ])
    .examples(&[
        ("terraform init -upgrade", ""),
        ("terraform -chdir=infra plan -destroy", ""),
        ("terraform state list", ""),
        ("terraform apply -help", ""),
        ("terraform force-unlock 1", "send"),
        ("terraform apply", "spend send unsure"),
        ("tofu apply -destroy", "send delete"),
        ("terragrunt run --all -- destroy", "send delete"),
        ("atmos terraform destroy vpc -s prod", "send delete"),
    ]),
    program(&["pulumi"])
        .value_options(&["-s", "-C", "--stack", "--cwd"])
        .rules(&[
            when(&[Flag(&["--preview-only"])], &[Harmless]),
            when(&[Word(&["up", "update", "watch"])], &[Sends, Publishes]),
            when(&[Word(&["destroy", "down", "dn"])], &[Sends, Destroys]),
            when(&[Word(&["refresh", "import", "cancel"])], &[Sends]),
            when(&[Word(&["state"]), Word(ANY)], &[Sends]),
            when(&[Word(&["stack"]), Word(&["import", "rename"])], &[Sends]),
            when(
                &[Word(&["stack", "state", "env"]), Word(&["rm", "delete"])],
                &[Sends, Destroys],
            ),
            when(&[Flag(&["--show-secrets"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("pulumi preview", ""),
            ("pulumi -s prod up -y", "send publish"),
            ("pulumi stack rm dev", "send delete"),
        ]),
    program(&[
        "cdk",
        "aws-cdk",
        "cdktf",
        "sam",
        "serverless",
        "sls",
        "sst",
        "azd",
    ])
    .value_options(&[
        "-a",
        "-c",
        "-s",
        "--app",
        "--context",
        "--profile",
        "--stage",
        "--region",
    ])
    .rules(&[
        when(
            &[Word(&[
                "deploy", "publish", "sync", "watch", "rollback", "up",
            ])],
            &[Sends, Publishes],
        ),
        when(
            &[Word(&["destroy", "remove", "delete", "down", "gc"])],
            &[Sends, Destroys],
        ),
        when(
            &[Word(&[
                "bootstrap",
                "provision",
                "import",
                "refresh",
                "unlock",
                "remote",
            ])],
            &[Sends],
        ),
        when(&[Word(&["invoke"]), NextIsNot(&["local"])], &[Sends]),
        when(
            &[
                Word(&["secret", "secrets"]),
                Word(&["set", "load", "remove"]),
            ],
            &[Sends],
        ),
        when(
            &[Word(&["secret", "secrets"]), Word(&["remove"])],
            &[Destroys],
        ),
        when(
            &[Word(&["secret", "secrets"]), Word(&["list", "get"])],
            &[ReadsSecret],
        ),
    ])
    .examples(&[
        ("cdk synth", ""),
        ("sam local invoke", ""),
        ("sls invoke local -f hello", ""),
        ("cdk --profile prod deploy", "send publish"),
        ("sst remove --stage prod", "send delete"),
    ]),
    // An AI assistant has the same name, so only AWS Copilot's own verbs count.
    program(&["copilot"])
        .rules(&[
            when(&[Word(&["deploy"])], &[Sends, Publishes]),
            when(
                &[
                    Word(&["app", "env", "svc", "job", "pipeline"]),
                    Word(&["deploy"]),
                ],
                &[Sends, Publishes],
            ),
            when(
                &[
                    Word(&["app", "env", "svc", "job", "pipeline"]),
                    Word(&["delete"]),
                ],
                &[Sends, Destroys],
            ),
        ])
        .examples(&[
            ("copilot svc ls", ""),
            ("copilot app delete", "send delete"),
        ]),
    program(&["ansible", "ansible-playbook"])
        .value_options(&[
            "-a",
            "-m",
            "-i",
            "-e",
            "-l",
            "-u",
            "-t",
            "-c",
            "--args",
            "--module-name",
            "--private-key",
            "--vault-password-file",
        ])
        .rules(&[
            when(
                &[Flag(&[
                    "-C",
                    "--check",
                    "--syntax-check",
                    "--list-*",
                    "--help",
                ])],
                &[Harmless],
            ),
            always(&[Plain(ValueOf(&["--private-key", "--vault-password-file"]))]),
            when(
                &[
                    Word(ANY),
                    FlagIsNot(&["-m", "--module-name"], &["ping", "setup", "debug"]),
                ],
                &[Sends, ScriptThere(ValueOf(&["-a", "--args"]))],
            ),
            when(
                &[FlagIs(&["-a", "--args"], &["*state=absent*"])],
                &[Destroys],
            ),
        ])
        .examples(&[
            ("ansible-playbook site.yml --check", ""),
            ("ansible all -m ping", ""),
            ("ansible-playbook -i hosts site.yml", "send"),
            ("ansible web -m shell -a 'rm -r /srv'", "send delete"),
        ]),
    program(&["salt", "salt-ssh"])
        .rules(&[
            when(
                &[
                    Word(ANY),
                    OtherWord(&[
                        "test.*",
                        "grains.get",
                        "grains.item*",
                        "status.*",
                        "sys.*",
                        "state.show_*",
                    ]),
                    NoWord(&["test=true"]),
                ],
                &[Sends],
            ),
            when(
                &[Word(ANY), Word(&["cmd.run", "cmd.shell"])],
                &[ScriptThere(Nth(1))],
            ),
            when(
                &[
                    Word(ANY),
                    Word(&["file.remove", "pkg.purge", "user.delete"]),
                ],
                &[Destroys],
            ),
            when(&[Word(ANY), Word(&["pillar.*"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("salt web test.ping", ""),
            ("salt web state.apply", "send"),
            ("salt web cmd.run 'rm -r /srv'", "send delete"),
        ]),
    // A build mostly starts a machine in a cloud, and leaves an image there.
    program(&["packer"])
        .rules(&[when(&[Word(&["build"])], &[Sends])])
        .examples(&[("packer validate .", ""), ("packer build .", "send")]),
];
