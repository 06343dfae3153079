//! A call from a host's transcript, tagged and masked.

use super::Time;
use crate::rules::policy::Action;

#[derive(Debug, Clone)]
pub struct PastCall {
    /// The host's own id for it, with the host's name.
    pub id: String,
    pub agent: String,
    pub task: String,
    pub at: Time,
    pub action: Action,
    /// Whether the host, or its user, refused it.
    pub was_refused: bool,
}
