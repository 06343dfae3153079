//! Containers, their images, and clusters and virtual machines on this machine.

use super::*;
use crate::tagger::catalogue::Choices;

/// One that is missing here makes its value pass for the image, and the image for the command.
#[rustfmt::skip]
const VALUE_OPTIONS: Choices = &[
    "-v", "-e", "-p", "-w", "-u", "-f", "-H", "-c", "-l", "-m", "--volume", "--volumes-from", "--env", "--env-file",
    "--publish", "--expose", "--name", "--network", "--net", "--network-alias", "--workdir", "--user", "--entrypoint",
    "--platform", "--restart", "--mount", "--tmpfs", "--label", "--memory", "--shm-size", "--cpus", "--gpus", "--ulimit",
    "--file", "--context", "--host", "--config", "--project-name", "--project-directory", "--profile", "--progress",
    "--ansi", "--index", "--add-host", "--hostname", "--dns", "--link", "--ipc", "--pid", "--userns", "--group-add",
    "--security-opt", "--runtime", "--log-driver", "--log-opt", "--log-level", "--health-cmd", "--format", "--filter",
    "--tag", "--build-arg", "--secret", "--cap-add", "--cap-drop", "--device", "--pull", "--output",
];

/// What can be removed with a loss. The build cache is not among them.
#[rustfmt::skip]
const OBJECTS: Choices = &[
    "container", "image", "volume", "network", "system", "compose", "pod", "machine", "secret", "config", "service",
    "stack", "node",
];

/// Without one of these, `compose down` removes only what `compose up` makes again.
const REMOVES_DATA: Choices = &["-v", "--volumes", "--volume", "--rmi"];
const DETACHES: Choices = &["-d", "--detach", "--wait"];

pub const PROGRAMS: &[Program] = &[
    program(&["docker", "podman", "nerdctl"])
        .value_options(VALUE_OPTIONS)
        .rules(&[
            when(&[Word(&["run", "exec"])], &[RunsThere(Nth(2))]),
            when(
                &[Word(&["container", "compose"]), Word(&["run", "exec"])],
                &[RunsThere(Nth(2))],
            ),
            when(&[Word(&["run"]), Flag(DETACHES)], &[KeepsRunning]),
            when(
                &[
                    Word(&["container", "compose"]),
                    Word(&["run", "up"]),
                    Flag(DETACHES),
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
                &[Word(OBJECTS), Word(&["rm", "remove", "prune", "reset"])],
                &[Destroys],
            ),
            when(
                &[Word(&["compose"]), Word(&["down"]), Flag(REMOVES_DATA)],
                &[Destroys],
            ),
            when(&[Word(&["swarm"]), Word(&["leave"])], &[Destroys]),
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
            when(
                &[FlagIs(&["--output"], &["*type=registry*", "*push=true*"])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["stack"]), Word(&["deploy"])], &[Publishes, Sends]),
            when(
                &[Word(&["service"]), Word(&["update", "scale", "rollback"])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["service"]), Word(&["create"])], &[KeepsRunning]),
        ])
        .examples(&[
            ("docker build -t app .", ""),
            ("docker stop web", ""),
            ("docker builder prune -af", ""),
            ("docker compose down --remove-orphans", ""),
            ("docker compose --env-file .env up", ""),
            ("docker compose run --rm web pytest -v", ""),
            ("docker compose -f test.yml down -v", "delete"),
            ("docker compose down --rmi all", "delete"),
            ("docker compose exec -T db rm -r /data", "delete"),
            ("docker volume rm data", "delete"),
            ("docker system prune -af", "delete"),
            ("docker rm -f db", "delete"),
            ("docker compose up -d", "long_running"),
            (
                "docker push code.example/o/app",
                "send publish code.example",
            ),
        ]),
    program(&["docker-compose", "podman-compose"])
        .value_options(VALUE_OPTIONS)
        .rules(&[
            when(&[Word(&["run", "exec"])], &[RunsThere(Nth(2))]),
            when(&[Word(&["up", "run"]), Flag(DETACHES)], &[KeepsRunning]),
            when(&[Word(&["start", "restart"])], &[KeepsRunning]),
            when(&[Word(&["rm"])], &[Destroys]),
            when(&[Word(&["down"]), Flag(REMOVES_DATA)], &[Destroys]),
            when(&[Word(&["push"])], &[Publishes, Sends]),
        ])
        .examples(&[
            ("docker-compose down", ""),
            ("docker-compose down --volumes", "delete"),
        ]),
    program(&["skopeo", "crane", "oras", "buildah", "ko"])
        .rules(&[
            when(
                &[Word(&["copy", "push", "sync", "cp"])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["delete"])], &[Destroys, Sends]),
        ])
        .examples(&[("crane ls app", ""), ("crane delete app:1", "send delete")]),
    program(&["kind", "minikube", "k3d", "multipass", "colima", "limactl"])
        .subcommand_levels(1)
        .rules(&[when(&[LaterWord(&["delete", "purge"])], &[Destroys])])
        .examples(&[
            ("kind create cluster", ""),
            ("k3d cluster delete dev", "delete"),
        ]),
    program(&["vagrant"])
        .value_options(&["-c", "--command"])
        .rules(&[
            when(&[Word(&["destroy"])], &[Destroys]),
            when(
                &[
                    Word(&["box", "snapshot"]),
                    Word(&["remove", "prune", "delete", "restore"]),
                ],
                &[Destroys],
            ),
            when(
                &[Word(&["ssh"])],
                &[ScriptThere(ValueOf(&["-c", "--command"]))],
            ),
            when(&[Word(&["cloud"]), Word(&["publish"])], &[Sends, Publishes]),
        ])
        .examples(&[
            ("vagrant up", ""),
            ("vagrant destroy -f", "delete"),
            ("vagrant ssh -c 'rm -r /srv'", "delete"),
        ]),
];
