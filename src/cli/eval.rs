//! `alignment eval`: runs eval packs, which are example actions with expected verdicts, against a rules file.

use std::path::PathBuf;

use serde::Serialize;

use super::shared::{
    BAD, DIM, Exit, Failure, GOOD, PLAIN, Page, RulesInput, Ui, WARN, nearest_file,
};
use crate::base::{count, join};
use crate::platform::project::{FileError, read_input, today};
use crate::rules::eval::{Pack, PackResult, Strength};
use crate::rules::in_force::ParsedLayer;
use crate::rules::starter::{Answers, Role};
use crate::tagger::tag_example;

/// Test a rules file with eval packs, and exit 1 if a step is looser than expected
#[derive(clap::Args)]
#[command(
    after_help = "With neither --role nor --pack, it runs the packs in .alignment/evals/.

Examples:\n  alignment eval\n  alignment eval --strength\n  alignment eval draft.md --role support"
)]
pub struct Eval {
    /// `-` for standard input [default: the nearest ALIGNMENT.md, else the role's starter]
    file: Option<PathBuf>,
    /// A built-in pack: coding, support, purchasing, research or operations
    #[arg(long, value_parser = Role::named)]
    role: Option<Role>,
    /// A pack's JSON file
    #[arg(long, value_name = "PATH")]
    pack: Vec<PathBuf>,
    /// Loosen each rule in turn, and list the ones that no case notices
    #[arg(long)]
    strength: bool,
}

/// The result of the command.
#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    result: PackResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    strength: Option<Strength>,
}

impl Eval {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let input = self.rules_to_test(ui)?;
        input.require_house_rules()?;
        input.warn_of_errors(ui);
        let packs = self.packs(&input)?;

        let parsed = &input.parsed;
        let results = packs.iter().map(|pack| pack.run(parsed, tag_example));
        // With no case to run, "nothing is looser" would be a pass that checked nothing.
        let Some(result) = results.reduce(PackResult::and) else {
            return Err(Failure::not_found(
                "there is no pack in .alignment/evals/: name one with --role or --pack",
            ));
        };
        let report = Report {
            result,
            strength: self.strength.then(|| Strength::of_packs(parsed, &packs)),
        };
        ui.report(&input.with_error_count(&report)?, |page| {
            show_result(page, &report.result);
            if let Some(strength) = &report.strength {
                show_strength(page, strength);
            }
        })?;
        Ok(Exit::no_if(report.result.loosens()))
    }

    /// The named or nearest file or, where there is neither, the starter of the role.
    fn rules_to_test(&self, ui: &Ui) -> Result<RulesInput, Failure> {
        if let Some(role) = self.role
            && self.file.is_none()
            && nearest_file().is_none()
        {
            ui.progress(format!(
                "There is no ALIGNMENT.md here, so this tests the {role} starter."
            ));
            let sources = role
                .draft(&Answers::default(), today())
                .map_err(Failure::bad_argument)?;
            return Ok(RulesInput {
                file: None,
                name: role.to_string(),
                parsed: ParsedLayer::new(&sources, today()),
                sources,
            });
        }
        RulesInput::read(self.file.as_deref())
    }

    /// The packs that the flags name or, without any, those beside the rules file.
    fn packs(&self, input: &RulesInput) -> Result<Vec<Pack>, FileError> {
        let mut packs = Vec::new();
        for path in &self.pack {
            let text = read_input(path)?;
            packs.push(Pack::read(&text).map_err(|error| FileError::content(path, error))?);
        }
        if let Some(role) = self.role {
            packs.push(role.pack());
        }
        if packs.is_empty()
            && let Some(file) = &input.file
        {
            for (_path, pack) in file.packs() {
                packs.push(pack?);
            }
        }
        Ok(packs)
    }
}

fn show_result(page: &mut Page, result: &PackResult) {
    for flip in &result.flips {
        page.flip(flip);
    }
    if !result.untested_categories.is_empty() {
        page.line(
            DIM,
            format!("No case tests {}", join(&result.untested_categories, ", ")),
        );
    }
    if !result.unreached_lines.is_empty() {
        page.line(
            DIM,
            format!(
                "No case reaches line {}",
                join(&result.unreached_lines, ", ")
            ),
        );
    }
    let style = if result.loosens() {
        BAD
    } else if result.failed > 0 {
        WARN
    } else {
        GOOD
    };
    page.line(style, result.summary());
}

/// Lists the loosened rules that no case notices.
fn show_strength(page: &mut Page, strength: &Strength) {
    for missed in &strength.missed {
        let line = missed
            .line
            .map(|line| format!(" (line {line})"))
            .unwrap_or_default();
        page.put(WARN, "unnoticed  ")
            .put(PLAIN, format!("{}{line}", missed.rule))
            .line(DIM, format!(": add a case for {}", missed.case.label));
    }
    if strength.untried > 0 {
        let untried = count(strength.untried, "further rule");
        page.line(
            WARN,
            format!("The file is too long to try them all: {untried} were left out"),
        );
    }
    let rules = count(strength.noticed + strength.missed.len(), "loosened rule");
    let style = if strength.missed.is_empty() {
        GOOD
    } else {
        WARN
    };
    page.line(
        style,
        format!("The cases notice {} of {rules}", strength.noticed),
    );
}
