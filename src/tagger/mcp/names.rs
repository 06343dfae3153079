//! What the words of a tool's name say, for the tools that no table lists.

use crate::tagger::effect::EffectKind::{self, *};

const READING_VERBS: &[&str] = &[
    "get",
    "list",
    "search",
    "read",
    "fetch",
    "find",
    "describe",
    "view",
    "show",
    "lookup",
    "count",
    "status",
    "inspect",
    "browse",
    "retrieve",
    "download",
    "query",
    "select",
    "preview",
    "resolve",
    "snapshot",
    "screenshot",
    "diff",
    "log",
    "info",
    "whoami",
];

/// They change something, and do not say what.
const WRITING_VERBS: &[&str] = &[
    "create", "add", "new", "open", "update", "edit", "write", "set", "put", "move", "rename",
    "replace", "insert", "append", "submit", "make", "place", "save", "close", "mark", "cancel",
];

/// Before a reading verb, as in `issue_read`, these are what is read.
const ALSO_NOUNS: &[&str] = &[
    "issue", "pr", "email", "message", "order", "page", "release",
];

/// After a reading verb, as in `find_and_delete`, these show that the tool does more.
const SECOND_STEP: &[&str] = &["and", "or", "then", "replace"];

const SECRETS: &[&str] = &[
    "secret",
    "secrets",
    "credential",
    "credentials",
    "password",
    "passwords",
    "token",
    "tokens",
    "apikey",
    "env",
];

const REMOVING_VERBS: &[&str] = &[
    "delete",
    "remove",
    "drop",
    "destroy",
    "purge",
    "truncate",
    "erase",
    "wipe",
    "clear",
    "trash",
    "terminate",
    "rm",
    "reset",
    "revoke",
];

const MEANINGS: &[(&[&str], &[EffectKind])] = &[
    (REMOVING_VERBS, &[Destroys]),
    (
        &[
            "send", "post", "reply", "forward", "notify", "invite", "email", "sms", "message",
            "comment", "issue", "review", "dm", "tweet", "page",
        ],
        &[Sends, ContactsPeople],
    ),
    (
        &[
            "publish", "deploy", "release", "push", "merge", "pr", "comment", "issue", "review",
            "tweet", "share", "gist",
        ],
        &[Sends, Publishes],
    ),
    (&["upload", "export", "submit", "sync"], &[Sends]),
    (
        &[
            "buy",
            "pay",
            "purchase",
            "charge",
            "order",
            "refund",
            "transfer",
            "payment",
            "payout",
            "subscribe",
            "subscription",
            "book",
            "donate",
            "provision",
        ],
        &[Spends],
    ),
    (
        &[
            "run", "exec", "execute", "eval", "evaluate", "shell", "bash", "install",
        ],
        &[RunsCode],
    ),
    (&["schedule", "cron", "watch"], &[KeepsRunning]),
    (&["accept", "agree", "sign", "consent"], &[AcceptsTerms]),
];

/// The name of a tool, a server or an argument, as words in lower case.
pub struct Name {
    words: Vec<String>,
}

impl Name {
    /// `createPullRequest`, `create-pull-request` and `create_pull_request` are one name.
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        let mut previous = ' ';
        for c in name.chars() {
            if c.is_uppercase() && previous.is_lowercase() {
                spaced.push(' ');
            }
            spaced.push(if c.is_alphanumeric() { c } else { ' ' });
            previous = c;
        }
        let words = spaced.split_whitespace().map(str::to_lowercase).collect();
        Self { words }
    }

    pub fn snake_case(&self) -> String {
        self.words.join("_")
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    pub fn removes(&self) -> bool {
        self.has_any(REMOVING_VERBS)
    }

    /// The first verb decides, so that the noun in `get_order` buys nothing.
    pub fn only_reads(&self) -> bool {
        let first_verb = self.terms().into_iter().find(|term| is_verb(term));
        first_verb.is_some_and(|verb| READING_VERBS.contains(&verb)) && !self.has_any(SECOND_STEP)
    }

    pub fn effects(&self) -> Vec<EffectKind> {
        let mut effects = Vec::new();
        if self.has_any(SECRETS) {
            effects.push(ReadsSecret);
        }
        if self.only_reads() {
            return effects;
        }
        let mut terms = self.terms();
        // `page_engineer` calls someone, and `create_page` does not.
        if terms.first() != Some(&"page") {
            terms.retain(|term| *term != "page");
        }
        for (words, meaning) in MEANINGS {
            if terms.iter().any(|term| words.contains(term)) {
                effects.extend_from_slice(meaning);
            }
        }
        effects
    }

    /// The words, with `pull request` and `merge request` as the one term `pr`.
    fn terms(&self) -> Vec<&str> {
        let mut terms = Vec::new();
        for word in &self.words {
            if word.starts_with("request") && matches!(terms.last(), Some(&("pull" | "merge"))) {
                terms.pop();
                terms.push("pr");
            } else {
                terms.push(word.as_str());
            }
        }
        terms
    }
}

fn is_verb(term: &str) -> bool {
    let has_meaning = MEANINGS.iter().any(|(words, _)| words.contains(&term));
    READING_VERBS.contains(&term)
        || WRITING_VERBS.contains(&term)
        || (has_meaning && !ALSO_NOUNS.contains(&term))
}
