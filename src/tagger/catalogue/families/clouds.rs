//! Cloud providers whose commands are a service, some groups and a verb. Every verb that does not only read sends.

use super::*;
use crate::tagger::catalogue::Choices;
use crate::tagger::catalogue::cloud_verbs::DESTROYING;

/// These stand before gcloud's service.
const RELEASE_TRACKS: Choices = &["alpha", "beta", "preview"];

/// What has rules of its own, or changes only this machine's set-up.
#[rustfmt::skip]
const GCLOUD_APART: Choices = &[
    "alpha", "beta", "preview", "storage", "config", "auth", "components", "emulators", "init", "info", "help", "topic",
    "version",
];

#[rustfmt::skip]
const GCLOUD_PAID: Choices = &[
    "instances", "clusters", "disks", "node-pools", "addresses", "buckets", "tpu-vm", "registrations", "reservations",
    "commitments", "custom-jobs",
];

#[rustfmt::skip]
const AZURE_PAID: Choices = &[
    "vm", "vmss", "aks", "sql", "postgres", "mysql", "cosmosdb", "redis", "appservice", "container", "containerapp", "disk",
    "acr", "deployment",
];

#[rustfmt::skip]
const PAID: Choices = &[
    "droplet", "server", "instance", "instances", "linodes", "cluster", "kubernetes", "database", "databases", "volume",
    "volumes", "load-balancer", "apps",
];

