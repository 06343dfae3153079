//! Cloud providers and infrastructure tools.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["aws"])
        .subcommand_levels(2)
        .value_options(&[
            "--region",
            "--profile",
            "--output",
            "--query",
            "--endpoint-url",
            "--exclude",
            "--include",
            "--acl",
            "--secret-id",
            "--name",
        ])
        .rules(&[
            when(
                &[Word(&["s3"]), Word(&["cp", "mv", "sync"])],
                &[Transfers, Plain(ValueOf(&["--exclude"]))],
            ),
            when(
                &[
                    Word(&["s3"]),
                    Word(&["cp", "mv", "sync"]),
                    FlagIs(&["--acl"], &["public*"]),
                ],
                &[Publishes],
            ),
            when(&[Word(&["s3"]), Word(&["rm", "rb"])], &[Destroys]),
            when(
                &[Word(&["s3"]), Word(&["sync"]), Flag(&["--delete"])],
                &[Destroys],
            ),
            when(&[Word(&["s3"]), Word(&["mb"])], &[Spends]),
            when(
                &[
                    Word(ANY),
                    Word(&[
                        "delete-*",
                        "terminate-*",
                        "deregister-*",
                        "purge-*",
                        "remove-*",
                        "batch-delete-*",
                        "release-address",
                        "schedule-key-deletion",
                    ]),
                ],
                &[Destroys],
            ),
            when(
                &[
                    Word(ANY),
                    Word(&[
                        "put-*", "update-*", "upload-*", "send-*", "invoke", "publish", "import-*",
                        "modify-*",
                    ]),
                ],
                &[Sends],
            ),
            when(
                &[
                    Word(ANY),
                    Word(&[
                        "run-instances",
                        "run-task",
                        "request-spot-*",
                        "purchase-*",
                        "allocate-*",
                        "register-domain",
                        "restore-db-*",
                    ]),
                ],
                &[Spends],
            ),
            when(
                &[
                    Word(ANY),
                    Word(&[
                        "create-*instance*",
                        "create-*cluster*",
                        "create-volume",
                        "create-nat-gateway",
                        "create-load-balancer",
                        "create-table",
                        "create-bucket",
                        "create-*-job",
                        "create-endpoint",
                        "create-nodegroup",
                        "create-stack",
                        "create-distribution",
                        "create-replication-group",
                        "create-file-system",
                        "create-domain",
                    ]),
                ],
                &[Spends],
            ),
            when(
                &[
                    Word(ANY),
                    Word(&[
                        "deploy",
                        "update-function-code",
                        "update-service",
                        "create-deployment",
                        "update-stack",
                        "create-function",
                    ]),
                ],
                &[Publishes, Sends],
            ),
            when(
                &[
                    Word(&["ses", "sesv2", "sns", "pinpoint*"]),
                    Word(&["send-*", "publish"]),
                ],
                &[ContactsPeople],
            ),
            when(
                &[
                    Word(ANY),
                    Word(&[
                        "get-secret-value",
                        "batch-get-secret-value",
                        "get-login-password",
                        "get-session-token",
                        "get-authorization-token",
                        "export-credentials",
                        "create-access-key",
                        "decrypt",
                        "assume-role",
                    ]),
                ],
                &[ReadsSecret],
            ),
            when(
                &[
                    Word(&["ssm"]),
                    Word(&["get-parameter*"]),
                    Flag(&["--with-decryption"]),
                ],
                &[ReadsSecret],
            ),
            when(
                &[
                    Word(&["configure"]),
                    Word(&["get"]),
                    Word(&["*secret*", "*key*", "*token*"]),
                ],
                &[ReadsSecret],
            ),
        ]),
    program(&["gcloud"])
        .value_options(&[
            "--project",
            "--region",
            "--zone",
            "--format",
            "--account",
            "--command",
            "--secret",
        ])
        .rules(&[
            when(&[LaterWord(&["delete", "rm"])], &[Destroys]),
            when(&[LaterWord(&["deploy", "submit"])], &[Publishes, Sends]),
            when(
                &[
                    LaterWord(&[
                        "instances",
                        "clusters",
                        "disks",
                        "node-pools",
                        "addresses",
                        "buckets",
                        "tpu-vm",
                        "domains",
                    ]),
                    Word(&["create", "register"]),
                ],
                &[Spends],
            ),
            when(
                &[LaterWord(&["update", "add-*", "set-*", "publish"])],
                &[Sends],
            ),
            when(
                &[Word(&["storage"]), Word(&["cp", "mv", "rsync"])],
                &[Transfers],
            ),
            when(
                &[LaterWord(&["ssh", "scp"])],
                &[Sends, ScriptThere(ValueOf(&["--command"]))],
            ),
            when(
                &[Word(&["secrets"]), Word(&["versions"]), Word(&["access"])],
                &[ReadsSecret],
            ),
            when(&[LaterWord(&["print-*-token"])], &[ReadsSecret]),
        ]),
    program(&["gsutil", "azcopy", "s3cmd", "mc"]).rules(&[
        when(
            &[Word(&[
                "cp", "mv", "rsync", "copy", "sync", "put", "mirror",
            ])],
            &[Transfers],
        ),
        when(&[Word(&["rm", "rb", "remove", "del"])], &[Destroys]),
        when(&[Word(&["rsync"]), Flag(&["-d"])], &[Destroys]),
    ]),
    program(&["rclone"]).rules(&[
        when(
            &[Word(&["copy", "copyto", "sync", "move", "moveto"])],
            &[Transfers],
        ),
        when(
            &[Word(&[
                "sync",
                "delete",
                "deletefile",
                "purge",
                "rmdir",
                "rmdirs",
                "cleanup",
            ])],
            &[Destroys],
        ),
        when(
            &[Word(&["config"]), Word(&["show", "dump"])],
            &[ReadsSecret],
        ),
    ]),
    program(&["az"])
        .value_options(&[
            "-g",
            "-n",
            "-l",
            "-o",
            "--resource-group",
            "--name",
            "--location",
            "--output",
            "--query",
        ])
        .rules(&[
            when(
                &[LaterWord(&["delete", "purge", "delete-batch"])],
                &[Destroys],
            ),
            when(
                &[LaterWord(&["deploy", "up", "publish", "config-zip"])],
                &[Publishes, Sends],
            ),
            when(
                &[
                    Word(&[
                        "vm",
                        "vmss",
                        "aks",
                        "sql",
                        "postgres",
                        "mysql",
                        "cosmosdb",
                        "redis",
                        "appservice",
                        "container",
                        "disk",
                        "storage",
                        "acr",
                    ]),
                    LaterWord(&["create"]),
                ],
                &[Spends],
            ),
            when(
                &[LaterWord(&["upload", "upload-batch", "update", "set"])],
                &[Sends],
            ),
            when(
                &[
                    Word(&["keyvault"]),
                    Word(&["secret", "key"]),
                    Word(&["show", "download"]),
                ],
                &[ReadsSecret],
            ),
            when(
                &[LaterWord(&[
                    "get-access-token",
                    "list-keys",
                    "show-connection-string",
                ])],
                &[ReadsSecret],
            ),
            when(&[LaterWord(&["keys"]), Word(&["list"])], &[ReadsSecret]),
            when(&[LaterWord(&["terms"]), Word(&["accept"])], &[AcceptsTerms]),
        ]),
    program(&[
        "doctl",
        "hcloud",
        "linode-cli",
        "vultr-cli",
        "scw",
        "civo",
        "oci",
        "eksctl",
        "runpodctl",
        "vastai",
    ])
    .rules(&[
        when(&[LaterWord(&["create", "launch", "resize"])], &[Spends]),
        when(
            &[LaterWord(&["delete", "rm", "destroy", "terminate"])],
            &[Destroys],
        ),
    ]),
    program(&["terraform", "tofu", "terragrunt"])
        .value_options(&["-var", "-var-file", "-target", "-out"])
        .rules(&[
            when(&[Flag(&["-help"])], &[Harmless]),
            when(&[LaterWord(&["apply"]), NoFlag(&["-destroy"])], &[Spends]),
            when(&[LaterWord(&["destroy"])], &[Destroys]),
            when(&[LaterWord(&["apply"]), Flag(&["-destroy"])], &[Destroys]),
            when(&[Word(&["state"]), Word(&["rm"])], &[Destroys]),
            when(&[Word(&["workspace"]), Word(&["delete"])], &[Destroys]),
            when(&[Word(&["state"]), Word(&["push"])], &[Sends]),
        ]),
    program(&[
        "pulumi",
        "cdk",
        "sam",
        "serverless",
        "sls",
        "sst",
        "copilot",
        "amplify",
        "eb",
    ])
    .rules(&[
        when(
            &[Word(&["up", "deploy", "publish", "sync"])],
            &[Publishes, Sends],
        ),
        when(
            &[Word(&["destroy", "remove", "delete", "terminate"])],
            &[Destroys],
        ),
        when(&[Word(&["stack"]), Word(&["rm"])], &[Destroys]),
        when(&[Flag(&["--show-secrets"])], &[ReadsSecret]),
    ]),
    program(&["ansible", "ansible-playbook"]).rules(&[when(
        &[NoFlag(&[
            "--check",
            "--syntax-check",
            "--list-*",
            "--version",
        ])],
        &[Sends],
    )]),
    program(&["vercel"])
        .value_options(&["--token", "--scope", "-t"])
        .rules(&[
            when(
                &[NoMoreWords, NoFlag(&["-v", "--version", "-h"])],
                &[Publishes, Sends],
            ),
            when(
                &[Word(&[
                    "deploy", "promote", "rollback", "redeploy", "alias", ".",
                ])],
                &[Publishes, Sends],
            ),
            when(&[LaterWord(&["rm", "remove"])], &[Destroys]),
            when(&[Word(&["env"]), Word(&["pull"])], &[ReadsSecret]),
            when(&[Word(&["env"]), Word(&["add"])], &[Sends]),
            when(&[Word(&["domains"]), Word(&["buy"])], &[Spends]),
        ]),
    program(&[
        "netlify", "ntl", "firebase", "wrangler", "fly", "flyctl", "railway", "heroku", "supabase",
        "kamal", "cap", "surge", "gh-pages", "mkdocs", "eas", "fastlane", "dokku", "modal",
    ])
    .value_options(&[
        "-a",
        "-c",
        "--app",
        "--project",
        "--env",
        "--config",
        "--command",
    ])
    .rules(&[
        when(
            &[Word(&[
                "deploy",
                "publish",
                "gh-deploy",
                "up",
                "submit",
                "rollback",
                "container:push",
                "container:release",
                "hosting:channel:deploy",
            ])],
            &[Publishes, Sends],
        ),
        when(
            &[
                Word(&["pages", "functions", "versions", "production", "staging"]),
                Word(&["deploy", "publish", "upload"]),
            ],
            &[Publishes, Sends],
        ),
        when(
            &[Word(&[
                "launch",
                "addons:create",
                "ps:scale",
                "scale",
                "apps:create",
            ])],
            &[Spends],
        ),
        when(
            &[
                Word(&["machine", "machines", "volumes", "postgres", "redis"]),
                Word(&["create", "run", "clone"]),
            ],
            &[Spends],
        ),
        when(
            &[LaterWord(&[
                "destroy",
                "delete",
                "*:destroy",
                "*:delete",
                "pg:reset",
                "*:remove",
            ])],
            &[Destroys],
        ),
        when(&[Word(&["db"]), Word(&["reset"])], &[Destroys]),
        when(&[Word(&["db"]), Word(&["push"])], &[Sends]),
        when(
            &[
                Word(&["secret", "secrets"]),
                Word(&["set", "put", "import"]),
            ],
            &[Sends],
        ),
        when(&[Word(&["config:set", "env:set"])], &[Sends]),
        when(
            &[Word(&[
                "config",
                "config:get",
                "env:get",
                "env:list",
                "variables",
                "auth:token",
            ])],
            &[ReadsSecret],
        ),
        when(
            &[LaterWord(&["execute", "pg:psql"])],
            &[Sql(ValueOf(&["--command", "-c"]))],
        ),
    ]),
    program(&["hf", "huggingface-cli", "kaggle", "wandb", "dvc"]).rules(&[
        when(&[Word(&["upload*", "push", "sync"])], &[Publishes, Sends]),
        when(
            &[Word(ANY), Word(&["submit", "create", "push"])],
            &[Publishes, Sends],
        ),
    ]),
    program(&["certbot"]).rules(&[
        when(&[Word(&["certonly", "run", "renew"])], &[Sends]),
        when(&[Word(&["delete", "revoke"])], &[Destroys]),
    ]),
];
