//! Containers and clusters.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["docker", "podman", "nerdctl"])
        .value_options(&[
            "-v",
            "-e",
            "-p",
            "-w",
            "-u",
            "-f",
            "-H",
            "-c",
            "-l",
            "-m",
            "--volume",
            "--env",
            "--env-file",
            "--publish",
            "--name",
            "--network",
            "--net",
            "--workdir",
            "--user",
            "--entrypoint",
            "--platform",
            "--restart",
            "--mount",
            "--label",
            "--memory",
            "--cpus",
            "--gpus",
            "--file",
            "--context",
            "--host",
            "--project-name",
            "--profile",
            "--add-host",
            "--hostname",
            "--format",
            "--filter",
            "--tag",
            "--build-arg",
            "--secret",
            "--cap-add",
            "--device",
            "--pull",
        ])
        .rules(&[
            when(&[Word(&["run", "exec"])], &[RunsThere(Nth(2))]),
            when(
                &[Word(&["container", "compose"]), Word(&["run", "exec"])],
                &[RunsThere(Nth(2))],
            ),
            when(
                &[Word(&["run"]), Flag(&["-d", "--detach"])],
                &[KeepsRunning],
            ),
            when(
                &[
                    Word(&["container", "compose"]),
                    Word(&["run", "up"]),
                    Flag(&["-d", "--detach", "--wait"]),
                ],
                &[KeepsRunning],
            ),
            when(
                &[Word(&["compose", "container"]), Word(&["start", "restart"])],
                &[KeepsRunning],
            ),
            when(&[Word(&["start", "restart"])], &[KeepsRunning]),
            when(&[Word(&["rm", "rmi"])], &[Destroys]),
            when(
                &[
                    Word(ANY),
                    Word(&["rm", "remove", "prune"]),
                    NoWord(&["build", "run", "exec"]),
                ],
                &[Destroys],
            ),
            when(&[Word(&["compose"]), Word(&["down"])], &[Destroys]),
            when(&[Word(&["push"])], &[Publishes, Sends, Image(Nth(1))]),
            when(
                &[Word(&["image", "manifest", "compose"]), Word(&["push"])],
                &[Publishes, Sends, Image(Nth(1))],
            ),
            when(&[Word(&["pull"])], &[Image(Nth(1))]),
            when(
                &[LaterWord(&["build", "bake"]), Flag(&["--push"])],
                &[Publishes, Sends, Image(ValueOf(&["--tag"]))],
            ),
            when(&[Word(&["stack"]), Word(&["deploy"])], &[Publishes, Sends]),
            when(&[Word(&["service"]), Word(&["create"])], &[KeepsRunning]),
        ]),
    program(&["docker-compose", "podman-compose"])
        .value_options(&[
            "-f",
            "-p",
            "-e",
            "-u",
            "-w",
            "--file",
            "--project-name",
            "--profile",
            "--env-file",
        ])
        .rules(&[
            when(&[Word(&["run", "exec"])], &[RunsThere(Nth(2))]),
            when(
                &[Word(&["up", "run"]), Flag(&["-d", "--detach", "--wait"])],
                &[KeepsRunning],
            ),
            when(&[Word(&["start", "restart"])], &[KeepsRunning]),
            when(&[Word(&["down", "rm"])], &[Destroys]),
            when(&[Word(&["push"])], &[Publishes, Sends]),
        ]),
    program(&["skopeo", "crane", "oras", "buildah", "ko"]).rules(&[
        when(
            &[Word(&["copy", "push", "sync", "cp"])],
            &[Publishes, Sends],
        ),
        when(&[Word(&["delete"])], &[Destroys, Sends]),
    ]),
    program(&["kubectl", "oc", "k"])
        .value_options(&[
            "-n",
            "-f",
            "-l",
            "-o",
            "-c",
            "-k",
            "--namespace",
            "--context",
            "--filename",
            "--selector",
            "--output",
            "--container",
            "--kubeconfig",
        ])
        .rules(&[
            always(&[Plain(ValueOf(&["--kubeconfig"]))]),
            when(
                &[Word(&["exec", "run", "debug"])],
                &[RunsThere(AfterDashes)],
            ),
            when(
                &[Word(&[
                    "exec", "cp", "label", "annotate", "cordon", "uncordon", "taint",
                ])],
                &[Sends],
            ),
            when(
                &[Word(&[
                    "apply",
                    "create",
                    "replace",
                    "patch",
                    "scale",
                    "set",
                    "edit",
                    "expose",
                    "run",
                    "autoscale",
                ])],
                &[Publishes, Sends],
            ),
            when(
                &[Word(&["rollout"]), Word(&["restart", "undo", "resume"])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["delete", "drain"])], &[Destroys]),
            when(&[Word(&["apply"]), Flag(&["--prune"])], &[Destroys]),
            when(
                &[Word(&["get"]), Word(&["secret*", "*,secret*"])],
                &[ReadsSecret],
            ),
            when(
                &[Word(&["config"]), Word(&["view"]), Flag(&["--raw"])],
                &[ReadsSecret],
            ),
            when(&[Word(&["create"]), Word(&["token"])], &[ReadsSecret]),
            when(&[Word(&["create"]), Word(&["cronjob"])], &[KeepsRunning]),
        ]),
    program(&["helm", "helmfile"])
        .value_options(&[
            "-n",
            "-f",
            "--namespace",
            "--values",
            "--set",
            "--kube-context",
        ])
        .rules(&[
            when(
                &[Word(&[
                    "install", "upgrade", "rollback", "push", "apply", "sync",
                ])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["uninstall", "delete", "destroy"])], &[Destroys]),
        ]),
    program(&["kind", "minikube", "k3d", "vagrant", "multipass"]).rules(&[when(
        &[LaterWord(&["delete", "destroy", "purge"])],
        &[Destroys],
    )]),
];
