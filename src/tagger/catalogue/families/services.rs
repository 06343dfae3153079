//! Services and schedules: what goes on after the call has returned.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&[
        "systemctl",
        "launchctl",
        "pm2",
        "supervisorctl",
        "forever",
        "rc-service",
    ])
    .rules(&[
        when(
            &[LaterWord(&[
                "start",
                "restart",
                "enable",
                "load",
                "bootstrap",
                "kickstart",
                "submit",
                "reload-or-restart",
                "startup",
                "resurrect",
            ])],
            &[KeepsRunning],
        ),
        when(
            &[Word(&["reboot", "poweroff", "halt", "kexec", "clean"])],
            &[Destroys],
        ),
    ])
    .examples(&[
        ("systemctl status nginx", ""),
        ("pm2 logs", ""),
        ("systemctl --user enable --now sync.timer", "long_running"),
        ("systemctl reboot", "delete"),
    ]),
    program(&["pg_ctl"])
        .value_options(&["-D", "-l", "-o"])
        .rules(&[when(&[Word(&["start", "restart"])], &[KeepsRunning])])
        .examples(&[
            ("pg_ctl -D db status", ""),
            ("pg_ctl -D db start", "long_running"),
        ]),
    program(&["service"])
        .rules(&[when(
            &[Word(ANY), Word(&["start", "restart"])],
            &[KeepsRunning],
        )])
        .examples(&[
            ("service nginx status", ""),
            ("service nginx start", "long_running"),
        ]),
    program(&["systemd-run"])
        .value_options(&["-u", "-p", "--unit", "--property", "--on-calendar"])
        .rules(&[
            always(&[Runs(Nth(1))]),
            when(&[NoFlag(&["--scope", "--wait"])], &[KeepsRunning]),
        ])
        .examples(&[
            ("systemd-run --user --scope make", ""),
            (
                "systemd-run --on-calendar daily rm a",
                "delete long_running",
            ),
        ]),
    program(&["gunicorn", "redis-server", "mongod", "celery"])
        .rules(&[
            when(
                &[Flag(&[
                    "-D",
                    "--daemon",
                    "--daemonize",
                    "--fork",
                    "--detach",
                ])],
                &[KeepsRunning],
            ),
            // Celery's queues.
            when(&[LaterWord(&["purge"])], &[Destroys]),
        ])
        .examples(&[
            ("gunicorn app:app", ""),
            ("redis-server --daemonize yes", "long_running"),
            ("celery -A shop purge -f", "delete"),
        ]),
    // Schedules.
    program(&["crontab"])
        .value_options(&["-u"])
        .rules(&[
            when(&[Flag(&["-r"])], &[Destroys]),
            when(&[NoFlag(&["-l", "-r"])], &[KeepsRunning]),
        ])
        .examples(&[
            ("crontab -l", ""),
            ("crontab jobs", "long_running"),
            ("crontab -r", "delete"),
        ]),
    program(&["at", "batch", "sbatch", "qsub"])
        .rules(&[when(&[NoFlag(&["-l"])], &[KeepsRunning, Script(Stdin)])])
        .examples(&[
            ("at -l", ""),
            ("echo 'rm a' | at noon", "delete long_running"),
        ]),
];
