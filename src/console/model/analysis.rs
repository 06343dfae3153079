//! What follows from the draft. It is worked out once for each edit, and never while drawing.

use std::collections::HashMap;
use std::sync::Arc;

use super::PackFile;
use crate::base::{Finding, Keyword, Span};
use crate::console::widgets::show;
use crate::platform::project::today;
use crate::rules::compare::{Comparison, Direction, Replay};
use crate::rules::eval::{PackResult, Strength};
use crate::rules::in_force::{Enforcement, InForce, ParsedLayer, SpendTotals};
use crate::rules::policy::{Category, Judgement, Mark, Step};
use crate::rules::{Part, Sources, house};
use crate::tagger::tag_example;

/// The results that are quick enough to work out again on every key.
pub struct Analysis {
    pub parsed: Arc<ParsedLayer>,
    /// The lines, colours, findings and limits are those of the file that the editor shows.
    pub lines: Vec<Span>,
    pub marks: Vec<Mark>,
    pub findings: Vec<Finding>,
    pub limits: HashMap<usize, Enforcement>,
    pub comparison: Comparison,
    /// Which way each changed line goes.
    pub gutter: HashMap<usize, Direction>,
    /// One for each pack. None for one that cannot be read.
    pub results: Vec<Option<PackResult>>,
    pub total: Option<PackResult>,
    /// Each category by the draft and the other layers together.
    pub verdicts: Vec<(Category, Judgement)>,
}

/// The slower results, which a background job works out.
pub struct BackgroundAnalysis {
    /// The edition that it is true of.
    pub edition: u64,
    /// None for a draft that changes no rule.
    pub replay: Option<Replay>,
    pub strength: Strength,
}

impl Analysis {
    pub fn new(
        draft: &Sources,
        shown: Part,
        baseline: &ParsedLayer,
        packs: &[PackFile],
        others: &InForce,
    ) -> Self {
        let parsed = Arc::new(ParsedLayer::new(draft, today()));
        let comparison = Comparison::with_draft(baseline, &parsed, tag_example);
        let results: Vec<_> = packs.iter().map(|file| run_pack(file, &parsed)).collect();
        let mut limits = HashMap::new();
        let marks = if shown == Part::House {
            house::marks(&draft.house)
        } else {
            let all = parsed.policy().rules.limits.iter();
            limits.extend(all.map(|limit| (limit.place.line, parsed.enforcement(limit))));
            parsed.linted.marks.clone()
        };
        Self {
            lines: show::lines_of(draft.text(shown)),
            marks,
            findings: parsed.findings_in(shown, draft),
            limits,
            total: results.iter().flatten().cloned().reduce(PackResult::and),
            verdicts: verdict_per_category(&others.with_draft(&parsed)),
            gutter: direction_per_line(&comparison, shown),
            parsed,
            comparison,
            results,
        }
    }

    /// What the gate would say once the draft is saved, if nothing had been spent yet.
    pub fn judge(&self, others: &InForce, step: &Step) -> Judgement {
        others
            .with_draft(&self.parsed)
            .judge(step, &SpendTotals::default())
    }

    /// The number of the line that holds the byte offset, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines
            .partition_point(|line| line.start <= offset)
            .max(1)
    }

    pub fn line(&self, number: usize) -> Span {
        self.lines
            .get(number.saturating_sub(1))
            .or(self.lines.last())
            .copied()
            .unwrap_or_default()
    }

    /// The findings on a line, the worst first.
    pub fn findings_on(&self, line: usize) -> impl Iterator<Item = &Finding> {
        let all = &self.findings;
        all.iter()
            .skip(all.partition_point(|finding| finding.line < line))
            .take_while(move |finding| finding.line == line)
    }
}

fn verdict_per_category(in_force: &InForce) -> Vec<(Category, Judgement)> {
    let nothing_spent = SpendTotals::default();
    Category::ALL
        .iter()
        .map(|&category| {
            (
                category,
                in_force.judge(&Step::new([category]), &nothing_spent),
            )
        })
        .collect()
}

fn run_pack(file: &PackFile, draft: &ParsedLayer) -> Option<PackResult> {
    let pack = file.pack.as_ref().ok()?;
    Some(pack.run(draft, tag_example))
}

/// Whether each changed line of the draft loosens, tightens, does both or does neither.
fn direction_per_line(comparison: &Comparison, shown: Part) -> HashMap<usize, Direction> {
    let mut gutter = HashMap::new();
    for change in &comparison.rules {
        if let Some(rule) = &change.new
            && shown == Part::Rules
        {
            mark_line(&mut gutter, rule.line, Direction::Same);
        }
    }
    for flip in comparison.flips.iter().filter(|flip| flip.file == shown) {
        for &line in &flip.lines {
            mark_line(&mut gutter, line, flip.direction);
        }
    }
    for item in comparison.to_read.iter().filter(|item| item.file == shown) {
        if let Some(line) = item.line {
            mark_line(&mut gutter, line, item.direction);
        }
    }
    gutter
}

fn mark_line(gutter: &mut HashMap<usize, Direction>, line: usize, direction: Direction) {
    gutter
        .entry(line)
        .and_modify(|earlier| *earlier = earlier.and(direction))
        .or_insert(direction);
}
