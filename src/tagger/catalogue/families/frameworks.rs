//! Web frameworks, ORMs and migration tools.
//!
//! A rollback or a reset destroys. A forward migration only writes, which matters when the command names a server
//! that is not this machine. Migration files are not read.

use super::*;
use crate::tagger::catalogue::Behaviour;

/// The options in which these tools take a connection string.
const URL: Behaviour = Connection(ValueOf(&[
    "--url",
    "-url",
    "--database-url",
    "--db-url",
    "--uri",
]));

pub const PROGRAMS: &[Program] = &[
    program(&["artisan"])
        .value_options(&["--execute", "--env", "--database"])
        .rules(&[
            when(&[Flag(&["--pretend"])], &[Harmless]),
            when(
                &[Word(&[
                    "migrate:fresh",
                    "migrate:refresh",
                    "migrate:reset",
                    "migrate:rollback",
                    "db:wipe",
                    "model:prune",
                    "queue:clear",
                    "queue:flush",
                    "horizon:clear",
                    "*:migrate-fresh",
                    "*:migrate-refresh",
                    "*:rollback",
                ])],
                &[DestroysRows],
            ),
            // It deletes the migration files.
            when(&[Word(&["schema:dump"]), Flag(&["--prune"])], &[Destroys]),
            when(&[Word(&["migrate", "db:seed"])], &[WritesRows]),
            when(
                &[Word(&["tinker"])],
                &[Code(ValueOf(&["--execute"])), Code(Stdin)],
            ),
        ])
        .examples(&[
            ("php artisan migrate:fresh --seed", "delete"),
            (
                "docker compose exec app php artisan migrate:rollback",
                "delete",
            ),
            ("php artisan tinker --execute='User::truncate();'", "delete"),
            (
                "php artisan tinker --execute 'DB::table(\"a\")->where(\"b\", 1)->delete();'",
                "delete",
            ),
            ("php artisan tinker --execute='echo User::count();'", ""),
            (
                "php artisan migrate --force && php artisan route:list && php artisan cache:clear",
                "",
            ),
        ]),
    program(&["manage.py", "django-admin", "django"])
        .value_options(&["-c", "--command", "--settings", "--database"])
        .rules(&[
            when(&[Flag(&["--plan"])], &[Harmless]),
            when(
                &[Word(&[
                    "flush",
                    "reset_db",
                    "reset_schema",
                    "drop_test_database",
                ])],
                &[DestroysRows],
            ),
            when(
                &[
                    Word(&["migrate"]),
                    LaterWord(&["zero"]),
                    NoFlag(&["--fake"]),
                ],
                &[DestroysRows],
            ),
            when(&[Word(&["migrate", "loaddata"])], &[WritesRows]),
            when(
                &[Word(&["shell", "shell_plus"])],
                &[Code(ValueOf(&["-c", "--command"])), Code(Stdin)],
            ),
            when(
                &[Word(&["dbshell"])],
                &[Sql(ValueOf(&["-c", "--command"])), Sql(All), Sql(Stdin)],
            ),
        ])
        .examples(&[
            ("python manage.py flush --noinput", "delete"),
            ("python3 src/manage.py migrate shop zero", "delete"),
            ("python -m django flush", "delete"),
            (
                "./manage.py shell -c 'User.objects.all().delete()'",
                "delete",
            ),
            (
                "python manage.py shell -c 'print(User.objects.count())'",
                "",
            ),
            (
                "python manage.py makemigrations && python manage.py migrate",
                "",
            ),
        ]),
    program(&["rails", "rake"])
        .value_options(&["-e", "--environment"])
        .rules(&[
            // Several tasks can stand in one command.
            when(
                &[LaterWord(&[
                    "db:drop*",
                    "db:reset*",
                    "db:purge*",
                    "db:wipe",
                    "db:schema:load*",
                    "db:structure:load",
                    "db:rollback*",
                    "db:migrate:reset",
                    "db:migrate:down*",
                    "db:migrate:redo*",
                    "db:truncate_all",
                    "db:seed:replant",
                    "db:setup",
                    "db:fixtures:load",
                ])],
                &[DestroysRows],
            ),
            when(
                &[Word(&["db:migrate"]), LaterWord(&["version=0"])],
                &[DestroysRows],
            ),
            when(
                &[Word(&["db:migrate", "db:seed", "db:prepare"])],
                &[WritesRows],
            ),
            when(&[Word(&["runner", "r"])], &[Code(Nth(1)), Code(Stdin)]),
            when(
                &[Word(&["console", "c"]), NoFlag(&["--sandbox", "-s"])],
                &[Code(Stdin)],
            ),
            when(&[Word(&["dbconsole", "db"])], &[Sql(Stdin)]),
            when(&[Word(&["credentials:show"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("bin/rails runner 'Order.delete_all'", "delete"),
            (
                "rails runner -e production 'User.find(1).destroy!'",
                "delete",
            ),
            ("bundle exec rake db:create db:schema:load", "delete"),
            ("bin/rails runner 'puts Order.count'", ""),
            ("bin/rails db:migrate db:seed", ""),
        ]),
    // Symfony's `bin/console`, which accepts any short form of a command.
    program(&["console", "doctrine", "doctrine-migrations"])
        .rules(&[
            when(
                &[Word(&[
                    "doctrine:*:drop",
                    "d:d:d*",
                    "d:s:d*",
                    "orm:schema-tool:drop",
                ])],
                &[DestroysRows],
            ),
            when(
                &[
                    Word(&["doctrine:schema:update", "d:s:u*"]),
                    Flag(&["--force", "-f"]),
                ],
                &[DestroysRows],
            ),
            // Loading fixtures empties the tables first.
            when(
                &[
                    Word(&["doctrine:fixtures:load", "d:f:l*"]),
                    NoFlag(&["--append"]),
                ],
                &[DestroysRows],
            ),
            when(
                &[
                    Word(&["migrations:execute", "*:migrations:execute", "d:m:e*"]),
                    Flag(&["--down"]),
                ],
                &[DestroysRows],
            ),
            when(
                &[
                    Word(&["migrations:migrate", "*:migrations:migrate", "d:m:m*"]),
                    Word(&["prev", "first", "0"]),
                ],
                &[DestroysRows],
            ),
            when(
                &[Word(&["doctrine:query:sql", "dbal:run-sql", "d:q:s*"])],
                &[Sql(Nth(1))],
            ),
        ])
        .examples(&[
            ("php bin/console doctrine:database:drop --force", "delete"),
            ("bin/console doctrine:fixtures:load -n", "delete"),
            ("php bin/console doctrine:migrations:migrate -n", ""),
        ]),
    program(&["prisma"])
        .value_options(&["--schema", "--file", "--url", "--name", "--config"])
        .rules(&[
            when(
                &[Word(&["migrate", "db"]), Word(&["reset", "drop"])],
                &[DestroysRows],
            ),
            when(
                &[
                    Word(&["db"]),
                    Word(&["push"]),
                    Flag(&["--force-reset", "--accept-data-loss"]),
                ],
                &[DestroysRows],
            ),
            when(
                &[
                    Word(&["migrate", "db"]),
                    Word(&["deploy", "dev", "push", "seed"]),
                ],
                &[URL, WritesRows],
            ),
            when(
                &[Word(&["db"]), Word(&["execute"])],
                &[URL, SqlFile(ValueOf(&["--file"])), Sql(Stdin)],
            ),
        ])
        .examples(&[
            ("npx prisma migrate reset --force", "delete"),
            ("prisma db push --accept-data-loss", "delete"),
            ("echo 'DROP TABLE t' | prisma db execute --stdin", "delete"),
            (
                "DATABASE_URL=postgres://u@db.example/shop npx prisma migrate deploy",
                "send db.example",
            ),
            (
                "DATABASE_URL=file:./dev.db prisma migrate dev --name init",
                "",
            ),
            ("prisma generate && prisma db push", ""),
        ]),
    program(&["drizzle-kit"])
        .value_options(&["--config", "--url"])
        .rules(&[
            when(
                &[Word(&["push", "push:*"]), Flag(&["--force"])],
                &[DestroysRows],
            ),
            when(&[Word(&["drop"])], &[Destroys]),
            when(&[Word(&["push", "push:*", "migrate"])], &[URL, WritesRows]),
        ])
        .examples(&[
            ("npx drizzle-kit push --force", "delete"),
            ("drizzle-kit generate", ""),
        ]),
    // These name their commands alike, with a colon. `ace` is AdonisJS.
    program(&[
        "typeorm",
        "typeorm-ts-node-*",
        "sequelize",
        "sequelize-cli",
        "knex",
        "mikro-orm",
        "mikro-orm-esm",
        "ace",
    ])
    .value_options(&[
        "-d",
        "--dataSource",
        "--url",
        "--env",
        "--config",
        "--knexfile",
    ])
    .rules(&[
        when(
            &[Word(&[
                "schema:drop",
                "schema:fresh",
                "schema:sync",
                "db:drop",
                "db:wipe",
                "db:truncate",
                "db:*:undo*",
                "migrat*:revert",
                "migrat*:rollback",
                "migrat*:down",
                "migrat*:fresh",
                "migrat*:refresh",
                "migrat*:reset",
            ])],
            &[URL, DestroysRows],
        ),
        when(
            &[Word(&[
                "migration:run",
                "migrat*:up",
                "migrate:latest",
                "db:migrate",
                "db:seed*",
                "seed:run",
            ])],
            &[URL, WritesRows],
        ),
        when(&[Word(&["query"])], &[Sql(Nth(1))]),
    ])
    .examples(&[
        ("typeorm -d src/db.ts schema:drop", "delete"),
        ("npx sequelize-cli db:migrate:undo:all", "delete"),
        ("knex migrate:rollback --all", "delete"),
        ("node ace migration:fresh", "delete"),
        ("knex migrate:latest", ""),
    ]),
    program(&["alembic", "aerich"])
        .value_options(&["-c", "-n", "-x", "-m", "--config", "--name"])
        .rules(&[
            // It prints the statements and runs none.
            when(&[Flag(&["--sql"])], &[Harmless]),
            when(&[Word(&["downgrade"])], &[DestroysRows]),
            when(&[Word(&["upgrade"])], &[WritesRows]),
        ])
        .examples(&[
            ("alembic -c a.ini downgrade -1", "delete"),
            ("alembic upgrade head", ""),
        ]),
    program(&["flask"])
        .value_options(&["-A", "--app", "-m"])
        .rules(&[
            when(
                &[
                    Word(&["db"]),
                    Word(&["downgrade", "drop", "reset"]),
                    NoFlag(&["--sql"]),
                ],
                &[DestroysRows],
            ),
            when(&[Word(&["db"]), Word(&["upgrade"])], &[WritesRows]),
            when(&[Word(&["shell"])], &[Code(Stdin)]),
        ])
        .examples(&[
            ("flask --app shop db downgrade base", "delete"),
            ("flask db upgrade", ""),
        ]),
    program(&["flyway", "liquibase"])
        .value_options(&["--url", "--sql"])
        .rules(&[
            // Liquibase's commands that end in `sql` only print.
            when(
                &[
                    NoWord(&["rollback*sql"]),
                    LaterWord(&["clean", "undo", "drop-all", "dropall", "rollback*"]),
                ],
                &[URL, DestroysRows],
            ),
            when(&[LaterWord(&["migrate", "update"])], &[URL, WritesRows]),
            when(&[Word(&["execute-sql"])], &[URL, Sql(ValueOf(&["--sql"]))]),
        ])
        .examples(&[
            ("flyway clean migrate", "delete"),
            ("liquibase rollback-count 1", "delete"),
            (
                "flyway -url=jdbc:postgresql://db.example/shop migrate",
                "send db.example",
            ),
            ("liquibase rollback-sql v1", ""),
        ]),
    // These say `up` and `down`, after a driver, a connection or a group of commands.
    program(&[
        "goose",
        "dbmate",
        "migrate",
        "sql-migrate",
        "node-pg-migrate",
        "db-migrate",
        "migrate-mongo",
        "phinx",
        "sqitch",
    ])
    .value_options(&[
        "-dir",
        "-path",
        "-source",
        "-database",
        "-u",
        "--url",
        "-d",
        "-e",
    ])
    .rules(&[
        when(
            &[
                NoWord(&["create", "new"]),
                LaterWord(&[
                    "down", "down-to", "reset", "redo", "drop", "rollback", "revert",
                ]),
            ],
            &[
                Connection(ValueOf(&["-database", "-u", "--url"])),
                DestroysRows,
            ],
        ),
        when(
            &[LaterWord(&["up", "up-to", "migrate"])],
            &[
                Connection(ValueOf(&["-database", "-u", "--url"])),
                WritesRows,
            ],
        ),
    ])
    .examples(&[
        ("goose -dir db sqlite3 a.db down", "delete"),
        (
            "migrate -path db -database postgres://localhost/shop drop -f",
            "delete",
        ),
        ("migrate -path db -database \"$DATABASE_URL\" up", "send"),
        ("dbmate up && dbmate new reset", ""),
    ]),
    program(&["sqlx", "diesel", "sea-orm-cli"])
        .value_options(&["-D", "-u", "--database-url", "--source"])
        .rules(&[
            when(
                &[
                    Word(&["migrate", "migration", "database", "db"]),
                    Word(&[
                        "reset", "drop", "revert", "redo", "down", "fresh", "refresh",
                    ]),
                ],
                &[URL, DestroysRows],
            ),
            when(
                &[Word(&["migrate", "migration"]), Word(&["run", "up"])],
                &[URL, WritesRows],
            ),
        ])
        .examples(&[
            ("sqlx database reset -y", "delete"),
            ("diesel migration redo", "delete"),
            ("sea-orm-cli migrate fresh", "delete"),
            ("sqlx migrate run", ""),
        ]),
    // Two tools have this name: a migration tool, and the client of MongoDB's cloud.
    program(&["atlas"])
        .value_options(&["-u", "--url", "--env", "--to", "--dir", "--dev-url"])
        .rules(&[
            when(
                &[Word(&["schema", "migrate"]), Word(&["clean", "down"])],
                &[Connection(ValueOf(&["-u", "--url"])), DestroysRows],
            ),
            when(
                &[
                    Word(&["schema"]),
                    Word(&["apply"]),
                    Flag(&["--auto-approve"]),
                ],
                &[DestroysRows],
            ),
            when(
                &[Word(&["schema", "migrate"]), Word(&["apply"])],
                &[Connection(ValueOf(&["-u", "--url"])), WritesRows],
            ),
            when(&[LaterWord(&["delete"])], &[Destroys]),
        ])
        .examples(&[
            ("atlas schema clean --env local", "delete"),
            ("atlas clusters delete shop", "delete"),
            ("atlas migrate apply --env local", ""),
        ]),
    program(&["dbt"])
        .rules(&[
            // It drops incremental tables, whose history may be nowhere else.
            when(
                &[
                    Word(&["run", "build", "seed"]),
                    Flag(&["--full-refresh", "-f"]),
                ],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["run-operation"]),
                    Word(&["drop*", "delete*", "truncate*"]),
                ],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["run", "build", "seed", "snapshot"]),
                    FlagIs(&["-t", "--target"], &["prod*"]),
                ],
                &[Sends],
            ),
        ])
        .value_options(&["-t", "--target", "-s", "--select"])
        .examples(&[
            ("dbt run --full-refresh", "delete"),
            ("dbt build --target prod", "send"),
            ("dbt run && dbt test", ""),
        ]),
    program(&["wp", "wp-cli.phar"])
        .rules(&[
            when(
                &[
                    Word(&["db", "site"]),
                    Word(&["reset", "drop", "clean", "empty", "import"]),
                ],
                &[DestroysRows],
            ),
            when(
                &[
                    OtherWord(&["cache", "transient", "help"]),
                    LaterWord(&["delete", "uninstall"]),
                ],
                &[Destroys],
            ),
            when(
                &[Word(&["search-replace"]), NoFlag(&["--export"])],
                &[DestroysRows],
            ),
            when(
                &[Word(&["db"]), Word(&["query"])],
                &[Sql(Nth(1)), Sql(Stdin)],
            ),
            when(&[Word(&["eval"])], &[Code(Nth(1))]),
        ])
        .examples(&[
            ("wp db reset --yes", "delete"),
            ("wp post delete 3 --force", "delete"),
            ("wp plugin list && wp cache flush", ""),
        ]),
    program(&["drush"])
        .rules(&[
            when(
                &[LaterWord(&[
                    "sql:drop",
                    "sql-drop",
                    "sql:create",
                    "sql-create",
                    "sql:sync",
                    "sql-sync",
                    "site:install",
                    "site-install",
                    "si",
                    "entity:delete",
                    "pm:uninstall",
                    "pmu",
                ])],
                &[DestroysRows],
            ),
            when(
                &[LaterWord(&["sql:query", "sql-query", "sqlq"])],
                &[Sql(Nth(1))],
            ),
            when(&[LaterWord(&["php:eval", "eval", "ev"])], &[Code(Nth(1))]),
        ])
        .examples(&[("drush sql:drop -y", "delete"), ("drush cr", "")]),
];
