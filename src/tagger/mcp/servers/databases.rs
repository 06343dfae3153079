//! Servers that run SQL, and manage the databases that it runs on.

use crate::tagger::effect::EffectKind::*;
use crate::tagger::mcp::entry::{Place, Role, Server, acts, reads, server};
use crate::tagger::sql::Dialect;

pub const SERVERS: &[Server] = &[SUPABASE, NEON, POSTGRES];

const SUPABASE: Server = server(&["supabase"], Place::Service)
    .database(Dialect::Postgres)
    .tools(&[
        reads(&[
            "generate_typescript_types",
            "get_publishable_keys",
            "get_anon_key",
        ]),
        acts(&["execute_sql"], &[]).with(&[("query", Role::Sql)]),
        acts(&["apply_migration"], &[Sends]).with(&[("query", Role::Sql)]),
        acts(
            &["deploy_edge_function", "merge_branch"],
            &[Sends, Publishes],
        ),
        acts(&["create_project", "create_branch"], &[Sends, Spends]),
        acts(&["confirm_cost"], &[AcceptsTerms]),
        acts(&["delete_branch", "reset_branch"], &[Sends, Destroys]),
        acts(
            &[
                "pause_project",
                "restore_project",
                "rebase_branch",
                "update_storage_config",
            ],
            &[Sends],
        ),
    ])
    .examples(&[
        ("list_tables", "{}", ""),
        (
            "execute_sql",
            r#"{"query": "select count(*) from orders"}"#,
            "",
        ),
        (
            "execute_sql",
            r#"{"query": "insert into t values (1)"}"#,
            "send",
        ),
        (
            "execute_sql",
            r#"{"query": "truncate orders"}"#,
            "send delete",
        ),
        ("execute_sql", r#"{"text": "truncate orders"}"#, "unsure"),
        (
            "apply_migration",
            r#"{"query": "create table t (a int)"}"#,
            "send",
        ),
        (
            "apply_migration",
            r#"{"query": "alter table t drop a"}"#,
            "send delete",
        ),
        ("reset_branch", "{}", "send delete"),
        ("create_project", "{}", "spend send unsure"),
    ]);

const NEON: Server = server(&["neon"], Place::Service)
    .database(Dialect::Postgres)
    .tools(&[
        reads(&["compare_database_schema", "load_resource"]),
        acts(&["run_sql", "explain_sql_statement"], &[]).with(&[("sql", Role::Sql)]),
        acts(&["run_sql_transaction"], &[]).with(&[("sql_statements", Role::Sql)]),
        acts(&["prepare_database_migration"], &[Sends]).with(&[("migration_sql", Role::Sql)]),
        acts(&["get_connection_string"], &[ReadsSecret]),
        acts(
            &["delete_project", "delete_branch", "reset_from_parent"],
            &[Sends, Destroys],
        ),
        acts(
            &[
                "create_project",
                "create_branch",
                "complete_database_migration",
                "prepare_query_tuning",
                "complete_query_tuning",
                "provision_neon_auth",
            ],
            &[Sends],
        ),
    ])
    .examples(&[
        ("describe_table_schema", "{}", ""),
        ("run_sql", r#"{"params": {"sql": "select 1"}}"#, ""),
        (
            "run_sql_transaction",
            r#"{"sqlStatements": ["select 1", "drop table t"]}"#,
            "send delete",
        ),
        (
            "complete_database_migration",
            r#"{"migrationSql": "drop table t"}"#,
            "send delete",
        ),
        ("get_connection_string", "{}", "access_private_data"),
    ]);

const POSTGRES: Server = server(&["postgres", "postgresql", "pg"], Place::Service)
    .database(Dialect::Postgres)
    .tools(&[
        reads(&[
            "analyze_db_health",
            "analyze_workload_indexes",
            "analyze_query_indexes",
        ]),
        acts(
            &["query", "execute_sql", "execute_query", "explain_query"],
            &[],
        )
        .with(&[("sql", Role::Sql), ("query", Role::Sql)]),
    ])
    .examples(&[
        ("query", r#"{"sql": "select 1"}"#, ""),
        (
            "execute_sql",
            r#"{"sql": "update t set a = 1 where id = 2"}"#,
            "send",
        ),
        ("query", r#"{"sql": "commit; drop table t"}"#, "send delete"),
        ("analyze_db_health", "{}", ""),
    ]);
