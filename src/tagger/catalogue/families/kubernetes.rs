//! kubectl and Helm. The cluster is taken to be another machine, since the command does not say.

use super::*;
use crate::tagger::catalogue::Choices;

/// Verbs that read or work on this machine only, and groups that have rules of their own.
#[rustfmt::skip]
const KUBECTL_READING: Choices = &[
    "get", "describe", "logs", "top", "events", "explain", "diff", "wait", "version", "cluster-info", "api-*", "config",
    "kustomize", "completion", "help", "options", "plugin", "krew", "ctx", "ns", "tree", "neat", "convert", "port-forward",
    "proxy", "login", "logout", "whoami", "status", "project", "projects", "process", "auth", "rollout", "cp",
];

#[rustfmt::skip]
const KUBECTL_DEPLOYING: Choices = &[
    "apply", "create", "replace", "patch", "scale", "set", "edit", "expose", "run", "autoscale", "new-app",
];

#[rustfmt::skip]
const HELM_READING: Choices = &[
    "list", "ls", "status", "get", "history", "hist", "show", "inspect", "search", "template", "lint", "diff", "repo",
    "repos", "dep", "deps", "dependency", "dependencies", "create", "package", "pull", "fetch", "verify", "plugin",
    "registry", "env", "version", "completion", "help", "unittest", "build", "init", "write-values", "secrets",
];

pub const PROGRAMS: &[Program] = &[
    program(&["kubectl", "oc", "k", "kubecolor"])
        .value_options(&[
            "-n",
            "-f",
            "-l",
            "-o",
            "-c",
            "-k",
            "-p",
            "-s",
            "-v",
            "--namespace",
            "--context",
            "--cluster",
            "--user",
            "--as",
            "--as-group",
            "--server",
            "--token",
            "--request-timeout",
            "--filename",
            "--selector",
            "--output",
            "--container",
            "--kubeconfig",
        ])
        .rules(&[
            when(&[NextIsNot(&["exec", "rsh"]), Flag(&["-h"])], &[Harmless]),
            always(&[Plain(ValueOf(&["--kubeconfig"]))]),
            when(&[OtherWord(KUBECTL_READING)], &[Sends]),
            when(
                &[Word(&["exec", "run", "debug"])],
                &[RunsThere(AfterDashes)],
            ),
            when(&[Word(&["rsh"])], &[RunsThere(Nth(2))]),
            when(&[Word(&["cp"])], &[Transfers]),
            when(&[Word(KUBECTL_DEPLOYING)], &[Publishes]),
            when(
                &[Word(&["rollout"]), OtherWord(&["status", "history"])],
                &[Sends, Publishes],
            ),
            when(&[Word(&["auth"]), Word(&["reconcile"])], &[Sends]),
            when(&[Word(&["delete", "drain"])], &[Destroys]),
            when(&[Word(&["apply"]), Flag(&["--prune"])], &[Destroys]),
            when(&[Word(&["replace"]), Flag(&["--force"])], &[Destroys]),
            // The plain table shows only the secrets' names.
            when(
                &[
                    Word(&["get"]),
                    Word(&["*,secret*", "secret*"]),
                    Flag(&["-o", "--output", "--template"]),
                    FlagIsNot(&["-o", "--output"], &["name", "wide"]),
                ],
                &[ReadsSecret],
            ),
            when(
                &[
                    Word(&["config"]),
                    Word(&["view"]),
                    Flag(&["--raw", "--flatten"]),
                ],
                &[ReadsSecret],
            ),
            when(&[Word(&["create"]), Word(&["token"])], &[ReadsSecret]),
            when(&[Word(&["view-secret", "extract"])], &[ReadsSecret]),
            when(
                &[Word(&["whoami"]), Flag(&["-t", "--show-token"])],
                &[ReadsSecret],
            ),
            when(&[Word(&["create"]), Word(&["cronjob"])], &[KeepsRunning]),
        ])
        .examples(&[
            ("kubectl -n shop get pods", ""),
            ("kubectl get secrets", ""),
            ("asdf install kubectl 1.30", ""),
            ("./fit k 5", ""),
            ("kubectl config use-context dev", ""),
            ("kubectl rollout status deploy/web", ""),
            ("kubectl apply -f app.yml --dry-run=client", ""),
            ("kubectl cordon node1", "send"),
            ("kubectl cp a.txt web:/srv", "send"),
            ("kubectl -n x delete pod p", "send delete"),
            ("kubectl exec db -- rm -r /data", "send delete"),
            ("kubectl scale deploy/web --replicas=0", "send publish"),
            ("kubectl get secret db -o yaml", "access_private_data"),
        ]),
    program(&["helm", "helmfile"])
        .value_options(&[
            "-n",
            "-f",
            "-e",
            "-l",
            "--namespace",
            "--values",
            "--set",
            "--kube-context",
            "--kubeconfig",
            "--file",
            "--environment",
            "--selector",
        ])
        .rules(&[
            when(&[Flag(&["-h"])], &[Harmless]),
            always(&[Plain(ValueOf(&["--kubeconfig"]))]),
            when(&[OtherWord(HELM_READING)], &[Sends]),
            when(
                &[Word(&[
                    "install", "upgrade", "rollback", "push", "apply", "sync",
                ])],
                &[Publishes],
            ),
            when(
                &[Word(&["uninstall", "un", "delete", "del", "destroy"])],
                &[Destroys],
            ),
            when(
                &[Word(&["secrets"]), Word(&["install", "upgrade"])],
                &[Sends, Publishes],
            ),
            when(
                &[Word(&["secrets"]), Word(&["decrypt", "view"])],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("helm template web chart", ""),
            ("helm repo remove old", ""),
            ("helm upgrade --install web chart", "send publish"),
            ("helmfile -e prod destroy", "send delete"),
        ]),
    program(&["kustomize"]).subcommand_levels(1).examples(&[
        ("kustomize edit remove resource a.yml", ""),
        ("kustomize build . | kubectl apply -f -", "send publish"),
    ]),
    program(&["skaffold", "tilt", "devspace"])
        .value_options(&["-p", "-f", "-n", "--profile", "--namespace"])
        .rules(&[
            when(&[Word(&["run", "deploy", "apply"])], &[Sends, Publishes]),
            when(&[Word(&["build"]), Flag(&["--push"])], &[Sends, Publishes]),
            when(&[Word(&["delete", "down", "purge"])], &[Sends, Destroys]),
        ])
        .examples(&[
            ("tilt up", ""),
            ("skaffold run -p prod", "send publish"),
            ("skaffold delete", "send delete"),
        ]),
];
