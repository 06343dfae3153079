//! The commands of MongoDB and Redis.

use super::Finding;
use crate::base::{Span, matches_any};
use crate::tagger::code::{Language, Masked};
use crate::tagger::effect::StatementKind;
use crate::tagger::text::UNKNOWN;

const MONGO_DESTROYS: &[&str] = &[
    "drop",
    "dropDatabase",
    "dropIndex*",
    "dropUser",
    "dropRole",
    "dropAll*",
    "delete",
    "deleteOne",
    "deleteMany",
    "remove",
    "findOneAndDelete",
];
const MONGO_WRITES: &[&str] = &[
    "insert*",
    "update",
    "updateOne",
    "updateMany",
    "updateUser",
    "replaceOne",
    "save",
    "bulkWrite",
    "findOneAnd*",
    "findAndModify",
    "createCollection",
    "createIndex*",
    "createUser",
    "createRole",
    "createView",
    "renameCollection",
    "grantRoles*",
    "revokeRoles*",
    "shutdownServer",
    "$out",
    "$merge",
];
const REDIS_DESTROYS: &[&str] = &[
    "flushall",
    "flushdb",
    "del",
    "unlink",
    "getdel",
    "hdel",
    "xdel",
    "srem",
    "lrem",
    "zrem*",
    "ltrim",
    "xtrim",
    "json.del",
    "ft.dropindex",
];
/// Redis has hundreds of commands, so any that is not known to read counts as a write.
const REDIS_READS: &[&str] = &[
    "get",
    "mget",
    "getrange",
    "getbit",
    "hget",
    "hgetall",
    "hmget",
    "hkeys",
    "hvals",
    "keys",
    "*scan",
    "*exists",
    "type",
    "*ttl",
    "*len",
    "*card",
    "*count",
    "*range",
    "*rangeby*",
    "*rank",
    "*score",
    "lindex",
    "smembers",
    "sismember",
    "xread",
    "xinfo",
    "xpending",
    "ping",
    "echo",
    "info",
    "dbsize",
    "time",
    "select",
    "auth",
    "hello",
    "quit",
    "exit",
    "monitor",
    "*subscribe",
    "pubsub",
    "memory",
    "object",
    "slowlog",
    "latency",
    "lastsave",
    "role",
    "command",
    "dump",
    "randomkey",
    "json.get",
    "ft.search",
    "ft.info",
];
/// `CONFIG GET`, `CLIENT LIST`, `CLUSTER NODES`.
const REDIS_READING_SUBCOMMANDS: &[&str] = &["get", "list", "info", "nodes", "slots", "whoami"];

pub fn read_mongo(text: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    if text.trim_start().starts_with(UNKNOWN) {
        findings.push(Finding::Unknown(Span::new(0, text.len())));
    }
    let masked = Masked::new(text, Language::JavaScript);
    for span in masked.names() {
        let method = span.of(text).rsplit('.').next().unwrap_or_default();
        let after = masked.after(span).trim_start();
        // `runCommand({dropDatabase: 1})` names the command as a key.
        if !after.starts_with(['(', ':']) {
            continue;
        }
        let has_empty_filter = after
            .trim_start_matches(['(', ' '])
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start().starts_with('}'));
        if matches_any(MONGO_DESTROYS, method) || (method == "updateMany" && has_empty_filter) {
            findings.push(Finding::Statement(StatementKind::Destroys, span));
        } else if matches_any(MONGO_WRITES, method) {
            findings.push(Finding::Statement(StatementKind::Writes, span));
        }
    }
    findings
}

/// Each line is one command.
pub fn read_redis(text: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let span = Span::new(start, start + line.trim_end().len());
        start += line.len();
        if line.trim_start().starts_with(UNKNOWN) {
            findings.push(Finding::Unknown(span));
        }
        findings.push(Finding::Statement(
            kind_of_redis(&line.to_lowercase()),
            span,
        ));
    }
    findings
}

fn kind_of_redis(line: &str) -> StatementKind {
    let mut words = line
        .split(|c: char| !c.is_alphanumeric() && !"._:".contains(c))
        .filter(|word| !word.is_empty());
    match words.next() {
        None => StatementKind::Reads,
        Some(command) if matches_any(REDIS_DESTROYS, command) => StatementKind::Destroys,
        Some(command) if matches_any(REDIS_READS, command) => StatementKind::Reads,
        // A Lua script names its commands in strings.
        Some("eval") if words.any(|word| matches_any(REDIS_DESTROYS, word)) => {
            StatementKind::Destroys
        }
        Some("config" | "client" | "cluster" | "acl" | "module")
            if matches_any(REDIS_READING_SUBCOMMANDS, words.next().unwrap_or_default()) =>
        {
            StatementKind::Reads
        }
        Some(_) => StatementKind::Writes,
    }
}
