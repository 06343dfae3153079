//! Rented GPUs, model hubs and experiment trackers.

use super::*;
use crate::tagger::catalogue::cloud_verbs::DESTROYING;

pub const PROGRAMS: &[Program] = &[
    program(&["modal"])
        .subcommand_levels(1)
        .value_options(&["-e", "--env"])
        .rules(&[
            when(
                &[
                    NextIsNot(&["setup", "token", "profile", "config"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(&[Word(&["run", "serve", "shell"])], &[Sends]),
            when(&[Verb(DESTROYING)], &[Destroys]),
            when(&[Word(&["deploy"])], &[Publishes]),
            when(
                &[Word(&["run"]), Flag(&["-d", "--detach"])],
                &[KeepsRunning],
            ),
        ])
        .examples(&[
            ("modal app list", ""),
            ("modal run --detach train.py", "send long_running"),
            ("modal volume rm data a", "send delete"),
        ]),
    program(&["sky", "runpodctl", "vastai"])
        .subcommand_levels(1)
        .rules(&[
            when(
                &[
                    NextIsNot(&["config", "api", "cost-report", "receive"]),
                    NoWord(&["queue"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(&[Verb(DESTROYING)], &[Sends, Destroys]),
            when(&[Verb(&["down"])], &[Sends, Destroys]),
            when(
                &[Verb(&["launch", "create", "up", "start"])],
                &[Sends, Spends],
            ),
        ])
        .examples(&[
            ("sky status", ""),
            ("vastai search offers", ""),
            ("sky down -a", "send delete"),
            ("runpodctl create pod", "spend send unsure"),
        ]),
    program(&["hf", "huggingface-cli"])
        .rules(&[
            when(&[Word(&["upload*"])], &[Sends, Publishes]),
            when(&[Word(&["repo*"]), ChangingVerb], &[Sends]),
            when(&[Word(&["repo*"]), Verb(&["create"])], &[Publishes]),
            when(&[Word(&["repo*"]), Verb(DESTROYING)], &[Destroys]),
            when(&[Word(&["jobs"]), Verb(&["run"])], &[Sends, Spends]),
            when(&[Word(&["auth"]), Word(&["token"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("hf download o/model", ""),
            ("hf upload o/model out", "send publish"),
            ("hf repo delete o/model", "send delete"),
        ]),
    program(&["wandb"])
        .rules(&[
            when(&[Word(&["sync"]), NoFlag(&["--clean*"])], &[Sends]),
            when(&[Word(&["sync"]), Flag(&["--clean*"])], &[Destroys]),
            when(&[Word(&["sweep", "agent", "launch"])], &[Sends]),
            when(&[Word(&["artifact"]), Word(&["put"])], &[Sends]),
        ])
        .examples(&[("wandb offline", ""), ("wandb sync runs/a", "send")]),
    program(&["kaggle"])
        .rules(&[
            when(
                &[
                    Word(ANY),
                    Word(&["submit", "create", "push", "version", "update"]),
                ],
                &[Sends, Publishes],
            ),
            when(&[Word(ANY), Word(&["delete"])], &[Sends, Destroys]),
        ])
        .examples(&[
            ("kaggle datasets download o/d", ""),
            ("kaggle kernels push", "send publish"),
        ]),
    program(&["dvc"])
        .rules(&[
            when(&[Word(&["push"])], &[Sends, Publishes]),
            when(&[Word(&["exp"]), Word(&["push"])], &[Sends, Publishes]),
            when(&[Word(&["gc", "destroy"])], &[Destroys]),
            when(&[Word(&["gc"]), Flag(&["-c", "--cloud"])], &[Sends]),
        ])
        .examples(&[("dvc pull", ""), ("dvc gc -w --cloud", "send delete")]),
];
