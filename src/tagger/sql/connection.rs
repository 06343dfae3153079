//! Which host a connection string names.

use crate::base::matches_any;
use crate::tagger::text::UNKNOWN;

/// Variables that hold the name of a database or a user, where a connection string could also stand.
const NAME_VARIABLES: &[&str] = &[
    "*name",
    "*user",
    "postgres_db",
    "pgdatabase",
    "mysql_database",
];
const LOCAL_SCHEMES: &[&str] = &[
    "sqlite*", "file:*", "duckdb:*", "h2:*", "unix:*", "*+unix:*",
];
const HOST_KEYS: &[&str] = &["host", "hostaddr", "server"];

/// The host in a URL, in `host=… dbname=…` or in `user@tcp(host)/name`. It is a path for a socket or a file, and
/// [`UNKNOWN`] where it cannot be read. None if the text is no connection string, as a database's name is not.
pub fn host_in(connection: &str) -> Option<String> {
    let lowercase = connection.to_lowercase();
    let text = lowercase.trim_start_matches("jdbc:");
    if matches_any(LOCAL_SCHEMES, text) {
        return Some("/".into());
    }
    for setting in text.split([' ', '?', '&', ';']) {
        match setting.split_once('=') {
            Some((key, host)) if HOST_KEYS.contains(&key) => {
                return Some(host.trim_matches('\'').into());
            }
            // The host is in a file of services.
            Some(("service", _)) => return Some(UNKNOWN.into()),
            _ => {}
        }
    }
    if let Some((_, rest)) = text.split_once("tcp(") {
        return rest.split(')').next().map(String::from);
    }
    if let Some((_, rest)) = text.split_once("://") {
        let authority = rest.split(['/', '?', ';']).next().unwrap_or_default();
        return match authority.rsplit('@').next() {
            None | Some("") => Some("/".into()),
            Some(host) => Some(host.into()),
        };
    }
    let variable = text.strip_prefix(UNKNOWN)?;
    if matches_any(NAME_VARIABLES, variable) {
        return None;
    }
    Some(UNKNOWN.into())
}