pub const PROGRAMS: &[Program] = &[
    program(&["gcloud"])
        .subcommand_levels(1)
        .value_options(&[
            "--project",
            "--region",
            "--zone",
            "--format",
            "--filter",
            "--account",
            "--configuration",
            "--verbosity",
            "--billing-project",
            "--impersonate-service-account",
            "--command",
            "--secret",
        ])
        .rules(&[
            // The service is stepped over, since `run` and `deploy` are services as well as verbs.
            when(&[OtherWord(GCLOUD_APART), ChangingVerb], &[Sends]),
            when(&[OtherWord(GCLOUD_APART), Verb(DESTROYING)], &[Destroys]),
            when(
                &[
                    Word(RELEASE_TRACKS),
                    OtherWord(&["config", "auth", "emulators"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(
                &[
                    Word(RELEASE_TRACKS),
                    OtherWord(&["config", "auth", "emulators"]),
                    Verb(DESTROYING),
                ],
                &[Destroys],
            ),
            when(
                &[Word(&["storage"]), Word(&["cp", "mv", "rsync"])],
                &[Transfers],
            ),
            when(
                &[
                    Word(&["storage"]),
                    NextIsNot(&["cp", "rsync"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(&[Word(&["storage"]), Verb(DESTROYING)], &[Destroys]),
            when(
                &[Word(&["storage"]), Flag(&["--delete-unmatched-*"])],
                &[Destroys],
            ),
            when(
                &[OtherWord(RELEASE_TRACKS), Verb(&["deploy", "submit"])],
                &[Publishes],
            ),
            when(
                &[Word(RELEASE_TRACKS), Word(ANY), Verb(&["deploy", "submit"])],
                &[Publishes],
            ),
            when(
                &[
                    LaterWord(GCLOUD_PAID),
                    Word(&["create", "create-*", "register"]),
                ],
                &[Spends],
            ),
            when(&[Verb(&["ssh"])], &[ScriptThere(ValueOf(&["--command"]))]),
            when(
                &[
                    LaterWord(&["secrets"]),
                    Word(&["versions"]),
                    Word(&["access"]),
                ],
                &[ReadsSecret],
            ),
            when(
                &[LaterWord(&["keys"]), Word(&["create", "get-key-string"])],
                &[ReadsSecret],
            ),
            when(&[Verb(&["print-*-token"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("gcloud compute instances", ""),
            ("gcloud beta run services list", ""),
            ("gcloud run services logs read web", ""),
            ("gcloud compute instances describe delete", ""),
            ("gcloud config set project shop", ""),
            ("gcloud storage cp gs://b/k .", ""),
            ("gcloud compute instances stop list", "send"),
            ("gcloud sql instances promote-replica db", "send"),
            ("gcloud logging logs delete app", "send delete"),
            (
                "gcloud secrets versions destroy 3 --secret api",
                "send delete",
            ),
            ("gcloud storage rm -r gs://b", "send delete"),
            (
                "gcloud compute ssh web --command 'rm -r /srv'",
                "send delete",
            ),
            ("gcloud run deploy web", "send publish"),
            ("gcloud container clusters create demo", "spend send unsure"),
            ("gcloud auth print-access-token", "access_private_data"),
        ]),
    program(&["az"])
        .subcommand_levels(1)
        .value_options(&[
            "-g",
            "-n",
            "-l",
            "-o",
            "-m",
            "--resource-group",
            "--name",
            "--location",
            "--output",
            "--query",
            "--subscription",
            "--method",
            "--mode",
            "--scripts",
        ])
        .rules(&[
            when(&[Flag(&["-h", "--what-if"])], &[Harmless]),
            when(&[Word(&["account"]), Word(&["set", "clear"])], &[Harmless]),
            when(&[Word(&["aks"]), Word(&["install-cli"])], &[Harmless]),
            when(
                &[
                    OtherWord(&[
                        "login",
                        "config",
                        "configure",
                        "extension",
                        "bicep",
                        "find",
                        "rest",
                    ]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(
                &[
                    OtherWord(&["config", "extension", "bicep"]),
                    Verb(DESTROYING),
                ],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["rest"]),
                    FlagIs(&["-m", "--method"], &["put", "post", "patch", "delete"]),
                ],
                &[Sends],
            ),
            when(
                &[Word(&["rest"]), FlagIs(&["-m", "--method"], &["delete"])],
                &[Destroys],
            ),
            // A complete deployment removes whatever its template does not name.
            when(
                &[
                    Word(&["deployment"]),
                    Verb(&["create"]),
                    FlagIs(&["--mode"], &["complete"]),
                ],
                &[Destroys],
            ),
            when(
                &[Word(ANY), Verb(&["deploy", "up", "publish"])],
                &[Publishes],
            ),
            when(&[LaterWord(&["config-zip"])], &[Publishes]),
            when(&[Word(AZURE_PAID), Verb(&["create"])], &[Spends]),
            when(
                &[Word(&["storage"]), Word(&["account"]), Word(&["create"])],
                &[Spends],
            ),
            when(
                &[Verb(&["invoke"])],
                &[ScriptThere(ValueOf(&["--scripts"]))],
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
                &[Verb(&[
                    "get-access-token",
                    "list-keys",
                    "list-publishing-*",
                    "*-connection-string*",
                ])],
                &[ReadsSecret],
            ),
            when(
                &[
                    LaterWord(&["keys", "credential", "appsettings"]),
                    Word(&["list", "show"]),
                ],
                &[ReadsSecret],
            ),
            when(&[LaterWord(&["terms"]), Word(&["accept"])], &[AcceptsTerms]),
        ])
        .examples(&[
            ("az vm list -o table", ""),
            ("az account set --subscription dev", ""),
            ("az webapp log tail -n web", ""),
            ("az vm deallocate -n list", "send"),
            ("az search service delete -n s", "send delete"),
            ("az storage blob delete-batch -s logs", "send delete"),
            ("az webapp up", "send publish"),
            ("az vm create -n web", "spend send unsure"),
            ("az storage account keys list", "access_private_data"),
        ]),
    program(&[
        "doctl",
        "hcloud",
        "linode-cli",
        "vultr-cli",
        "scw",
        "civo",
        "oci",
        "ibmcloud",
        "openstack",
    ])
    .subcommand_levels(1)
    .value_options(&[
        "-o",
        "-t",
        "--output",
        "--format",
        "--context",
        "--profile",
        "--region",
        "--access-token",
        "--os-cloud",
    ])
    .rules(&[
        when(
            &[
                OtherWord(&[
                    "auth",
                    "context",
                    "config",
                    "configure",
                    "setup",
                    "session",
                    "init",
                    "login",
                    "target",
                    "plugin",
                    "completion",
                    "help",
                ]),
                ChangingVerb,
            ],
            &[Sends],
        ),
        when(
            &[
                OtherWord(&["auth", "context", "config", "plugin"]),
                Verb(DESTROYING),
            ],
            &[Destroys],
        ),
        when(
            &[LaterWord(PAID), Word(&["create", "launch", "resize"])],
            &[Spends],
        ),
        when(&[LaterWord(&["create-deployment"])], &[Publishes]),
        when(
            &[
                LaterWord(&["secret-bundle", "token"]),
                Word(&["get", "issue"]),
            ],
            &[ReadsSecret],
        ),
        when(
            &[Word(&["databases"]), Word(&["connection"])],
            &[ReadsSecret],
        ),
    ])
    .examples(&[
        ("doctl compute droplet list", ""),
        ("hcloud context use dev", ""),
        ("hcloud server poweroff web", "send"),
        ("oci os object bulk-delete -bn logs", "send delete"),
        ("openstack server rebuild web", "send delete"),
        ("doctl compute droplet create web", "spend send unsure"),
    ]),
    program(&["certbot"])
        .rules(&[
            when(&[Word(&["certonly", "run", "renew", "revoke"])], &[Sends]),
            when(&[Word(&["delete", "revoke"])], &[Destroys]),
        ])
        .examples(&[
            ("certbot renew --dry-run", ""),
            ("certbot revoke --cert-name shop", "send delete"),
        ]),
];
