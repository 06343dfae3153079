//! `alignment rules`: lists house rules, and adds some to the file on disk. Nothing here accepts them.

use clap::{Args, Subcommand};
use serde_json::json;

use super::shared::{
    DIM, Exit, Failure, GOOD, PLAIN, Page, RulesInput, STRONG, Ui, WARN, owner, rules_file,
};
use crate::base::{count, join, on_one_line, short_path};
use crate::hosts::{Host, import_permissions};
use crate::platform::project::{RulesFile, Tree, write_text};
use crate::rules::Part;
use crate::rules::house::{
    Condition, HouseRule, HouseRules, RuleAccess, Suggestion, appended, suggestions, with_usual,
};
use crate::rules::policy::{Categories, Permission};

/// List, add, suggest or import house rules, which are about particular calls
#[derive(Args)]
#[command(
    after_help = "These write .alignment/rules.toml. A rule that tightens applies at once, and one that loosens once you run
`alignment accept`.

Examples:
  alignment rules add --usual
  alignment rules add --command 'git push' --branch main --verdict never --why 'main changes by pull request'
  alignment rules suggest
  alignment rules import claude"
)]
pub struct Rules {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Show the house rules on disk, and whether each is accepted
    List,
    /// Add a rule, or the usual set
    Add(Box<Add>),
    /// Show the rules that would have saved you the most asks
    Suggest {
        /// Also add them all to the file
        #[arg(long)]
        add: bool,
    },
    /// Draft rules from a host's own permission lists
    Import {
        /// claude, codex or gemini
        host: Host,
        /// Show the draft, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
}

/// Each condition can be given several times, and then means any of its values.
#[derive(Args)]
struct Add {
    /// Pushing a side branch, opening a pull request, and deleting what can be undone
    #[arg(long, conflicts_with_all = ["verdict", "covers", "why"])]
    usual: bool,
    /// may, 'with approval' or never
    #[arg(long, required_unless_present = "usual")]
    verdict: Option<Permission>,
    /// The categories that a `may` allows
    #[arg(long, value_name = "A,B")]
    covers: Option<Categories>,
    /// A program and its first subcommands
    #[arg(long, requires = "verdict")]
    command: Vec<String>,
    /// Such as --option=--force
    #[arg(long, requires = "verdict", allow_hyphen_values = true)]
    option: Vec<String>,
    /// A variable that is set on the command
    #[arg(long, requires = "verdict", value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// A name or pattern, @side or @default
    #[arg(long, requires = "verdict")]
    branch: Vec<String>,
    /// What is written or removed
    #[arg(long, requires = "verdict", value_name = "GLOB")]
    path: Vec<String>,
    /// `read` makes --path about reading
    #[arg(long, requires = "path")]
    access: Option<RuleAccess>,
    /// An MCP tool
    #[arg(long, requires = "verdict", value_name = "SERVER/TOOL")]
    mcp: Vec<String>,
    /// A host, with its subdomains
    #[arg(long, requires = "verdict")]
    domain: Vec<String>,
    /// Such as claude or codex
    #[arg(long, requires = "verdict")]
    agent: Vec<String>,
    /// Whether a copy covers all that is lost
    #[arg(long, requires = "verdict", num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    undoable: Option<bool>,
    /// What the agent is told
    #[arg(long)]
    why: Option<String>,
}

impl Rules {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let house = HouseFile::read()?;
        match self.verb {
            Verb::List => list(ui, &house),
            Verb::Add(add) => add.run(ui, &house),
            Verb::Suggest { add } => suggest(ui, &house, add),
            Verb::Import { host, dry_run } => import(ui, &house, host, dry_run),
        }?;
        Ok(Exit::Fine)
    }
}

/// The nearest house rules, which can be read in full.
struct HouseFile {
    file: RulesFile,
    input: RulesInput,
}

impl HouseFile {
    fn read() -> Result<Self, Failure> {
        let file = rules_file(None)?;
        let input = RulesInput::read(Some(&file.path))?;
        input.require_house_rules()?;
        Ok(Self { file, input })
    }

    fn with(&self, more: &str) -> String {
        appended(&self.input.sources.house, more)
    }

    /// Returns the rules that the text adds.
    fn write(&self, text: &str) -> Result<Vec<HouseRule>, Failure> {
        let mut read = HouseRules::read(text);
        if let Some(fault) = read.faults.first() {
            return Err(Failure::bad_argument(format!(
                "nothing was added: {}",
                fault.message
            )));
        }
        read.rules
            .retain(|rule| !self.input.parsed.house.include(rule));
        if !read.rules.is_empty() {
            write_text(&self.file.path_of(Part::House), text)?;
        }
        Ok(read.rules)
    }
}

