//! Why a tool or a command gave no result: a code for programs, and a message for people.
//!
//! Programs match on the codes, so an existing one is never renamed.

use serde_json::{Value, json};

use crate::base::keywords;
use crate::rules::policy::ScopeError;
use crate::rules::policy::wire::JsonError;
use crate::rules::starter::AnswerError;
use crate::services::decisions::DecisionError;
use crate::services::gate::GateError;

keywords! {
    pub enum ErrorCode as "code" {
        BadArgument = "bad_argument",
        /// A file was found, but its content is wrong.
        BadFile = "bad_file",
        Unauthorized = "unauthorized",
        Forbidden = "forbidden",
        NotFound = "not_found",
        MethodNotAllowed = "method_not_allowed",
        /// The request does not fit what is there, such as a second answer or a name that is in use.
        Conflict = "conflict",
        FeedbackConflict = "feedback_conflict",
        TooLarge = "too_large",
        TooManyAsks = "too_many_asks",
        /// The check could not be made. It is never a yes.
        Unavailable = "unavailable",
    }
}

/// A failure as every face reports it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub code: ErrorCode,
    pub message: String,
}

impl ToolError {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self {
            code,
            message: message.to_string(),
        }
    }

    /// A failure with the code `bad_argument`.
    pub fn bad(message: impl ToString) -> Self {
        Self::new(ErrorCode::BadArgument, message)
    }

    /// The body that stands in place of a result.
    pub fn to_json(&self) -> Value {
        json!({
            "error": { "code": self.code, "message": self.message },
            "disclaimer": super::DISCLAIMER,
            "terms": super::TERMS,
        })
    }
}

impl From<JsonError> for ToolError {
    fn from(error: JsonError) -> Self {
        Self::bad(error)
    }
}

impl From<AnswerError> for ToolError {
    fn from(error: AnswerError) -> Self {
        Self::bad(error)
    }
}

impl From<ScopeError> for ToolError {
    fn from(error: ScopeError) -> Self {
        Self::bad(format!("`domain`: {error}"))
    }
}

impl From<GateError> for ToolError {
    fn from(error: GateError) -> Self {
        let code = match error {
            GateError::TooManyAsks => ErrorCode::TooManyAsks,
            GateError::UnknownAsk(_) | GateError::LostAsk(_) => ErrorCode::NotFound,
            GateError::Store(_)
            | GateError::Config(_)
            | GateError::NoCopy(_)
            | GateError::Decisions(_)
            | GateError::Remote(_) => ErrorCode::Unavailable,
        };
        Self::new(code, error)
    }
}

impl From<DecisionError> for ToolError {
    fn from(error: DecisionError) -> Self {
        let code = match error {
            DecisionError::Empty | DecisionError::Invalid(_) => ErrorCode::BadArgument,
            DecisionError::UnknownCheck(_) => ErrorCode::NotFound,
            DecisionError::FeedbackConflict(_) => ErrorCode::FeedbackConflict,
            DecisionError::Store(_) | DecisionError::File(_) => ErrorCode::Unavailable,
        };
        Self::new(code, error)
    }
}
