//! Services and schedules.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&[
        "systemctl",
        "launchctl",
        "pm2",
        "supervisorctl",
        "forever",
        "rc-service",
        "pg_ctl",
    ])
    .value_options(&["-D", "-l"])
    .rules(&[when(
        &[LaterWord(&[
            "start",
            "restart",
            "enable",
            "load",
            "bootstrap",
            "kickstart",
            "reload-or-restart",
            "startup",
        ])],
        &[KeepsRunning],
    )]),
    program(&["service"]).rules(&[when(
        &[Word(ANY), Word(&["start", "restart"])],
        &[KeepsRunning],
    )]),
    program(&["systemd-run"])
        .value_options(&["-u", "-p", "--unit", "--property", "--on-calendar"])
        .rules(&[always(&[KeepsRunning, Runs(Nth(1))])]),
    program(&["crontab"]).value_options(&["-u"]).rules(&[
        when(&[Flag(&["-r"])], &[Destroys]),
        when(&[NoFlag(&["-l", "-r"])], &[KeepsRunning]),
    ]),
    program(&["at", "batch", "sbatch", "qsub"])
        .rules(&[when(&[NoFlag(&["-l"])], &[KeepsRunning, Script(Stdin)])]),
    program(&["gunicorn", "redis-server", "mongod", "celery"]).rules(&[when(
        &[Flag(&[
            "-D",
            "--daemon",
            "--daemonize",
            "--fork",
            "--detach",
        ])],
        &[KeepsRunning],
    )]),
    program(&["history"]).rules(&[when(&[Flag(&["-c"])], &[Destroys])]),
    program(&["journalctl"]).rules(&[when(&[Flag(&["--vacuum-*"])], &[Destroys])]),
];
