//! Reads an ALIGNMENT.md and judges an agent's steps by it.
//!
//! This is the core of the `alignment` program, which adds the console, the gate and the servers. The library judges a
//! text as written: it reads no file, keeps no record and asks no one.
//!
//! ```
//! use alignment::{Category, Policy, Settings, Step, Verdict};
//!
//! let rules = "## Permissions\n- spend: may\n- delete: never\n## Escalation\n- spend over 20: stop and ask\n";
//! let policy = Policy::parse(rules, Settings::default());
//!
//! let judgement = policy.judge(&Step::new([Category::Spend]).with_amount("20.01".parse()?));
//! assert_eq!(judgement.verdict(), Verdict::NeedsApproval);
//! assert!(judgement.reasons().iter().any(|reason| reason.line() == Some(5)));
//! # Ok::<(), alignment::AmountError>(())
//! ```

// Each module imports only from those above it.

// The core: no files, clock, environment, async or terminal.
mod words;

mod finding;

mod policy;

mod lint;
mod record;
mod tagger;

mod in_force;

mod aap;
mod assist;

mod compare;

mod eval;
mod score;

mod starter;

// Services: they own the side effects.
mod http;
mod system;

mod store;

mod project;

mod decisions;
mod gate;

mod owner;

mod tools;

// Faces: they translate and show, and decide nothing.
mod hosts;

mod demo;

mod console;
mod server;

mod cli;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
#[cfg(test)]
mod properties;

#[doc(hidden)]
pub use cli::run;
pub use finding::{Finding, Severity};
pub use lint::lint;
pub use policy::{Amount, AmountError, Category, Judgement, Policy, Reason, SettingError, Settings, Step, Verdict};
pub use words::UnknownWordError;
