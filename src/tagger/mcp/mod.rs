//! An MCP call, or a host's tool that we do not know.
//!
//! What the tool does comes from the table of its server (`servers`), or else from the words of its name (`names`).
//! Its arguments are then read for SQL, shell text, code, paths and hosts (`arguments`), and for an amount (`price`).
//! The server is never asked, so a tool that does other than its name says is not seen through.

mod arguments;
mod entry;
mod layout;
mod names;
mod price;
mod servers;
#[cfg(test)]
mod tests;

use serde_json::Value;

use super::effect::EffectKind;
use super::recorder::{Doubt, Recorder};
use crate::base::Span;
use entry::{Conduct, Place, Server, Tool};
use layout::Layout;
use names::Name;

/// What is known of a tool before its arguments are read.
struct Profile {
    name: Name,
    server: Option<&'static Server>,
    /// Its row in the server's table.
    listed: Option<&'static Tool>,
    conduct: Conduct,
    effects: Vec<EffectKind>,
}

impl Profile {
    fn of(server_name: &str, tool: &str) -> Self {
        let name = Name::new(tool);
        let candidates = servers::named_by(server_name);
        for server in &candidates {
            if let Some(listed) = server.find(&name) {
                return Self {
                    name,
                    server: Some(server),
                    listed: Some(listed),
                    conduct: listed.conduct,
                    effects: listed.effects.to_vec(),
                };
            }
        }
        Self::from_name(name, candidates.first().copied())
    }

    fn from_name(name: Name, server: Option<&'static Server>) -> Self {
        let mut effects = name.effects();
        let conduct = if name.only_reads() {
            Conduct::Reads
        } else if effects.is_empty() {
            Conduct::Untagged
        } else {
            Conduct::Acts
        };
        if conduct == Conduct::Acts
            && server.is_some_and(|server| server.place != Place::ThisMachine)
        {
            effects.push(EffectKind::Sends);
        }
        Self {
            name,
            server,
            listed: None,
            conduct,
            effects,
        }
    }
}

/// The arguments as the owner sees them, on the lines under the tool's name.
pub fn spelled_out(arguments: &Value) -> String {
    Layout::new(arguments, 0).text
}

pub fn tag(recorder: &mut Recorder<'_>, server: &str, tool: &str, arguments: &Value) {
    if server == "alignment" {
        return;
    }
    recorder.uses(server);
    let label = format!("{server}/{tool}");
    let span = Span::new(0, label.len());
    let profile = Profile::of(server, tool);
    for effect in &profile.effects {
        recorder.record(span, effect.clone());
    }
    let layout = Layout::new(arguments, label.len() + 1);
    arguments::read(recorder, span, &profile, &layout);

    let named_by = price::apply_rules_and_price(recorder, &label, &profile, &layout.fields);
    if profile.conduct == Conduct::Untagged {
        match named_by {
            price::NamedBy::EveryVersion => {}
            price::NamedBy::SomeVersions => leave_untagged(
                recorder,
                span,
                "not every version of the tag rules names this tool",
            ),
            price::NamedBy::Nothing => {
                leave_untagged(recorder, span, "the tool's name does not say what it does")
            }
        }
    }
}

/// Nothing vouches for such a tool, so it is never routine. Its shell text is still read, or a command that the rules
/// forbid would merely be asked about.
pub fn tag_unknown(recorder: &mut Recorder<'_>, tool: &str, arguments: &Value) {
    let span = Span::new(0, tool.len());
    let profile = Profile {
        name: Name::new(tool),
        server: None,
        listed: None,
        conduct: Conduct::Untagged,
        effects: Vec::new(),
    };
    let layout = Layout::new(arguments, tool.len() + 1);
    arguments::read_shell_text(recorder, span, &profile, &layout);
    leave_untagged(recorder, span, "the tool is not known");
}

fn leave_untagged(recorder: &mut Recorder<'_>, span: Span, why: &'static str) {
    recorder.is_understood = false;
    recorder.doubt = Some(Doubt { span, why });
}
