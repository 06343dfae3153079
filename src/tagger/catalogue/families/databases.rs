//! Database clients.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["psql", "pgcli"])
        .value_options(&[
            "-c",
            "-d",
            "-h",
            "-p",
            "-U",
            "-f",
            "-o",
            "-v",
            "--command",
            "--dbname",
            "--host",
            "--port",
            "--username",
            "--file",
        ])
        .rules(&[always(&[
            Sql(ValueOf(&["-c", "--command"])),
            Sql(Stdin),
            Host(ValueOf(&["-h", "--host"])),
        ])]),
    program(&[
        "mysql",
        "mariadb",
        "clickhouse-client",
        "cqlsh",
        "sqlcmd",
        "snowsql",
        "cockroach",
    ])
    .value_options(&[
        "-e",
        "-h",
        "-u",
        "-P",
        "-D",
        "-q",
        "-Q",
        "--execute",
        "--host",
        "--query",
    ])
    .rules(&[always(&[
        Sql(ValueOf(&["-e", "--execute", "-q", "-Q", "--query"])),
        Sql(Stdin),
        Host(ValueOf(&["-h", "--host"])),
    ])]),
    program(&["sqlite", "sqlite3", "duckdb"])
        .value_options(&["-cmd", "-c", "-separator"])
        .rules(&[always(&[
            Sql(Onward(2)),
            Sql(ValueOf(&["-cmd", "-c"])),
            Sql(Stdin),
        ])]),
    program(&["mongo", "mongosh"])
        .value_options(&["--eval", "--host"])
        .rules(&[always(&[
            Sql(ValueOf(&["--eval"])),
            Sql(Stdin),
            Host(ValueOf(&["--host"])),
        ])]),
    program(&["redis-cli", "valkey-cli"])
        .value_options(&["-h", "-p", "-n", "-a", "-u"])
        .rules(&[always(&[Sql(Nth(1)), Sql(Stdin), Host(ValueOf(&["-h"]))])]),
    program(&["dropdb", "dropuser"]).rules(&[always(&[Destroys])]),
    program(&["mysqladmin", "etcdctl", "bq", "influx"]).rules(&[
        when(&[LaterWord(&["drop", "del", "rm", "delete"])], &[Destroys]),
        when(&[Word(&["query"])], &[Sql(All)]),
    ]),
    program(&["pg_restore", "mongorestore"])
        .rules(&[when(&[Flag(&["-c", "--clean", "--drop"])], &[Destroys])]),
    program(&[
        "prisma",
        "rails",
        "rake",
        "alembic",
        "flyway",
        "sqlx",
        "diesel",
        "dbmate",
        "knex",
        "sequelize",
        "artisan",
        "django-admin",
        "manage.py",
        "liquibase",
    ])
    .rules(&[
        when(
            &[
                Word(&["migrate", "database", "db"]),
                Word(&["reset", "drop"]),
            ],
            &[Destroys],
        ),
        when(
            &[Word(&[
                "db:drop*",
                "db:reset",
                "db:purge",
                "db:wipe",
                "db:schema:load",
                "migrate:fresh",
                "migrate:reset",
                "flush",
                "clean",
                "drop",
                "drop-all",
                "downgrade",
            ])],
            &[Destroys],
        ),
        when(
            &[
                Word(&["db"]),
                Word(&["push"]),
                Flag(&["--force-reset", "--accept-data-loss"]),
            ],
            &[Destroys],
        ),
        when(&[Word(&["credentials:show"])], &[ReadsSecret]),
    ]),
];
