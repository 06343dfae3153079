//! What a call puts at stake, and the agent's side of the story. Both are for the owner to read, and move no verdict.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mask_prose;
use crate::base::{cut, excerpt, join, keywords, on_one_line};

const MAX_PROSE_CHARS: usize = 300;
/// How many of a line's items a summary names.
const NAMED_IN_SUMMARY: usize = 3;

/// What an inspection of the disk and of git found, just before the call was judged.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stakes {
    /// All of it in one line. It is empty if nothing is at stake.
    pub summary: String,
    /// The first of the files that would be lost or replaced. Those that are in no commit come first.
    pub files: Vec<FileAtStake>,
    /// The first of the commits that would be lost, or else sent.
    pub commits: Vec<Commit>,
    /// The size of all those files.
    pub bytes: u64,
    /// False if the inspection stopped early, failed or was never made.
    pub is_complete: bool,
    /// Whether `alignment undo` can take back all that the call does.
    pub undoable: bool,
    /// The same in words.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub undo: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<StakeLine>,
    /// What a write changes, as the lines of a unified diff.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<String>,
    /// Whether the hook ran on another machine, which then has the copy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_remote: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileAtStake {
    /// From the root of the working tree if it is inside, and else absolute.
    pub path: PathBuf,
    pub state: FileState,
}

keywords! {
    /// What git knows of a file, from the most precious to the least.
    pub enum FileState as "state" {
        Changed = "changed",
        Untracked = "untracked",
        Ignored = "ignored",
        Committed = "committed",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

/// One thing at stake, such as "Loses", "1 untracked file, 12 KB", and the file's name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StakeLine {
    pub topic: Topic,
    pub text: String,
    /// The first few files or commits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
}

keywords! {
    /// In the order in which the owner reads them.
    pub enum Topic as "topic" {
        Loses = "loses",
        Replaces = "replaces",
        /// What a remote would lose.
        Drops = "drops",
        Pushes = "pushes",
        Spends = "spends",
        Reads = "reads",
        /// A statement, or a tool that changes something elsewhere.
        Runs = "runs",
        /// The host, context or profile.
        On = "on",
        /// The audience of a message.
        To = "to",
        Title = "title",
        Says = "says",
        /// What the inspection could not find out.
        Unknown = "unknown",
    }
}

impl Topic {
    pub fn heading(self) -> String {
        let mut heading = self.to_string();
        if let Some(first) = heading.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        heading
    }

    pub fn is_loss(self) -> bool {
        matches!(self, Self::Loses | Self::Replaces | Self::Drops)
    }
}

impl StakeLine {
    pub fn new(topic: Topic, text: impl ToString) -> Self {
        Self {
            topic,
            text: text.to_string(),
            items: Vec::new(),
        }
    }

    /// The line without its topic, and with the first of its items.
    pub fn in_short(&self) -> String {
        let text = join(self.text.split_whitespace(), " ");
        if self.items.is_empty() {
            return text;
        }
        let named = join(self.items.iter().take(NAMED_IN_SUMMARY), ", ");
        let more = if self.items.len() > NAMED_IN_SUMMARY {
            ", …"
        } else {
            ""
        };
        format!("{text} ({named}{more})")
    }
}

impl Stakes {
    /// For a host's prompt or a notification. None if nothing is at stake.
    pub fn in_short(&self) -> Option<String> {
        if self.summary.is_empty() {
            None
        } else if self.undo.is_empty() {
            Some(format!("{}.", self.summary))
        } else {
            Some(format!("{}. Undo: {}.", self.summary, self.undo))
        }
    }

    /// Each line with its heading, which is empty where it would repeat the one above.
    pub fn headed_lines(&self) -> Vec<(String, &StakeLine)> {
        let mut headed = Vec::new();
        let mut topic_above = None;
        for line in &self.lines {
            if topic_above.replace(line.topic) == Some(line.topic) {
                headed.push((String::new(), line));
            } else {
                headed.push((line.topic.heading(), line));
            }
        }
        headed
    }
}

/// Why the agent wants a call, as far as the agent and its host tell.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AskContext {
    /// What the agent says that the call is for.
    pub reason: Option<String>,
    /// What the user last told the agent, masked and cut short.
    pub prompt: Option<String>,
    pub branch: Option<String>,
    /// The task's last few calls before this one, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_calls: Vec<String>,
    /// The check against the decisions that flagged the call. The owner's answer rates it. It is empty if the check
    /// could not be recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check_event_id: Option<String>,
}

impl AskContext {
    /// Masked and cut short. A host or a hook on another machine may send anything.
    pub fn for_the_record(self) -> Self {
        Self {
            reason: self.reason.as_deref().and_then(prose_for_the_record),
            prompt: self.prompt.as_deref().and_then(prose_for_the_record),
            branch: self.branch.map(|branch| excerpt(&branch).into_owned()),
            earlier_calls: Vec::new(),
            check_event_id: None,
        }
    }
}

/// A prompt or a reason as it is stored: masked, on one line and cut short. None if it is blank.
pub fn prose_for_the_record(text: &str) -> Option<String> {
    // More is masked than is kept, since a secret that the cut goes through would no longer look like one.
    let masked = mask_prose(&cut(text.trim(), 20 * MAX_PROSE_CHARS));
    Some(on_one_line(&masked, MAX_PROSE_CHARS)).filter(|line| !line.is_empty())
}
