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

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    result: PackResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    strength: Option<Strength>,
}

impl Eval {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let input = match self
            .role
            .filter(|_| self.file.is_none() && nearest_file().is_none())
        {
            Some(role) => {
                ui.progress(format!(
                    "There is no ALIGNMENT.md here, so this tests the {role} starter."
                ));
                let sources = role.draft(&Answers::default(), today())?;
                RulesInput {
                    file: None,
                    name: role.to_string(),
                    reading: ParsedLayer::new(&sources, today()),
                    sources,
                }
            }
            None => RulesInput::read(self.file.as_deref())?,
        };
        input.warn_of_errors(ui);
        let read = |path: &PathBuf| {
            Pack::read(&read_input(path)?).map_err(|error| FileError::content(path, error))
        };
        let mut packs = self
            .pack
            .iter()
            .map(read)
            .chain(self.role.map(|role| Ok(role.pack())))
            .collect::<Result<Vec<_>, _>>()?;
        if packs.is_empty() {
            packs = input
                .file
                .iter()
                .flat_map(|file| file.packs())
                .map(|(_, pack)| pack)
                .collect::<Result<_, _>>()?;
        }

        let ParsedLayer {
            linted, choices, ..
        } = &input.reading;
        let result = packs
            .iter()
            .map(|pack| pack.run(&pack.under(&linted.policy, choices)))
            .reduce(PackResult::and);
        let result = result.ok_or_else(|| {
            Failure::new("there is no pack in .alignment/evals/: name one with --role or --pack")
        })?;
        let report = Report {
            result,
            strength: self
                .strength
                .then(|| Strength::of_packs(&input.reading, &packs)),
        };
        ui.report(&input.beside(&report)?, |page| report.text(page))?;
        Ok(Exit::no_if(report.result.loosens()))
    }
}

impl Report {
    fn text(&self, page: &mut Page) {
        let result = &self.result;
        result.flips.iter().for_each(|flip| page.flip(flip));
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
        let Some(strength) = &self.strength else {
            return;
        };
        for missed in &strength.missed {
            let line = missed
                .line
                .map(|line| format!(" (line {line})"))
                .unwrap_or_default();
            page.put(WARN, "unnoticed  ")
                .put(PLAIN, format!("{}{line}", missed.rule))
                .line(DIM, format!(": add a case for {}", missed.case.label));
        }
        let rules = count(strength.noticed + strength.missed.len(), "loosened rule");
        page.line(
            if strength.missed.is_empty() {
                GOOD
            } else {
                WARN
            },
            format!("The cases notice {} of {rules}", strength.noticed),
        );
    }
}