fn list(ui: &Ui, house: &HouseFile) -> Result<(), Failure> {
    let snapshot = owner()?.latest_snapshot(&house.file.key)?;
    let accepted = HouseRules::read(
        &snapshot
            .map(|snapshot| snapshot.sources.house)
            .unwrap_or_default(),
    );
    let on_disk = &house.input.parsed.house;
    let mut rules = Vec::new();
    for rule in &on_disk.rules {
        rules.push(json!({
            "line": rule.place.line,
            "rule": rule.to_string(),
            "verdict": rule.verdict,
            "why": rule.why,
            "accepted": accepted.include(rule),
            "toml": rule.to_toml(),
        }));
    }
    let result = json!({ "rules": rules, "fingerprint": on_disk.fingerprint() });
    ui.report(&result, |page| {
        for rule in &on_disk.rules {
            let mark = if accepted.include(rule) { "" } else { "  not accepted yet" };
            page.put(DIM, format!("{:>4}  ", rule.place.line)).put(PLAIN, rule).line(WARN, mark);
        }
        if on_disk.rules.is_empty() {
            page.line(DIM, "There are no house rules. `alignment rules add --usual` adds those that most teams want.");
        }
    })
}

impl Add {
    fn run(self, ui: &Ui, house: &HouseFile) -> Result<(), Failure> {
        let text = match self.into_rule() {
            Some(rule) => house.with(&rule.to_toml()),
            None => with_usual(&house.input.sources.house),
        };
        let added = house.write(&text)?;
        let result = json!({ "added": added.len(), "toml": join(added.iter().map(HouseRule::to_toml), "\n") });
        let findings = HouseRules::read(&text).findings(&text, house.input.parsed.policy());
        let first_line = added.first().map_or(usize::MAX, |rule| rule.place.line);
        for finding in findings.iter().filter(|finding| finding.line >= first_line) {
            ui.progress(format!("warning: {}", finding.message));
        }
        ui.report(&result, |page| show_added(page, &added))
    }

    /// None stands for the usual set.
    fn into_rule(self) -> Option<HouseRule> {
        let rule = HouseRule {
            access: self.access.unwrap_or(RuleAccess::Write),
            undoable: self.undoable,
            covers: self.covers.unwrap_or_default(),
            why: self.why,
            ..HouseRule::new(self.verdict?)
        };
        Some(
            rule.with(Condition::Command, self.command)
                .with(Condition::Option, self.option)
                .with(Condition::Env, self.env)
                .with(Condition::Branch, self.branch)
                .with(Condition::Path, self.path)
                .with(Condition::Mcp, self.mcp)
                .with(Condition::Domain, self.domain)
                .with(Condition::Agent, self.agent),
        )
    }
}

fn show_added(page: &mut Page, added: &[HouseRule]) {
    if added.is_empty() {
        return page.line(
            PLAIN,
            "Nothing was added: the house rules already say all of that.",
        );
    }
    for rule in added {
        page.put(GOOD, "+ ").line(PLAIN, rule);
    }
    let rules = count(added.len(), "rule");
    page.line(
        DIM,
        format!(
            "Added {rules} to {}. Review and accept with `alignment accept`.",
            Part::House.path()
        ),
    );
}

fn suggest(ui: &Ui, house: &HouseFile, is_to_add: bool) -> Result<(), Failure> {
    let owner = owner()?;
    let project = owner.project_around(house.file.folder())?;
    let found = suggestions(&owner.history(&project.root)?, &house.input.parsed);
    let mut added = Vec::new();
    if is_to_add {
        added = house
            .write(&house.with(&join(found.iter().map(|suggestion| &suggestion.toml), "\n")))?;
    }
    ui.report(&json!({ "suggestions": found, "added": added.len() }), |page| {
        if found.is_empty() {
            page.line(PLAIN, "Nothing to suggest yet: no kind of call was asked three times and always got the same answer.");
        } else if is_to_add {
            show_added(page, &added);
        } else {
            show_suggestions(page, &found);
            page.line(DIM, "`alignment rules suggest --add` adds them all.");
        }
    })
}

pub(super) fn show_suggestions(page: &mut Page, suggestions: &[Suggestion]) {
    for suggestion in suggestions {
        let example = on_one_line(&suggestion.example, 70);
        page.line(
            STRONG,
            format!(
                "# Saves {}, such as: {example}",
                count(suggestion.saves, "ask")
            ),
        );
        page.lines(PLAIN, suggestion.toml.lines());
        page.gap();
    }
}

fn import(ui: &Ui, house: &HouseFile, host: Host, is_dry_run: bool) -> Result<(), Failure> {
    let import = import_permissions(
        host,
        &Tree::around(house.file.folder()),
        &house.input.parsed,
    )?;
    let toml = join(import.rules.iter().map(HouseRule::to_toml), "\n");
    if !is_dry_run && !import.rules.is_empty() {
        house.write(&house.with(&format!(
            "# From the permission lists of {}.\n{toml}",
            host.title()
        )))?;
    }
    let added = if is_dry_run { 0 } else { import.rules.len() };
    ui.report(
        &json!({ "added": added, "toml": toml, "left_out": import.left_out }),
        |page| {
            for left in &import.left_out {
                page.put(WARN, "left out  ")
                    .put(PLAIN, on_one_line(&left.line, 100))
                    .line(DIM, format!(" ({}): {}", short_path(&left.file), left.why));
            }
            if import.rules.is_empty() {
                page.line(
                    PLAIN,
                    format!("The permission lists of {} give no new rule.", host.title()),
                );
            } else if is_dry_run {
                page.lines(PLAIN, toml.lines());
            } else {
                show_added(page, &import.rules);
            }
        },
    )
}
