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

// The layers, lowest first. Each imports only from those listed before it, and a test holds them to that.

mod base;

mod rules;

mod tagger;

mod records;

mod platform;

mod services;

mod hosts;

// The faces translate and show. They call services, and never the store.
mod demo;

mod console;

mod server;

mod cli;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
#[cfg(test)]
mod properties;

pub use base::UnknownWordError;
pub use base::{Finding, Severity};
#[doc(hidden)]
pub use cli::{run, run_hook};
pub use rules::lint::lint;
pub use rules::policy::{
    Amount, AmountError, Category, Judgement, Policy, Reason, SettingError, Settings, Step, Verdict,
};
