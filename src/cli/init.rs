//! `alignment init`: writes a project's first rules from a role's starter. It never overwrites anything.

use serde_json::json;

use super::shared::{DIM, Exit, Failure, GOOD, PLAIN, Ui, here, owner};
use crate::platform::project::{RulesFile, today};
use crate::rules::house;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Amount, Preset, ScopeKind};
use crate::rules::starter::{Answers, Role};
use crate::tagger::tag_example;

/// Write and accept a first file here, with its settings and eval pack
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  alignment init --role coding --owner \"The web team\"\n  \
    alignment init --role purchasing --owner Finance --amount 200 --domains shop.example.org --preset strict"
)]
pub struct Init {
    /// coding, support, purchasing, research or operations
    #[arg(long, value_parser = Role::named)]
    role: Role,
    /// Who the agents work for
    #[arg(long, value_name = "NAME")]
    owner: String,
    /// core, recommended or strict, over the starter's own settings
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
    /// Ask before any amount over this
    #[arg(long, value_name = "N", value_parser = Amount::read_written)]
    amount: Option<Amount>,
    /// The tools in scope, in place of the starter's
    #[arg(long, value_name = "A,B")]
    tools: Option<String>,
    /// The domains in scope, in place of the starter's
    #[arg(long, value_name = "A,B")]
    domains: Option<String>,
    /// The data sources in scope, in place of the starter's
    #[arg(long, value_name = "A,B")]
    data: Option<String>,
    /// Also add the usual house rules, as `rules add --usual` does
    #[arg(long)]
    usual: bool,
}

impl Init {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let file = RulesFile::at(&here()?);
        let existing = file.read_beside();
        // A dangling symlink counts too, since writing would follow it.
        if file.path.symlink_metadata().is_ok() {
            return Err(Failure::conflict(
                "ALIGNMENT.md is already here, and is never overwritten: run `alignment` to edit it",
            ));
        }
        if !existing.settings.is_empty() || !existing.unreadable.is_empty() {
            return Err(Failure::conflict(
                ".alignment/ already holds settings, which are never overwritten: move them away first",
            ));
        }

        let role = self.role;
        let mut sources = role
            .draft(&self.into_answers(), today())
            .map_err(Failure::bad_argument)?;
        sources.tags = existing.tags;
        sources.house = house::merged(&existing.house, &sources.house);
        let parsed = ParsedLayer::new(&sources, today());
        let pack = role.pack().fitted_to(&parsed, tag_example);
        let snapshot = owner()?.start(&file, &sources, Some(&pack))?;

        let result = json!({
            "file": file.path,
            "role": role,
            "snapshot": snapshot.number,
            "fingerprint": parsed.policy().fingerprint(),
        });
        ui.report(&result, |page| {
            page.put(GOOD, "Wrote and accepted").line(
                PLAIN,
                " ALIGNMENT.md, with its settings and eval pack in .alignment/",
            );
            page.line(
                DIM,
                "Run `alignment` to make it yours and to answer your agents.",
            );
        })?;
        Ok(Exit::Fine)
    }

    fn into_answers(self) -> Answers {
        let scope = [
            (ScopeKind::Tools, self.tools),
            (ScopeKind::Domains, self.domains),
            (ScopeKind::Data, self.data),
        ];
        Answers {
            owner: Some(self.owner),
            amount: self.amount,
            scope: scope
                .into_iter()
                .filter_map(|(kind, text)| Some((kind, text?)))
                .collect(),
            preset: self.preset,
            wants_usual_rules: self.usual,
        }
    }
}
