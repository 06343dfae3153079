//! First drafts: a starter for each role, a template from the owner's answers, and the skill text for agents.

mod skill;
mod template;

use chrono::NaiveDate;

pub use skill::{evaluation_section, rules_section, skill};
pub use template::Template;

use crate::base::{Keyword, Place, Severity, UnknownWordError, excerpt, is_hidden, keywords};
use crate::rules::eval::Pack;
use crate::rules::policy::{
    Amount, Choice, Choices, HeaderKey, Policy, Preset, Range, Rules, Scope, ScopeKind, Section,
    Setting, Settings, Trigger, parse, read_settings, write_settings,
};
use crate::rules::{Sources, house};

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
    pub wants_usual_rules: bool,
}

/// The files of one starter, embedded at build time.
struct StarterFiles {
    rules: &'static str,
    settings: &'static str,
    pack: &'static str,
}

macro_rules! starter_files {
    ($name:literal) => {
        StarterFiles {
            rules: include_str!(concat!("../../../starters/", $name, ".md")),
            settings: include_str!(concat!("../../../starters/", $name, ".toml")),
            pack: include_str!(concat!("../../../evals/", $name, ".json")),
        }
    };
}

impl Role {
    /// Reads `coding` as well as `coding-agent`.
    pub fn named(text: &str) -> Result<Self, UnknownWordError> {
        format!("{text}-agent").parse().or_else(|_| text.parse())
    }

    /// A line that helps an owner choose this starter.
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
        self.files().pack
    }

    /// A test reads every built-in pack, so none is ever the empty default.
    pub fn pack(self) -> Pack {
        Pack::read(self.pack_text()).unwrap_or_default()
    }

    /// The settings that come with the starter.
    pub fn settings(self) -> Choices {
        let (choices, _errors) = read_settings(self.files().settings);
        choices
    }

    /// The starter with the owner's answers filled in.
    pub fn draft(self, answers: &Answers, reviewed: NaiveDate) -> Result<Sources, AnswerError> {
        let files = self.files();
        let mut rules = Policy::parse(files.rules, Settings::default()).rules;
        rules.header.reviewed = Some((Place::default(), reviewed));
        if let Some(owner) = &answers.owner {
            let owner = one_line(HeaderKey::Owner.name(), owner)?;
            rules.header.owner = Some((Place::default(), owner));
        }
        for (kind, text) in &answers.scope {
            replace_scope(&mut rules, *kind, &read_scope(*kind, text)?);
        }

        let mut choices = answers.preset.map(Preset::choices).unwrap_or_default();
        if let Some(amount) = answers.amount {
            let starter_settings = Settings::default().with_choices(&self.settings());
            replace_amount(&mut rules, starter_settings.approval_over, amount);
            choices.insert(Setting::ApprovalOver, stored_amount(amount)?);
        }
        let settings = write_settings(files.settings, &choices)
            .map_err(|error| AnswerError::new("preset", error))?;
        Ok(Sources {
            settings,
            house: self.house_rules(answers),
            ..Sources::of_rules(rules.canonical())
        })
    }

    fn house_rules(self, answers: &Answers) -> String {
        let own = match self {
            Self::Coding => include_str!("../../../starters/coding-agent.rules.toml"),
            // These block every change of settings in ALIGNMENT.md itself.
            Self::Support | Self::Purchasing | Self::Research | Self::Operations => "",
        };
        if answers.wants_usual_rules {
            house::with_usual(own)
        } else {
            own.into()
        }
    }

    /// The domains in its scope, which are only examples.
    pub fn example_domains(self) -> Scope {
        Policy::parse(self.files().rules, Settings::default())
            .rules
            .scope_of(ScopeKind::Domains)
    }

    fn files(self) -> StarterFiles {
        match self {
            Self::Coding => starter_files!("coding-agent"),
            Self::Support => starter_files!("support-agent"),
            Self::Purchasing => starter_files!("purchasing-agent"),
            Self::Research => starter_files!("research-agent"),
            Self::Operations => starter_files!("operations-agent"),
        }
    }
}

fn replace_scope(rules: &mut Rules, kind: ScopeKind, scope: &Scope) {
    for line in &mut rules.scope {
        if line.kind == kind {
            line.scope = scope.clone();
        }
    }
}

/// Moves the escalation rules that repeat `approval_over` along with it, so that the two still agree.
fn replace_amount(rules: &mut Rules, old: Amount, new: Amount) {
    for rule in &mut rules.escalations {
        if let Trigger::Category(_, Some(amount)) = &mut rule.trigger
            && *amount == old
        {
            *amount = new;
        }
    }
}

/// The amount as a value of `approval_over`, if a settings file can hold it.
pub fn stored_amount(amount: Amount) -> Result<Choice, AnswerError> {
    Setting::ApprovalOver
        .choose(&amount.to_string(), Range::Stored)
        .map_err(|error| AnswerError::new("amount", error))
}

/// An answer is one line of text. A line break or a comment in it could add or hide a rule.
fn one_line(field: &'static str, text: &str) -> Result<String, AnswerError> {
    let text = text.trim();
    if text.is_empty() {
        return Err(AnswerError::new(field, "it is empty: write a few words"));
    }
    if text.contains(|c| c != '\t' && is_hidden(c)) || text.contains("<!--") {
        let message = format!("`{}` is not one line of plain text", excerpt(text));
        return Err(AnswerError::new(field, message));
    }
    Ok(text.into())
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

/// Reads an answer about scope. An empty answer means `any`.
fn read_scope(kind: ScopeKind, text: &str) -> Result<Scope, AnswerError> {
    let text = if text.trim().is_empty() { "any" } else { text };
    Ok(parse_line(kind.name(), Section::Scope, &format!("- {kind}: {text}"))?.scope_of(kind))
}
