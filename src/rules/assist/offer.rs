//! "Make it a rule": every edit that would settle one ask, the narrowest first and whole categories last, each with what
//! it would have changed.

use chrono::NaiveDate;

use super::propose::proposals;
use crate::base::excerpt;
use crate::rules::compare::{Comparison, Recorded, Replay, replay};
use crate::rules::eval::{Case, ExampleCall, ExampleInput, Expectation, TagExample};
use crate::rules::house::{Candidate, appended, candidates};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Action, Permission, Verdict};
use crate::rules::{Part, Sources};

#[derive(Debug, Clone)]
pub struct Offer {
    pub title: String,
    /// What the ask's call would get.
    pub verdict: Verdict,
    /// The draft with the edit.
    pub sources: Sources,
    pub comparison: Comparison,
    pub replay: Replay,
    /// An eval case that fails if the rule is lost.
    pub case: Option<Case>,
}

pub fn offers(
    action: &Action,
    draft: &Sources,
    history: &[Recorded],
    today: NaiveDate,
    tag: TagExample,
) -> Vec<Offer> {
    let version = ParsedLayer::new(draft, today);
    let mut edits: Vec<(String, Sources, Option<Candidate>)> = Vec::new();
    let mut narrow = candidates(&action.step, &version, Permission::May);
    narrow.extend(
        candidates(&action.step, &version, Permission::Never)
            .into_iter()
            .take(1),
    );
    for candidate in narrow {
        let house = appended(&draft.house, &candidate.to_toml());
        edits.push((
            candidate.title(),
            draft.clone().with(Part::House, house),
            Some(candidate),
        ));
    }
    for proposal in proposals(draft, version.policy(), &action.step) {
        edits.push((proposal.title, proposal.sources, None));
    }

    let mut offers = Vec::new();
    for (title, sources, candidate) in edits {
        let edited = ParsedLayer::new(&sources, today);
        let verdict = edited.judge_example(edited.policy(), action).verdict;
        let example = candidate.and_then(|candidate| Some(candidate.rules.first()?.example()));
        let step = expectation_for(action, example, [&version, &edited], tag);
        offers.push(Offer {
            case: step
                .map(|step| Case::of(step, Some(format!("It keeps this rule in place: {title}.")))),
            comparison: Comparison::with_draft(&version, &edited, tag),
            replay: replay(history, &version, &edited),
            title,
            verdict,
            sources,
        });
    }
    offers
}

/// The first that the edit flips of: the call itself, the rule's own example, and the call's tags. In an imagined
/// project the call itself may do nothing, as when it runs a script that is not there.
fn expectation_for(
    action: &Action,
    of_rule: Option<ExampleCall>,
    [before, after]: [&ParsedLayer; 2],
    tag: TagExample,
) -> Option<Expectation> {
    let mut steps = Vec::new();
    for call in ExampleCall::of_action(action).into_iter().chain(of_rule) {
        steps.push(Expectation::of_call(
            excerpt(&call.to_string()).into(),
            call,
            Verdict::Allowed,
        ));
    }
    steps.push(Expectation::of_step(
        Action::new(excerpt(&action.label), action.step.clone()),
        Verdict::Allowed,
    ));
    for mut step in steps {
        step.expect = step.judge(after, after.policy(), tag).1.verdict;
        if step.judge(before, before.policy(), tag).1.verdict != step.expect {
            return Some(step);
        }
    }
    None
}

impl ExampleCall {
    /// A recorded command or MCP call as an example. A tool's arguments are left out, since a pack goes into git.
    pub fn of_action(action: &Action) -> Option<Self> {
        let call = &action.step.call;
        let input = match call.parts.iter().find_map(|part| part.tool.clone()) {
            Some(name) => ExampleInput::Tool {
                name,
                input: serde_json::json!({}),
            },
            None if call.parts.iter().any(|part| !part.program.is_empty()) => {
                // The path of this machine's project means nothing in the imagined one.
                let root = call
                    .root
                    .as_ref()
                    .map(|root| format!("{}/", root.display()));
                ExampleInput::Command(
                    root.map_or(action.label.clone(), |root| action.label.replace(&root, "")),
                )
            }
            None => return None,
        };
        let mut example = Self::new(input);
        example.assumes.branch = call.branch.as_ref().map(|branch| branch.name.clone());
        Some(example)
    }
}
