//! First drafts: a starter for each role, a template from the owner's answers, and the skill text for agents.

mod skill;
mod template;

use chrono::NaiveDate;

pub use skill::{evaluation_section, rules_section, skill};
pub use template::Template;

use crate::base::{Keyword, Severity, UnknownWordError, excerpt, is_hidden, keywords};
use crate::rules::Sources;
use crate::rules::eval::Pack;
use crate::rules::policy::{
    Amount, Choice, Choices, HeaderKey, Policy, Preset, Range, Rules, Scope, ScopeKind, Section,
    Setting, Settings, Trigger, parse, read_settings, write_settings,
};

keywords! {
    pub enum Role as "role" {
        Coding = "coding-agent",
        Support = "support-agent",
        Purchasing = "purchasing-agent",
        Research = "research-agent",
        Operations = "operations-agent",
    }
}

/// An answer that cannot go into a file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{field}`: {why}")]
pub struct AnswerError {
    pub field: &'static str,
    pub why: String,
}

impl AnswerError {
    fn new(field: &'static str, why: impl ToString) -> Self {
        Self {
            field,
            why: why.to_string(),
        }
    }
}

/// What an owner changes in a starter. What is left out stays as it is.
#[derive(Debug, Clone, Default)]
pub struct Answers {
    pub owner: Option<String>,
    pub amount: Option<Amount>,
    pub scope: Vec<(ScopeKind, String)>,
    pub preset: Option<Preset>,
}

macro_rules! embedded {
    ($role:expr, $folder:literal, $extension:literal) => {
        match $role {
            Role::Coding => {
                include_str!(concat!("../../../", $folder, "/coding-agent.", $extension))
            }
            Role::Support => {
                include_str!(concat!("../../../", $folder, "/support-agent.", $extension))
            }
            Role::Purchasing => include_str!(concat!(
                "../../../",
                $folder,
                "/purchasing-agent.",
                $extension
            )),
            Role::Research => include_str!(concat!(
                "../../../",
                $folder,
                "/research-agent.",
                $extension
            )),
            Role::Operations => include_str!(concat!(
                "../../../",
                $folder,
                "/operations-agent.",
                $extension
            )),
        }
    };
}

impl Role {
    /// Reads `coding` as well as `coding-agent`.
    pub fn named(text: &str) -> Result<Self, UnknownWordError> {
        format!("{text}-agent").parse().or_else(|_| text.parse())
    }

    pub fn use_when(self) -> &'static str {
        match self {
            Self::Coding => "Builds and tests in one repository, and proposes branches",
            Self::Support => "Answers customers from an inbox and the help pages",
            Self::Purchasing => "Gets quotes and orders from known vendors, on a budget",
            Self::Research => "Reads sources and writes a report that cites them",
            Self::Operations => "Runs runbooks, restarts services and pages people",
        }
    }

    pub fn pack_text(self) -> &'static str {
        embedded!(self, "evals", "json")
    }

    /// A test reads every built-in pack, so none is ever the empty default.
    pub fn pack(self) -> Pack {
        Pack::read(self.pack_text()).unwrap_or_default()
    }

    pub fn settings(self) -> Choices {
        read_settings(embedded!(self, "starters", "toml")).0
    }

    pub fn draft(self, answers: &Answers, reviewed: NaiveDate) -> Result<Sources, AnswerError> {
        let mut rules = Policy::parse(embedded!(self, "starters", "md"), Settings::default()).rules;
        rules.header.reviewed = Some((Default::default(), reviewed));
        if let Some(owner) = &answers.owner {
            rules.header.owner = Some((
                Default::default(),
                one_line(HeaderKey::Owner.name(), owner)?,
            ));
        }
        for (kind, text) in &answers.scope {
            let scope = read_scope(*kind, text)?;
            rules
                .scope
                .iter_mut()
                .filter(|line| line.kind == *kind)
                .for_each(|line| line.scope = scope.clone());
        }
        let mut choices = answers.preset.map(Preset::choices).unwrap_or_default();
        if let Some(amount) = answers.amount {
            let old = Settings::default()
                .with_choices(&self.settings())
                .approval_over;
            for rule in rules
                .escalations
                .iter_mut()
                .filter(|rule| rule.trigger.amount() == Some(old))
            {
                rule.trigger = rule
                    .trigger
                    .category()
                    .map_or(rule.trigger, |c| Trigger::Category(c, Some(amount)));
            }
            choices.insert(Setting::ApprovalOver, stored_amount(amount)?);
        }
        let settings = write_settings(embedded!(self, "starters", "toml"), &choices);
        Ok(Sources {
            settings: settings.map_err(|error| AnswerError::new("preset", error))?,
            ..Sources::of_rules(rules.canonical())
        })
    }
}

pub fn stored_amount(amount: Amount) -> Result<Choice, AnswerError> {
    Setting::ApprovalOver
        .choose(&amount.to_string(), Range::Stored)
        .map_err(|error| AnswerError::new("amount", error))
}

/// An answer is one line of text. A line break or a comment in it could add or hide a rule.
fn one_line(field: &'static str, text: &str) -> Result<String, AnswerError> {
    match text.trim() {
        "" => Err(AnswerError::new(field, "it is empty: write a few words")),
        text if text.contains(|c| c != '\t' && is_hidden(c)) || text.contains("<!--") => {
            Err(AnswerError::new(
                field,
                format!("`{}` is not one line of plain text", excerpt(text)),
            ))
        }
        text => Ok(text.into()),
    }
}

/// Reads one line of a section as the parser would, and refuses it on any error.
fn parse_line(field: &'static str, section: Section, line: &str) -> Result<Rules, AnswerError> {
    let parsed = parse(
        &format!("## {section}\n{}", one_line(field, line)?),
        &Settings::default(),
    );
    match parsed
        .findings
        .iter()
        .find(|finding| finding.line > 1 && finding.severity == Severity::Error)
    {
        Some(finding) => Err(AnswerError::new(field, &finding.message)),
        None => Ok(parsed.rules),
    }
}

fn read_scope(kind: ScopeKind, text: &str) -> Result<Scope, AnswerError> {
    let text = if text.trim().is_empty() { "any" } else { text };
    Ok(parse_line(kind.name(), Section::Scope, &format!("- {kind}: {text}"))?.scope_of(kind))
}
