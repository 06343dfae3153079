//! Database clients, and the tools of hosted databases.

use super::*;
use crate::tagger::catalogue::Behaviour;

const HOST: Behaviour = Server(ValueOf(&["-h", "--host"]));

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
            "-F",
            "-P",
            "--command",
            "--dbname",
            "--host",
            "--port",
            "--username",
            "--file",
            "--set",
        ])
        .rules(&[always(&[
            HOST,
            Connection(Nth(1)),
            Connection(ValueOf(&["-d", "--dbname"])),
            Sql(ValueOf(&["-c", "--command"])),
            SqlFile(ValueOf(&["-f", "--file"])),
            Sql(Stdin),
        ])])
        .examples(&[
            ("psql -c 'UPDATE users SET plan = 1' shop", "delete"),
            (
                "psql -h localhost -c 'UPDATE users SET plan = 1 WHERE id = 3'",
                "",
            ),
            (
                "psql -h db.example -c 'UPDATE users SET plan = 1 WHERE id = 3'",
                "send db.example",
            ),
            ("psql -h db.example -tAc 'select 1'", "db.example"),
            (
                "psql 'host=db.example dbname=shop' -c 'drop table t'",
                "send delete db.example",
            ),
            (
                "PGHOST=db.example psql -c 'insert into t values (1)'",
                "send db.example",
            ),
            (
                "env PGHOST=db.example psql -c 'insert into t values (1)'",
                "send db.example",
            ),
            (
                "export PGHOST=db.example; psql -c 'insert into t values (1)'",
                "send db.example",
            ),
            (
                "PGHOST=db.example true; psql postgres:///shop -c 'insert into t values (1)'",
                "",
            ),
            (
                "psql \"$DATABASE_URL\" -c 'insert into t values (1)'",
                "send",
            ),
            ("psql \"$DATABASE_URL\" -c 'select 1'", ""),
            ("psql -d \"$POSTGRES_DB\" -c 'insert into t values (1)'", ""),
            ("psql -c '\\! rm -r data'", "delete"),
            ("psql -c \"$QUERY\"", "unsure"),
            ("gunzip -c dump.gz | psql shop", "unsure"),
            ("psql -f missing.sql", "unsure"),
        ]),
    program(&["mysql", "mariadb", "mycli"])
        .value_options(&[
            "-e",
            "-h",
            "-u",
            "-P",
            "-D",
            "-S",
            "-p*",
            "--execute",
            "--host",
            "--user",
            "--init-command",
        ])
        .rules(&[always(&[
            HOST,
            Sql(ValueOf(&["-e", "--execute", "--init-command"])),
            Sql(Stdin),
        ])])
        .examples(&[
            ("mysql -u root shop -e 'TRUNCATE TABLE carts'", "delete"),
            (
                "mysql -hdb.example -e 'insert into t values (1)'",
                "send db.example",
            ),
            ("mysql -uroot -pthesecret -e 'insert into t values (1)'", ""),
            ("mysql -e 'show tables'", ""),
        ]),
    program(&["sqlite", "sqlite3", "duckdb", "litecli"])
        .value_options(&["-cmd", "-c", "-separator", "-init", "-nullvalue"])
        .rules(&[always(&[
            Sql(Onward(2)),
            Sql(ValueOf(&["-cmd", "-c"])),
            SqlFile(ValueOf(&["-init"])),
            Sql(Stdin),
        ])])
        .examples(&[
            ("sqlite3 a.db 'delete from jobs; vacuum'", "delete"),
            ("sqlite3 a.db .tables 'select * from jobs'", ""),
        ]),
    program(&["clickhouse", "clickhouse-client", "cockroach"])
        .value_options(&[
            "-e",
            "-h",
            "-q",
            "-f",
            "--execute",
            "--host",
            "--query",
            "--url",
            "--file",
            "--queries-file",
        ])
        .rules(&[always(&[
            HOST,
            Connection(ValueOf(&["--url"])),
            Sql(ValueOf(&["-e", "--execute", "-q", "--query"])),
            SqlFile(ValueOf(&["--file", "--queries-file"])),
            Sql(Stdin),
        ])])
        .examples(&[
            (
                "clickhouse client -q 'ALTER TABLE t DELETE WHERE a = 1'",
                "delete",
            ),
            ("cockroach sql --insecure -e 'show databases'", ""),
        ]),
    program(&["cqlsh"])
        .value_options(&["-e", "-f", "-u", "-p", "-k", "--execute", "--file"])
        .rules(&[always(&[
            Server(Nth(1)),
            Sql(ValueOf(&["-e", "--execute"])),
            SqlFile(ValueOf(&["-f", "--file"])),
            Sql(Stdin),
        ])])
        .examples(&[
            ("cqlsh -e 'DROP KEYSPACE shop'", "delete"),
            ("cqlsh -e 'describe tables'", ""),
        ]),
    program(&["sqlcmd"])
        .value_options(&["-S", "-Q", "-q", "-i", "-U", "-P", "-d"])
        .rules(&[always(&[
            Server(ValueOf(&["-S"])),
            Sql(ValueOf(&["-Q", "-q"])),
            SqlFile(ValueOf(&["-i"])),
            Sql(Stdin),
        ])])
        .examples(&[
            ("sqlcmd -Q 'DROP DATABASE shop'", "delete"),
            ("sqlcmd -S localhost -Q 'select 1'", ""),
        ]),
    program(&["snowsql", "snow"])
        .value_options(&["-q", "-f", "--query", "--filename"])
        .rules(&[always(&[
            Hosted,
            Sql(ValueOf(&["-q", "--query"])),
            SqlFile(ValueOf(&["-f", "--filename"])),
            Sql(Stdin),
        ])])
        .examples(&[
            ("snowsql -q 'drop table t'", "send delete"),
            ("snow sql -q 'select 1'", ""),
        ]),
    program(&["mongo", "mongosh"])
        .value_options(&[
            "--eval",
            "--host",
            "--port",
            "-f",
            "--file",
            "-u",
            "-p",
            "--username",
            "--password",
        ])
        .rules(&[always(&[
            HOST,
            Connection(Nth(1)),
            Sql(ValueOf(&["--eval"])),
            SqlFile(ValueOf(&["-f", "--file"])),
            SqlFile(All),
            Sql(Stdin),
        ])])
        .examples(&[
            ("mongosh shop --eval 'db.dropDatabase()'", "delete"),
            (
                "mongosh --eval 'db.a.updateMany({}, {$set: {b: 1}})'",
                "delete",
            ),
            (
                "mongosh mongodb+srv://db.example/shop --eval 'db.a.insertOne({})'",
                "send db.example",
            ),
            ("mongosh --eval 'db.a.find({state: \"drop()\"})'", ""),
        ]),
    program(&["redis-cli", "valkey-cli", "keydb-cli"])
        .value_options(&[
            "-h",
            "-p",
            "-n",
            "-a",
            "-u",
            "-s",
            "-r",
            "-i",
            "--user",
            "--pass",
            "--pattern",
        ])
        .rules(&[always(&[
            Server(ValueOf(&["-h"])),
            Connection(ValueOf(&["-u"])),
            Sql(All),
            Sql(Stdin),
        ])])
        .examples(&[
            ("redis-cli -n 2 FLUSHDB", "delete"),
            (
                "redis-cli --scan --pattern 'a:*' | xargs redis-cli del",
                "delete",
            ),
            ("redis-cli -h db.example set a 1", "send db.example"),
            ("redis-cli -h db.example config get maxmemory", "db.example"),
            ("redis-cli get del", ""),
        ]),
    program(&["dropdb", "dropuser", "pg_dropcluster", "pg_resetwal"])
        .value_options(&["-h", "--host"])
        .rules(&[always(&[HOST, DestroysRows])])
        .examples(&[("dropdb shop", "delete"), ("dropdb --help", "")]),
    program(&["pg_restore"])
        .value_options(&["-h", "-d", "-U", "-f", "-F", "--host", "--dbname"])
        .rules(&[
            when(
                &[Flag(&["-d", "--dbname"])],
                &[HOST, Connection(ValueOf(&["-d", "--dbname"])), WritesRows],
            ),
            when(&[Flag(&["-c", "--clean"])], &[DestroysRows]),
        ])
        .examples(&[
            ("pg_restore --clean -d shop a.dump", "delete"),
            ("pg_restore -Fc -d shop a.dump", ""),
        ]),
    program(&["mongorestore", "mongoimport"])
        .value_options(&["-h", "--host", "--uri"])
        .rules(&[
            always(&[HOST, Connection(ValueOf(&["--uri"])), WritesRows]),
            when(&[Flag(&["--drop"])], &[DestroysRows]),
        ])
        .examples(&[
            ("mongorestore --drop dump", "delete"),
            ("mongoimport -c users a.json", ""),
        ]),
    program(&["mysqladmin", "mariadb-admin", "etcdctl", "influx"])
        .value_options(&["-h", "--host", "-execute"])
        .rules(&[
            when(
                &[LaterWord(&["drop", "del", "rm", "delete"])],
                &[HOST, DestroysRows],
            ),
            when(&[Flag(&["-execute"])], &[Sql(ValueOf(&["-execute"]))]),
            when(&[Word(&["query"])], &[Sql(Nth(1))]),
        ])
        .examples(&[
            ("mysqladmin drop shop", "delete"),
            ("influx bucket delete -n metrics", "delete"),
            ("mysqladmin ping", ""),
        ]),
    program(&["bq"])
        .rules(&[
            when(&[Flag(&["--dry_run"])], &[Harmless]),
            when(&[LaterWord(&["rm", "truncate"])], &[Destroys]),
            when(
                &[Word(&["load", "query"]), Flag(&["--replace"])],
                &[Destroys],
            ),
            when(&[Word(&["load", "insert", "mk", "update", "cp"])], &[Sends]),
            when(&[LaterWord(&["query"])], &[Hosted, Sql(All), Sql(Stdin)]),
        ])
        .examples(&[
            ("bq rm -r -f shop", "delete"),
            ("bq query 'DELETE FROM `a.b` WHERE true'", "send delete"),
            ("bq query 'select 1' && bq ls", ""),
        ]),
    program(&["turso"])
        .rules(&[
            when(&[LaterWord(&["destroy"])], &[Destroys]),
            when(
                &[Word(&["db"]), Word(&["shell"])],
                &[Sql(Onward(2)), Sql(Stdin)],
            ),
            when(
                &[
                    Word(&["db"]),
                    Word(&["shell"]),
                    OtherWord(&["*://localhost*", "*://127.0.0.1*"]),
                ],
                &[Hosted],
            ),
            when(
                &[Word(&["db", "group"]), Word(&["create", "import"])],
                &[Sends],
            ),
            when(
                &[
                    LaterWord(&["tokens", "api-tokens"]),
                    Word(&["create", "mint"]),
                ],
                &[ReadsSecret],
            ),
            when(&[Word(&["auth"]), Word(&["token"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("turso db destroy shop --yes", "delete"),
            ("turso db shell shop 'drop table t'", "send delete"),
            ("turso db shell shop 'select 1'", ""),
        ]),
    program(&["neon", "neonctl"])
        .rules(&[
            when(&[LaterWord(&["delete", "reset", "restore"])], &[Destroys]),
            when(
                &[LaterWord(&["create", "update", "rename", "set-default"])],
                &[Sends],
            ),
            when(&[Word(&["connection-string", "cs"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("neonctl branches reset dev --parent", "delete"),
            ("neon branches list", ""),
        ]),
    program(&["pscale"])
        .rules(&[
            when(&[LaterWord(&["delete", "revert"])], &[Destroys]),
            when(
                &[LaterWord(&[
                    "create",
                    "deploy",
                    "promote",
                    "apply",
                    "restore-dump",
                ])],
                &[Sends],
            ),
            when(&[Word(&["shell"])], &[Hosted, Sql(Stdin)]),
        ])
        .examples(&[
            ("pscale branch delete shop dev", "delete"),
            ("pscale deploy-request deploy shop 3", "send"),
            ("pscale branch list shop", ""),
        ]),
    program(&["supabase"])
        .value_options(&["--db-url", "--project-ref", "--workdir", "-f", "--file"])
        .rules(&[
            when(
                &[Flag(&["--linked"]), Word(&["db", "migration"])],
                &[Hosted],
            ),
            when(
                &[Word(&["db", "migration"]), Word(&["reset", "down"])],
                &[Connection(ValueOf(&["--db-url"])), DestroysRows],
            ),
            when(
                &[Word(&["migration"]), Word(&["up"])],
                &[Connection(ValueOf(&["--db-url"])), WritesRows],
            ),
            when(
                &[Word(&["db"]), Word(&["query", "execute"])],
                &[
                    Connection(ValueOf(&["--db-url"])),
                    Sql(Nth(1)),
                    SqlFile(ValueOf(&["-f", "--file"])),
                ],
            ),
            when(
                &[
                    Word(&["db", "config", "migration"]),
                    Word(&["push", "repair"]),
                    NoFlag(&["--local"]),
                ],
                &[Sends],
            ),
            // It removes the local database's volumes.
            when(&[Word(&["stop"]), Flag(&["--no-backup"])], &[Destroys]),
            when(
                &[OtherWord(&["migration"]), Word(&["delete", "rm", "unset"])],
                &[Destroys],
            ),
            when(
                &[Word(&["functions"]), Word(&["deploy"])],
                &[Publishes, Sends],
            ),
            when(
                &[
                    Word(&["secrets", "projects", "branches"]),
                    Word(&["set", "create"]),
                ],
                &[Sends],
            ),
            when(&[Word(&["projects"]), Word(&["api-keys"])], &[ReadsSecret]),
        ])
        .examples(&[
            ("supabase db reset", "delete"),
            ("supabase db reset --linked", "send delete"),
            ("supabase db push", "send"),
            ("supabase functions deploy hello", "send publish"),
            (
                "supabase start && supabase migration up && supabase db diff --linked",
                "",
            ),
        ]),
    program(&["kafka-*"])
        .rules(&[
            when(
                &[Flag(&[
                    "--delete",
                    "--delete-offsets",
                    "--offset-json-file",
                ])],
                &[Destroys],
            ),
            when(
                &[Flag(&["--reset-offsets"]), Flag(&["--execute"])],
                &[Destroys],
            ),
        ])
        .examples(&[
            ("kafka-topics.sh --delete --topic orders", "delete"),
            ("kafka-topics --list", ""),
        ]),
    program(&[
        "rpk",
        "kafkactl",
        "rabbitmqctl",
        "rabbitmqadmin",
        "curator_cli",
        "opensearch-cli",
    ])
    .rules(&[when(
        &[LaterWord(&[
            "delete",
            "delete_*",
            "delete-*",
            "purge*",
            "reset",
            "force_reset",
            "trim-prefix",
        ])],
        &[Destroys],
    )])
    .examples(&[
        ("rpk topic delete orders", "delete"),
        ("curator_cli delete_indices", "delete"),
        ("rabbitmqctl list_queues", ""),
    ]),
    program(&["elasticdump"])
        .value_options(&["--input", "--output"])
        .rules(&[
            always(&[Connection(ValueOf(&["--output"])), WritesRows]),
            when(&[Flag(&["--delete"])], &[Destroys]),
        ])
        .examples(&[
            (
                "elasticdump --input=a.json --output=https://db.example/a",
                "send db.example",
            ),
            (
                "elasticdump --input=http://localhost:9200/a --output=a.json",
                "",
            ),
        ]),
];
