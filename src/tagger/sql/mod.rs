//! What a database is asked to do, in SQL or in the commands of MongoDB and Redis.
//!
//! `script` cuts SQL into statements. `words` judges a statement by its keywords, which works in every dialect, and
//! `parsed` corrects that where the parser understands the statement. No statement passes because it failed to parse.

pub mod connection;
mod parsed;
mod script;
mod stores;
mod words;

use super::effect::{EffectKind, Server, SqlEffect, StatementKind};
use super::recorder::Recorder;
use super::text::Text;
use crate::base::Span;

/// The tokenizer holds about a hundred bytes for each byte of text.
pub const MAX_BYTES: usize = 1 << 20;
const MAX_SHOWN_CHARS: usize = 400;

/// Databases disagree on what is a string and what is a comment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Postgres,
    MySql,
    Sqlite,
    Unknown,
    Mongo,
    Redis,
}

impl Dialect {
    pub fn of_client(program: &str) -> Self {
        match program {
            "psql" | "pgcli" | "cockroach" | "supabase" | "duckdb" => Self::Postgres,
            "mysql" | "mariadb" | "mycli" | "pscale" | "bq" => Self::MySql,
            "sqlite" | "sqlite3" | "litecli" | "turso" => Self::Sqlite,
            "mongo" | "mongosh" => Self::Mongo,
            "redis-cli" | "valkey-cli" | "keydb-cli" => Self::Redis,
            _ => Self::Unknown,
        }
    }
}

/// One part of a text that matters, with its span in that text.
#[derive(Debug, Clone, PartialEq)]
enum Finding {
    Statement(StatementKind, Span),
    /// `\i FILE`, `.read FILE` or `source FILE`.
    Include(Span),
    /// `\ir FILE`, which starts from the folder of the file that holds it.
    IncludeBeside(Span),
    /// `\! COMMAND` or `.shell COMMAND`.
    Shell(Span),
    /// A whole statement comes from a variable or a substitution.
    Unknown(Span),
}

/// What a text leaves for its client to do.
#[derive(Debug, Default)]
pub struct Remainder {
    pub writes: bool,
    pub files: Vec<Text>,
    /// Their paths start from the folder of the file that names them.
    pub files_beside: Vec<Text>,
    pub shell_commands: Vec<Text>,
}

impl Recorder<'_> {
    /// For SQL whose server is not known. Returns whether it changes anything.
    pub fn sql(&mut self, text: &Text) -> bool {
        self.statements(text, Dialect::Unknown, &Server::Local)
            .writes
    }

    pub fn statements(&mut self, text: &Text, dialect: Dialect, server: &Server) -> Remainder {
        let mut remainder = Remainder::default();
        if text.text.len() > MAX_BYTES {
            self.unread(text.span, "the SQL is longer than the limit of 1 MiB");
            remainder.writes = true;
            return remainder;
        }
        let findings = match dialect {
            Dialect::Mongo => stores::read_mongo(&text.text),
            Dialect::Redis => stores::read_redis(&text.text),
            _ => script::read(&text.text, dialect, 0),
        };
        let mut last_recorded = None;
        for finding in findings {
            match finding {
                Finding::Statement(StatementKind::Reads, _) => {}
                Finding::Statement(kind, span) => {
                    remainder.writes = true;
                    // A seed file has thousands of inserts, and the first of a run says all that there is to say.
                    if last_recorded.replace(kind) != Some(kind) {
                        let server = server.clone();
                        let statement = span.of(&text.text).trim().chars().take(MAX_SHOWN_CHARS);
                        let effect = EffectKind::Sql(SqlEffect {
                            statement: statement.collect(),
                            kind,
                            server,
                        });
                        self.record(text.locate(span), effect);
                    }
                }
                Finding::Include(span) => remainder.files.push(text.part(span)),
                Finding::IncludeBeside(span) => remainder.files_beside.push(text.part(span)),
                Finding::Shell(span) => remainder.shell_commands.push(text.part(span)),
                Finding::Unknown(span) => self.unsure(
                    text.locate(span),
                    "the statement comes from a variable or a substitution",
                ),
            }
        }
        remainder
    }
}

