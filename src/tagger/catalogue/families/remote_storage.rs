//! Object stores and backups. A download earns nothing.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["gsutil"])
        .value_options(&["-h", "-o", "-u", "-x"])
        .rules(&[
            when(&[Word(&["rsync"]), Flag(&["-n"])], &[Harmless]),
            when(&[Word(&["cp", "mv", "rsync"])], &[Transfers]),
            when(
                &[
                    NextIsNot(&["cp", "rsync", "stat", "hash", "config"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(&[Word(&["rm", "rb"])], &[Destroys]),
            when(&[Word(&["rsync"]), Flag(&["-d"])], &[Destroys]),
        ])
        .examples(&[
            ("gsutil iam get gs://b", ""),
            ("gsutil -m cp -r models gs://b/", "send"),
            ("gsutil -m rm -r gs://b/old", "send delete"),
        ]),
    program(&["s3cmd", "s5cmd", "azcopy"])
        .rules(&[
            when(&[Word(&["cp", "copy", "sync", "put"])], &[Transfers]),
            when(
                &[Word(&["mv", "mb", "make", "set*", "modify", "expire"])],
                &[Sends],
            ),
            when(&[Word(&["rm", "rb", "remove", "del*"])], &[Sends, Destroys]),
            when(&[Word(&["sync"]), Flag(&["--delete*"])], &[Destroys]),
        ])
        .examples(&[
            ("s3cmd ls s3://b", ""),
            ("s3cmd sync --delete-removed out s3://b", "send delete"),
        ]),
    // Midnight Commander has the same name and takes folders, so only the verbs that change something are listed.
    program(&["mc", "mcli"])
        .rules(&[
            // A remote is written like a relative path, `alias/bucket`.
            when(
                &[
                    Word(&["cp", "mirror", "put"]),
                    Word(ANY),
                    OtherWord(&[".*", "/*"]),
                ],
                &[Sends],
            ),
            when(&[Word(&["mv", "mb", "pipe"])], &[Sends]),
            when(
                &[
                    Word(&["admin", "anonymous", "policy", "ilm", "version"]),
                    ChangingVerb,
                ],
                &[Sends],
            ),
            when(&[Word(&["rm", "rb"])], &[Sends, Destroys]),
            when(&[Word(&["mirror"]), Flag(&["--remove"])], &[Destroys]),
        ])
        .examples(&[
            ("mc cp store/b/k .", ""),
            ("mc cp k store/b", "send"),
            ("mc rb --force store/b", "send delete"),
        ]),
    program(&["rclone"])
        .value_options(&[
            "--config",
            "--exclude",
            "--include",
            "--filter",
            "--transfers",
            "--bwlimit",
            "--log-file",
        ])
        .rules(&[
            when(&[Flag(&["-n"])], &[Harmless]),
            always(&[Plain(ValueOf(&["--config", "--exclude"]))]),
            when(
                &[Word(&[
                    "copy", "copyto", "sync", "bisync", "move", "moveto",
                ])],
                &[Transfers],
            ),
            when(&[Word(&["sync", "bisync"])], &[Destroys]),
            when(&[Word(&["move", "moveto"]), Word(&["*:*"])], &[Sends]),
            when(
                &[Word(&["mkdir", "touch", "rcat", "copyurl", "settier"])],
                &[Sends],
            ),
            when(
                &[Word(&[
                    "delete",
                    "deletefile",
                    "purge",
                    "rmdir",
                    "rmdirs",
                    "cleanup",
                    "dedupe",
                ])],
                &[Sends, Destroys],
            ),
            when(&[Word(&["link"])], &[Sends, Publishes]),
            when(
                &[Word(&["config"]), Word(&["show", "dump"])],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("rclone lsd drive:", ""),
            ("rclone sync -n out drive:out", ""),
            ("rclone sync out drive:out", "send delete"),
            ("rclone config dump", "access_private_data"),
        ]),
    program(&["restic", "borg"])
        .value_options(&["-r", "-p", "--repo", "--password-file", "--exclude"])
        .rules(&[
            when(&[Flag(&["-n"])], &[Harmless]),
            always(&[Plain(ValueOf(&["-p", "--password-file", "--exclude"]))]),
            // The repository is mostly named by a variable, so a backup is taken to leave the machine.
            when(
                &[
                    Word(&["backup", "create", "copy"]),
                    FlagIsNot(&["-r", "--repo"], &["/*", ".*"]),
                    NextIsNot(&["/*::*", ".*::*"]),
                ],
                &[Sends],
            ),
            when(
                &[Word(&[
                    "forget",
                    "prune",
                    "delete",
                    "repo-delete",
                    "compact",
                    "recreate",
                ])],
                &[Destroys],
            ),
            when(&[Word(&["restore"]), Flag(&["--delete"])], &[Destroys]),
            when(&[Word(&["key"]), Word(&["remove"])], &[Destroys]),
        ])
        .examples(&[
            ("restic snapshots", ""),
            ("restic -r /mnt/copies backup src", ""),
            ("restic backup src", "send"),
            ("borg prune --keep-last 1", "delete"),
        ]),
];
