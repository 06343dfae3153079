//! The end of a session's transcript, for what was said just before a call.

use std::path::Path;

use serde_json::Value;

use super::Host;
use crate::base::join;
use crate::platform::project::read_tail;
use crate::records::AskContext;

/// A transcript can be hundreds of megabytes, and the hook is waiting.
const MAX_TAIL_BYTES: u64 = 2 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Words {
    User(String),
    Agent(String),
}

/// The user's last prompt, and what the agent last said after it. What cannot be read is left out.
pub fn last_words(host: Host, transcript: &Path) -> AskContext {
    let mut context = AskContext::default();
    let tail = read_tail(transcript, MAX_TAIL_BYTES).unwrap_or_default();
    for line in tail.lines().rev() {
        let Ok(line) = serde_json::from_str(line) else {
            continue;
        };
        match (host.profile().read_words)(&line) {
            Some(Words::User(prompt)) => {
                context.prompt = Some(prompt);
                break;
            }
            Some(Words::Agent(words)) if context.reason.is_none() => context.reason = Some(words),
            _ => {}
        }
    }
    context
}

/// A message's content, which is a string or a list of parts with `text`. None if it has no text.
pub fn text_of(content: &Value) -> Option<String> {
    let text = match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => join(
            parts.iter().filter_map(|part| part.get("text")?.as_str()),
            "\n",
        ),
        _ => return None,
    };
    Some(text).filter(|text| !text.trim().is_empty())
}
