//! Why a command could not run, and which code each kind of error gets.
//!
//! There is deliberately no conversion from every error type: a new error does not compile until it has a code.

use std::io;

use crate::base::UnknownWordError;
use crate::console::ConsoleError;
use crate::demo::DemoError;
use crate::platform::copies::CopyError;
use crate::platform::project::{Fault, FileError};
use crate::services::decisions::DecisionError;
use crate::services::gate::GateError;
use crate::services::owner::OwnerError;
use crate::services::tools::{ErrorCode, ToolError};
use crate::services::undo::UndoError;

/// Why a command could not run, with what to do about it.
#[derive(Debug)]
pub struct Failure(pub ToolError);

impl Failure {
    fn with_code(code: ErrorCode, message: impl ToString) -> Self {
        Self(ToolError::new(code, message))
    }

    /// The command line itself is wrong or incomplete.
    pub fn bad_argument(message: impl ToString) -> Self {
        Self::with_code(ErrorCode::BadArgument, message)
    }

    /// A file was found, but its content is wrong.
    pub fn bad_file(message: impl ToString) -> Self {
        Self::with_code(ErrorCode::BadFile, message)
    }

    /// What the command names or needs does not exist.
    pub fn not_found(message: impl ToString) -> Self {
        Self::with_code(ErrorCode::NotFound, message)
    }

    /// The command does not fit what is already there.
    pub fn conflict(message: impl ToString) -> Self {
        Self::with_code(ErrorCode::Conflict, message)
    }

    /// The store, a server or the system failed, so the same command may work later.
    pub fn unavailable(message: impl ToString) -> Self {
        Self::with_code(ErrorCode::Unavailable, message)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        let code = match error.fault {
            Fault::Missing => ErrorCode::NotFound,
            Fault::NotUtf8 | Fault::Content(_) => ErrorCode::BadFile,
            Fault::TooLarge(_) => ErrorCode::TooLarge,
            Fault::Read(_) | Fault::Write(_) => ErrorCode::Unavailable,
        };
        Self::with_code(code, error)
    }
}

impl From<OwnerError> for Failure {
    fn from(error: OwnerError) -> Self {
        match error {
            OwnerError::File(error) => error.into(),
            OwnerError::NotFound(_) => Self::not_found(error),
            OwnerError::Invalid(_) => Self::bad_argument(error),
            OwnerError::Conflict(_) | OwnerError::Refused(_) | OwnerError::ChangedOnDisk => {
                Self::conflict(error)
            }
            OwnerError::Store(_) | OwnerError::Output(_) => Self::unavailable(error),
        }
    }
}

impl From<GateError> for Failure {
    fn from(error: GateError) -> Self {
        match error {
            // A tool reports the owner's broken file as `unavailable`. Whoever is at this terminal can mend it.
            GateError::Config(error) => error.into(),
            GateError::Remote(error) => {
                let code = error.code().and_then(|code| code.parse().ok());
                Self::with_code(code.unwrap_or(ErrorCode::Unavailable), error)
            }
            other => Self(other.into()),
        }
    }
}

impl From<DecisionError> for Failure {
    fn from(error: DecisionError) -> Self {
        match error {
            DecisionError::File(error) => error.into(),
            other => Self(other.into()),
        }
    }
}

impl From<UndoError> for Failure {
    fn from(error: UndoError) -> Self {
        match error {
            UndoError::NoCopy(_) => Self::not_found(error),
            UndoError::Changed | UndoError::NotAFolder(_) => Self::conflict(error),
            UndoError::Copies(_) | UndoError::Write(..) | UndoError::Git(_) => {
                Self::unavailable(error)
            }
        }
    }
}

impl From<CopyError> for Failure {
    fn from(error: CopyError) -> Self {
        Self::unavailable(error)
    }
}

impl From<ConsoleError> for Failure {
    fn from(error: ConsoleError) -> Self {
        match error {
            ConsoleError::Owner(error) => error.into(),
            other => Self::unavailable(other),
        }
    }
}

/// The demo makes all of its own input, so no failure of it is the user's.
impl From<DemoError> for Failure {
    fn from(error: DemoError) -> Self {
        Self::unavailable(error)
    }
}

impl From<UnknownWordError> for Failure {
    fn from(error: UnknownWordError) -> Self {
        Self::bad_argument(error)
    }
}

/// A file that the user names fails with a [`FileError`] instead, so this is a fault of the system.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::unavailable(error)
    }
}
