//! Finds the verb of a cloud or deploy tool, which stands after any number of groups: `gcloud compute instances stop web`.
//!
//! The verb is the first word that we know as one, so that in `instances stop list` a machine named `list` does not pass
//! for it. A command with no verb that we know is taken to change something.

use super::Choices;
use crate::base::matches_any;

#[rustfmt::skip]
const READING: Choices = &[
    "list", "list-*", "ls", "describe", "describe-*", "get", "get-*", "show", "show-*", "read", "cat", "tail", "wait",
    "download", "download-*", "exists", "inspect", "help", "whoami", "validate", "what-if", "print-*",
];

/// These also name groups, as in `gcloud logging logs delete`, so they are the verb only where no other is found.
#[rustfmt::skip]
const READING_OR_GROUP: Choices = &[
    "log", "logs", "status", "info", "view", "version", "history", "search", "search-*", "query", "check", "check-*",
    "diff", "du", "top", "ps", "open", "browse", "stream", "watch", "details", "report", "head", "usage", "summarize",
    "*-list", "*-view", "login", "logout", "completion", "kubeconfig",
];

#[rustfmt::skip]
pub const DESTROYING: Choices = &[
    "delete", "delete-*", "*-delete", "del", "destroy", "rm", "remove", "purge", "terminate", "wipe", "drop", "prune",
    "rebuild", "reimage", "reinstall", "restore", "teardown", "uninstall",
];

#[rustfmt::skip]
const CHANGING: Choices = &[
    "create", "create-*", "add", "add-*", "update", "update-*", "set", "set-*", "unset", "remove-*", "put", "patch",
    "edit", "replace", "apply", "deploy", "redeploy", "publish", "submit", "promote", "rollback", "up", "down", "push",
    "upload", "upload-*", "import", "sync", "rsync", "cp", "mv", "scp", "copy", "move", "clone", "rename", "launch", "start",
    "stop", "stop-*", "restart", "reboot", "reset", "reset-*", "shutdown", "poweroff", "power-*", "deallocate", "suspend",
    "resume", "pause", "kill", "cancel", "abandon-*", "resize", "scale", "upgrade", "migrate", "failover", "swap", "enable",
    "enable-*", "disable", "disable-*", "attach", "attach-*", "detach", "detach-*", "assign", "grant", "revoke", "rotate",
    "register", "install", "run", "exec", "execute", "invoke", "call", "ssh", "connect", "access", "accept",
];

/// Groups whose names are not plurals.
#[rustfmt::skip]
const GROUPS: Choices = &[
    "account", "app", "auth", "blob", "bucket", "cluster", "compute", "container", "d1", "database", "db", "droplet", "env",
    "group", "instance", "key", "kv", "machine", "namespace", "network", "project", "r2", "secret", "server", "storage",
    "volume",
];

/// Where the verb stands among the operands, which are in lower case.
pub fn position(operands: &[String]) -> Option<usize> {
    let first_verb = operands.iter().position(|word| {
        is_one_of(READING, word) || is_one_of(DESTROYING, word) || is_one_of(CHANGING, word)
    });
    first_verb.or_else(|| {
        operands
            .iter()
            .position(|word| is_one_of(READING_OR_GROUP, word))
    })
}

/// How many operands there are up to the verb, if it is one of the choices.
pub fn taken_by(choices: Choices, operands: &[String]) -> Option<usize> {
    let index = position(operands)?;
    is_one_of(choices, operands.get(index)?).then_some(index + 1)
}

/// Whether the command only reads, or names only groups, for which a tool prints a list or its help.
pub fn only_read(operands: &[String]) -> bool {
    match position(operands).and_then(|index| operands.get(index)) {
        Some(verb) => is_one_of(READING, verb) || is_one_of(READING_OR_GROUP, verb),
        None => operands.iter().all(|word| is_group(word)),
    }
}

fn is_group(word: &str) -> bool {
    let is_plural = word.ends_with('s') && !word.ends_with("ss");
    // `enable-backups` is a verb with its object.
    (is_plural && !word.contains('-')) || is_one_of(GROUPS, word)
}

/// Some tools join the group and the verb, as in `apps:destroy`.
fn is_one_of(choices: Choices, word: &str) -> bool {
    matches_any(choices, word.rsplit(':').next().unwrap_or(word))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn nothing_after_a_changing_verb_makes_it_read(names in prop::collection::vec("list|logs|get|.*", 0..5)) {
            let mut operands = vec!["instances".to_owned(), "stop".to_owned()];
            operands.extend(names);
            prop_assert_eq!(position(&operands), Some(1));
            prop_assert!(!only_read(&operands));
        }
    }
}
