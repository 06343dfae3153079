//! What follows from the draft. It is worked out once for each edit, and never while drawing.

use std::collections::HashMap;
use std::sync::Arc;

use super::PackFile;
use crate::base::{Finding, Keyword, Span};
use crate::console::widgets::show;
use crate::platform::project::today;
use crate::rules::Sources;
use crate::rules::compare::{Comparison, Direction, Replay};
use crate::rules::eval::{PackResult, Strength};
use crate::rules::in_force::{InForce, ParsedLayer, SpendTotals, Spent};
use crate::rules::policy::{Category, Context, Judgement, Step};

/// The part that is quick enough to redo on every key.
pub struct Analysis {
    pub reading: Arc<ParsedLayer>,
    pub lines: Vec<Span>,
    pub comparison: Comparison,
    /// Which way each changed line goes.
    pub gutter: HashMap<usize, Direction>,
    /// One for each pack. None for one that cannot be read.
    pub results: Vec<Option<PackResult>>,
    pub total: Option<PackResult>,
    /// Each category by the draft and the other layers together.
    pub verdicts: Vec<(Category, Judgement)>,
}

/// The part that is worked out in the background.
pub struct Depth {
    /// The edition that it is true of.
    pub edition: u64,
    /// None for a draft that changes no rule.
    pub replay: Option<Replay>,
    pub strength: Strength,
}

impl Analysis {
    pub fn new(
        draft: &Sources,
        baseline: &ParsedLayer,
        packs: &[PackFile],
        others: &InForce,
    ) -> Self {
        let reading = ParsedLayer::new(draft, today());
        let comparison = Comparison::with_draft(baseline, &reading);
        let changed = comparison
            .rules
            .iter()
            .filter_map(|change| Some((change.new.as_ref()?.line, Direction::Same)));
        let flipped = comparison
            .flips
            .iter()
            .flat_map(|flip| flip.lines.iter().map(|line| (*line, flip.direction)));
        let to_read = comparison
            .to_read
            .iter()
            .filter_map(|item| Some((item.line?, item.direction)));
        let mut gutter = HashMap::<usize, Direction>::new();
        for (line, direction) in changed.chain(flipped).chain(to_read) {
            gutter
                .entry(line)
                .and_modify(|known| *known = known.and(direction))
                .or_insert(direction);
        }
        let run = |file: &PackFile| {
            file.pack
                .as_ref()
                .ok()
                .map(|pack| pack.run(&pack.under(reading.policy(), &reading.choices)))
        };
        let results: Vec<_> = packs.iter().map(run).collect();
        let verdict =
            |&category: &Category| (category, judge(&reading, others, &Step::new([category])));
        Self {
            lines: show::lines_of(&draft.rules),
            total: results.iter().flatten().cloned().reduce(PackResult::and),
            verdicts: Category::ALL.iter().map(verdict).collect(),
            reading: reading.into(),
            comparison,
            gutter,
            results,
        }
    }

    /// What the gate would say once the draft is saved.
    pub fn judge(&self, others: &InForce, step: &Step) -> Judgement {
        judge(&self.reading, others, step)
    }

    /// Counted from 1.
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

    /// The worst first.
    pub fn findings_on(&self, line: usize) -> impl Iterator<Item = &Finding> {
        let all = &self.reading.linted.findings;
        all.iter()
            .skip(all.partition_point(|finding| finding.line < line))
            .take_while(move |finding| finding.line == line)
    }
}

fn judge(draft: &ParsedLayer, others: &InForce, step: &Step) -> Judgement {
    let layers = others
        .layers()
        .iter()
        .map(|layer| layer.judge(step, &SpendTotals::default(), Context::FIRST));
    layers.fold(
        draft.judge(step, &Spent::default(), Context::FIRST),
        Judgement::and,
    )
}