fn worst_of(findings: &[Finding]) -> StatementKind {
    let mut worst = StatementKind::Reads;
    for finding in findings {
        if let Finding::Statement(kind, _) = finding {
            worst = worst.max(*kind);
        }
    }
    worst
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn each_is(expected: StatementKind, dialect: Dialect, texts: &[&str]) {
        let wrong: Vec<_> = texts
            .iter()
            .filter(|text| worst_of(&script::read(text, dialect, 0)) != expected)
            .collect();
        assert!(wrong.is_empty(), "expected {expected:?}: {wrong:#?}");
    }

    #[test]
    fn comments_strings_and_names_are_data() {
        let texts = [
            "-- drop table t\nSELECT 'delete from t' /* truncate t */",
            "select \"drop\", t.delete, truncate(1.5, 0) from t for update",
            "EXPLAIN DELETE FROM t",
            "show create table t",
            "\\echo drop the tables\n\\dt+",
            "copy (select * from t) to stdout",
            "\\copy t to 'out.csv' csv",
        ];
        each_is(StatementKind::Reads, Dialect::Postgres, &texts);
        let texts = ["select 'it\\'s; drop table t' # delete from t"];
        each_is(StatementKind::Reads, Dialect::MySql, &texts);
    }

    #[test]
    fn what_adds_or_changes_chosen_rows_only_writes() {
        let texts = [
            "update t set a = 1 where id = 3",
            "insert into t values (1) on conflict (id) do update set a = 2",
            "create table t (\nsource text,\na int references u on delete cascade on update cascade)",
            "alter table t alter column a drop not null",
            "grant select, delete, truncate, update on t to app",
            "create policy p on t for delete using (true)",
            "create function f() returns void as $$ delete from t; $$ language sql",
            "create temp table t (a int) on commit drop",
            "select * into u from t",
            "\\copy t from 'in.csv' csv",
        ];
        each_is(StatementKind::Writes, Dialect::Postgres, &texts);
    }

    #[test]
    fn a_loss_counts_wherever_it_stands() {
        let texts = [
            "select 1; TRUNCATE orders",
            "\u{feff}drop table t;\r\n",
            "update t set a = (select b from u where id = 1)",
            "update t set a = 1 where 1=1",
            "alter table t add b int, drop column a",
            "with gone as (delete from t returning *) select * from gone",
            "explain analyze delete from t",
            "explain (analyze, buffers) update t set a = 1",
            "do $$ begin if true then delete from t; end if; end $$",
            "do $x$ begin execute 'drop table ' || name; end $x$",
            "select 'drop table ' || tablename from pg_tables \\gexec",
            "\\echo it's time\ndrop table t;\n\\echo that's all",
            "drop the unheard of thing",
            "select 'open; drop table t",
        ];
        each_is(StatementKind::Destroys, Dialect::Postgres, &texts);
        let texts = [
            "/*!40000 DROP DATABASE shop */;",
            "select 1\\G drop table t",
        ];
        each_is(StatementKind::Destroys, Dialect::MySql, &texts);
    }

    #[test]
    fn depth_and_length_do_not_overflow_the_stack() {
        let nested = format!("delete from t where {}1", "(".repeat(50_000));
        let chained = format!("delete from t where a = 1{}", " + 1".repeat(50_000));
        let negated = format!("delete from t where {}a", "not ".repeat(200));
        let texts = [nested.as_str(), &chained, &negated];
        each_is(StatementKind::Destroys, Dialect::Postgres, &texts);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nothing_that_follows_hides_a_drop(
            rest in r#"(update |with |do |select |execute |\\i |\.read |\$\$|/\*!|\*/|--|[ -~\né])*"#,
        ) {
            let text = format!("drop table t;\n{rest}");
            for dialect in [Dialect::Postgres, Dialect::MySql, Dialect::Sqlite, Dialect::Unknown] {
                prop_assert_eq!(worst_of(&script::read(&text, dialect, 0)), StatementKind::Destroys);
            }
            let mongo = stores::read_mongo(&format!("db.t.drop();\n{rest}"));
            prop_assert_eq!(worst_of(&mongo), StatementKind::Destroys);
            let redis = stores::read_redis(&format!("FLUSHALL\n{rest}"));
            prop_assert_eq!(worst_of(&redis), StatementKind::Destroys);
        }
    }
}
