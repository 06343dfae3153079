//! The hosts' own tools that act, but not through a shell, a file or a URL: they schedule, send or wait.

use super::effect::EffectKind;
use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::Text;
use crate::base::Span;

/// One thing that such a tool does.
#[derive(Debug, Clone, PartialEq)]
pub enum HostAction {
    /// Starts work at a later time.
    Schedules,
    Sends,
    Publishes,
    Destroys,
    RunsCode,
    ReadsFile(String),
    Waits {
        seconds: f64,
    },
}

/// `span` is that of the tool's name.
pub fn tag(recorder: &mut Recorder<'_>, span: Span, actions: &[HostAction]) {
    let here = Location::at(recorder.surroundings.directory);
    for action in actions {
        match action {
            HostAction::Schedules => recorder.record(span, EffectKind::KeepsRunning),
            HostAction::Sends => recorder.record(span, EffectKind::Sends),
            HostAction::Publishes => recorder.record(span, EffectKind::Publishes),
            HostAction::Destroys => recorder.record(span, EffectKind::Destroys),
            HostAction::RunsCode => recorder.record(span, EffectKind::RunsCode),
            HostAction::ReadsFile(path) => {
                recorder.touch(&Text::at(span, path), Access::Read, &here)
            }
            HostAction::Waits { seconds } => recorder.wait(span, *seconds),
        }
    }
}
