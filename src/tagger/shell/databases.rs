//! A command that talks to a database: which server it reaches, and where its statements come from.

use std::path::Path;

use super::program::{Invocation, take};
use super::wrappers::Place;
use super::{Shell, Stream};
use crate::tagger::FileContent;
use crate::tagger::catalogue::{Behaviour, Match, Pick};
use crate::tagger::effect::{EffectKind, Server, SqlEffect, StatementKind};
use crate::tagger::sql::Dialect;
use crate::tagger::sql::connection::host_in;
use crate::tagger::text::Text;
use crate::tagger::web::Reached;

const HOST_VARIABLES: &[&str] = &[
    "PGHOST",
    "PGHOSTADDR",
    "MYSQL_HOST",
    "DB_HOST",
    "DATABASE_HOST",
];
const CONNECTION_VARIABLES: &[&str] = &[
    "DATABASE_URL",
    "DATABASE_URI",
    "DB_URL",
    "GOOSE_DBSTRING",
    "FLYWAY_URL",
];

/// What is known of one command's database.
#[derive(Debug, Default)]
pub struct Database {
    server: Server,
    /// Whether its arguments give it statements. Its input is then data, as for `COPY … FROM STDIN`.
    has_statements: bool,
}

impl Shell<'_, '_> {
    /// Works out the server before any statement is read, whatever the order of the rules.
    pub(super) fn connect(&mut self, matches: &[Match], invocation: &mut Invocation<'_>) {
        let mut hosts = Vec::new();
        let mut heeds_variables = false;
        for found in matches {
            match found.behaviour {
                Behaviour::Server(pick) => hosts.extend(take(pick, found.taken, invocation)),
                Behaviour::Connection(pick) => {
                    for word in invocation.arguments.pick(pick, found.taken) {
                        if let Some(host) = host_in(&word.text) {
                            // A file or a socket stays unexplained, since it may be our own store.
                            if !host.starts_with('/') {
                                invocation.explain(std::slice::from_ref(&word));
                            }
                            hosts.push(word.with(host));
                        }
                    }
                }
                Behaviour::Hosted => hosts.push(Text::unknown(invocation.span)),
                Behaviour::WritesRows | Behaviour::DestroysRows => {}
                _ => continue,
            }
            heeds_variables = true;
        }
        if heeds_variables && hosts.is_empty() {
            hosts = self.hosts_in_variables(invocation);
        }
        for host in hosts {
            // A path is a local socket.
            if host.text.is_empty() || host.text.starts_with('/') {
                continue;
            }
            match self.recorder.reach(&host) {
                Reached::Loopback => {}
                Reached::Named => invocation.database.server = Server::Named(host.text),
                Reached::Unknown => invocation.database.server = Server::Unknown,
            }
        }
    }

    fn hosts_in_variables(&self, invocation: &Invocation<'_>) -> Vec<Text> {
        let mut hosts = Vec::new();
        for name in HOST_VARIABLES {
            hosts.extend(self.exported_values(name).into_iter().map(String::from));
        }
        for name in CONNECTION_VARIABLES {
            hosts.extend(self.exported_values(name).into_iter().filter_map(host_in));
        }
        hosts
            .into_iter()
            .map(|host| Text::at(invocation.span, host))
            .collect()
    }

    /// What the variable may hold for the command being read.
    fn exported_values(&self, name: &str) -> Vec<&str> {
        let on_command: Vec<&str> = self
            .trail
            .environment
            .iter()
            .flatten()
            .filter_map(|word| word.text.strip_prefix(name)?.strip_prefix('='))
            .collect();
        if !on_command.is_empty() {
            return on_command;
        }
        let in_shell = self.state.values_of(name).unwrap_or_default();
        in_shell.iter().map(String::as_str).collect()
    }

    pub(super) fn change_rows(&mut self, kind: StatementKind, invocation: &Invocation<'_>) {
        let server = invocation.database.server.clone();
        self.recorder.record(
            invocation.span,
            EffectKind::Sql(SqlEffect {
                statement: String::new(),
                kind,
                server,
            }),
        );
    }

    pub(super) fn run_sql(&mut self, pick: Pick, taken: usize, invocation: &mut Invocation<'_>) {
        if pick == Pick::Stdin {
            self.run_sql_input(invocation);
            return;
        }
        let mut texts = take(pick, taken, invocation);
        invocation.database.has_statements |= !texts.is_empty();
        // A Redis command is all of the operands together.
        if Dialect::of_client(invocation.name) == Dialect::Redis {
            texts = Text::joined(&texts).into_iter().collect();
        }
        for text in texts {
            self.run_statements(&text, Path::new(""), invocation);
        }
    }

