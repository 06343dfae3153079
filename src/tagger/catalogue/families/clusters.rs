//! Tools that make clusters, or run what is on them.

use super::*;
use crate::tagger::catalogue::Choices;
use crate::tagger::catalogue::cloud_verbs::DESTROYING;

/// First words that read, or work on this machine only, beside the usual reading verbs.
#[rustfmt::skip]
const ONLY_LOOKS: Choices = &[
    "get", "logs", "context", "config", "build", "export", "trace", "tree", "lint", "analyze", "proxy-*", "dashboard",
    "kube-inject", "gen", "health", "dmesg", "plan", "fmt", "init", "monitor", "agent", "members",
];

pub const PROGRAMS: &[Program] = &[
    program(&[
        "flux", "argocd", "argo", "istioctl", "velero", "talosctl", "nomad", "consul",
    ])
    .subcommand_levels(1)
    .value_options(&[
        "-n",
        "-o",
        "-f",
        "--namespace",
        "--context",
        "--server",
        "--nodes",
        "--kubeconfig",
        "--talosconfig",
    ])
    .rules(&[
        when(&[Word(&["create"]), Flag(&["--export"])], &[Harmless]),
        when(
            &[
                Word(&["job", "manifest", "app"]),
                Word(&["plan", "init", "generate", "manifests", "resources"]),
            ],
            &[Harmless],
        ),
        always(&[Plain(ValueOf(&["--kubeconfig", "--talosconfig"]))]),
        when(&[NextIsNot(ONLY_LOOKS), ChangingVerb], &[Sends]),
        // Velero's `restore` is a group, and its verb follows.
        when(
            &[
                NextIsNot(ONLY_LOOKS),
                NextIsNot(&["restore"]),
                Verb(DESTROYING),
            ],
            &[Destroys],
        ),
        when(
            &[Word(&["restore"]), Word(&["get", "describe", "logs"])],
            &[Harmless],
        ),
        when(&[Word(&["reset"])], &[Destroys]),
        when(
            &[Verb(&["stop", "sync"]), Flag(&["-purge", "--prune"])],
            &[Destroys],
        ),
        when(
            &[
                NextIsNot(ONLY_LOOKS),
                Verb(&["sync", "rollback", "install", "run"]),
            ],
            &[Publishes],
        ),
        when(&[Word(&["reconcile", "bootstrap"])], &[Sends, Publishes]),
        when(
            &[Word(&["var", "acl"]), Verb(&["get", "read"])],
            &[ReadsSecret],
        ),
    ])
    .examples(&[
        ("argocd app list", ""),
        ("flux get kustomizations", ""),
        ("nomad job plan web.hcl", ""),
        ("velero restore get", ""),
        ("flux suspend kustomization web", "send"),
        ("argocd app sync shop", "send publish"),
        ("argocd app delete shop", "send delete"),
        ("consul kv delete -recurse app", "send delete"),
        ("talosctl -n node1 reset", "send delete"),
    ]),
    program(&["eksctl", "kops"])
        .value_options(&["--profile", "--region", "--name", "--state"])
        .rules(&[
            when(
                &[
                    Word(&["utils"]),
                    Word(&["write-kubeconfig", "describe-*", "schema"]),
                ],
                &[Harmless],
            ),
            when(
                &[OtherWord(&[
                    "get",
                    "validate",
                    "export",
                    "info",
                    "version",
                    "completion",
                    "help",
                ])],
                &[Sends],
            ),
            when(&[Word(&["delete", "drain"])], &[Destroys]),
            when(
                &[
                    Word(&["create"]),
                    Word(&["cluster", "nodegroup", "instancegroup"]),
                ],
                &[Spends],
            ),
        ])
        .examples(&[
            ("eksctl get cluster", ""),
            ("kops delete cluster --yes", "send delete"),
            ("eksctl create cluster", "spend send unsure"),
        ]),
];