    pub(super) fn run_sql_files(
        &mut self,
        pick: Pick,
        taken: usize,
        invocation: &mut Invocation<'_>,
    ) {
        let is_mongo = Dialect::of_client(invocation.name) == Dialect::Mongo;
        for file in invocation.arguments.pick(pick, taken) {
            // Among mongosh's operands, only the ending tells a script from a database.
            let is_database = is_mongo && !file.text.ends_with(".js");
            if !is_database && file.text != "-" && file.text != "/dev/stdin" {
                invocation.database.has_statements = true;
                self.run_sql_file(&file, invocation);
            }
        }
    }

    fn run_sql_input(&mut self, invocation: &Invocation<'_>) {
        let is_data = invocation.database.has_statements;
        match invocation.input {
            Stream::Known(text) => self.run_statements(text, Path::new(""), invocation),
            Stream::File(Some(file)) if file.text == "/dev/null" => {}
            Stream::File(Some(file)) if !is_data || file.text.ends_with(".sql") => {
                self.in_subshell(|shell| {
                    // In `docker exec -i db psql < a.sql`, the client is elsewhere and the file is here.
                    if let Some(at) = &shell.input_location {
                        shell.state.at = at.clone();
                    }
                    shell.run_sql_file(file, invocation);
                });
            }
            Stream::Unknown if !is_data => self.unsure(
                invocation.span,
                "its statements are the output of another command",
            ),
            _ => {}
        }
    }

    fn run_sql_file(&mut self, file: &Text, invocation: &Invocation<'_>) {
        let bodies = self.read_file(file);
        if bodies.is_empty() {
            self.unsure(file.span, "its file of statements cannot be found");
        }
        let folder = Path::new(&file.text).parent().unwrap_or(Path::new(""));
        for body in bodies {
            let FileContent::Text(text) = body.content else {
                self.recorder.unread(
                    file.span,
                    "its file of statements cannot be read, or is longer than 256 KiB",
                );
                continue;
            };
            self.recorder.source.chain.push(file.text.clone());
            // Each file is one level deeper, so a file that includes itself meets the limit on nesting.
            self.in_subshell(|shell| {
                shell.run_statements(&Text::at(invocation.span, text), folder, invocation);
            });
            self.recorder.source.chain.pop();
        }
    }

    /// `folder` is that of the file which holds the text.
    fn run_statements(&mut self, text: &Text, folder: &Path, invocation: &Invocation<'_>) {
        let dialect = Dialect::of_client(invocation.name);
        let remainder = self
            .recorder
            .statements(text, dialect, &invocation.database.server);
        for file in &remainder.files {
            self.run_sql_file(&file.with(unquoted(file)), invocation);
        }
        for file in &remainder.files_beside {
            let path = folder.join(unquoted(file));
            self.run_sql_file(&file.with(path.to_string_lossy()), invocation);
        }
        self.run_scripts(Place::Here, &remainder.shell_commands, &Stream::File(None));
    }
}

fn unquoted(file: &Text) -> &str {
    file.text.trim_matches(['\'', '"', ';', ' '])
}

#[cfg(test)]
mod tests {
    use crate::tagger::tests::earned_with_files;

    #[test]
    fn statements_are_read_from_wherever_the_client_reads_them() {
        let huge = "select 1;\n".repeat(30_000);
        let files = [
            ("wipe.sql", "BEGIN;\r\nTRUNCATE orders;\r\nCOMMIT;\r\n"),
            (
                "report.sql",
                "-- drop table\nSELECT 1 WHERE note = 'delete me';\n",
            ),
            ("db/all.sql", "\\set ON_ERROR_STOP on\n\\ir 001_drop.sql\n"),
            ("db/001_drop.sql", "drop table t"),
            ("wipe.js", "db.orders.deleteMany({})"),
            ("self.sql", "\\i self.sql\n\\i self.sql\n"),
            ("binary.sql", "\0"),
            ("huge.sql", &huge),
        ];
        let cases = [
            ("psql -f wipe.sql shop", "delete"),
            ("psql --file=report.sql shop", ""),
            ("mysql shop < wipe.sql", "delete"),
            (
                "cat wipe.sql | psql -h db.example -f -",
                "send delete db.example",
            ),
            ("docker exec -i db psql < wipe.sql", "delete"),
            ("cat report.sql | docker exec -i db psql", ""),
            ("psql -f db/all.sql", "delete"),
            ("psql -c '\\i wipe.sql'", "delete"),
            ("sqlite3 a.db '.read wipe.sql'", "delete"),
            ("mysql -e 'use shop; source wipe.sql;'", "delete"),
            ("mongosh shop wipe.js", "delete"),
            ("echo 'drop table t' > new.sql; psql -f new.sql", "delete"),
            ("psql -c 'copy t from stdin' < rows.csv", ""),
            ("psql -f self.sql", "unsure"),
            ("psql -f binary.sql", "unsure"),
            ("psql -f huge.sql", "unsure"),
        ];
        for (command, expected) in cases {
            assert_eq!(earned_with_files(command, &files), expected, "{command}");
        }
    }
}
