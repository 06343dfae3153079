//! Past calls, for judging them again: those of the ledger, and those imported from the hosts' transcripts.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{Row, params};

use super::column::{Json, Millis, path_text};
use super::{Result, Store};
use crate::records::PastCall;
use crate::rules::compare::Recorded;
use crate::rules::policy::{Action, CallFacts, Step};

/// A call that the host's own prompt let through is a yes. One of which we heard no more may be anything.
const FROM_LEDGER: &str = "SELECT facts, CASE origin WHEN 'hook' THEN coalesce(steps ->> '$[0].call', '{}') ELSE '{}' END,
        agent, label,
        CASE WHEN outcome = 'pending' THEN 'pending'
            WHEN decided_by = 'owner' AND outcome = 'refused' THEN 'no'
            WHEN decided_by = 'owner' AND outcome = 'permitted' THEN 'yes'
            WHEN outcome = 'handed_off' AND done_at IS NOT NULL THEN 'yes'
            ELSE '' END,
        false
    FROM entries WHERE project = ? ORDER BY id DESC LIMIT 100000";

/// What ran once the project was connected is in the ledger too, and must not count twice.
const IMPORTED: &str =
    "SELECT facts, call_facts, agent, label, CASE WHEN was_refused THEN 'no' ELSE 'yes' END, true
    FROM imported_calls AS imported
    WHERE project = ?1 AND task NOT IN (SELECT task FROM tasks)
    ORDER BY at DESC LIMIT 100000";

impl Store {
    /// Lists the distinct steps of a project's latest 100,000 entries and as many imported calls, with how often each
    /// occurred.
    pub fn history(&self, project: &Path) -> Result<Vec<Recorded>> {
        let mut distinct = BTreeMap::new();
        for sql in [FROM_LEDGER, IMPORTED] {
            self.query_all(sql, [path_text(project)], |row| {
                count_steps(row, &mut distinct)
            })?;
        }
        Ok(distinct.into_values().flatten().collect())
    }

    /// Returns false if the call had been imported before.
    pub fn import_call(&self, project: &Path, call: &PastCall) -> Result<bool> {
        let step = &call.action.step;
        let added = self.execute_counted(
            "INSERT OR IGNORE INTO imported_calls (project, id, agent, task, at, label, facts, call_facts, was_refused)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                path_text(project),
                call.id,
                call.agent,
                call.task,
                Millis(call.at),
                call.action.label,
                Json([step]),
                Json(&step.call),
                call.was_refused,
            ],
        )?;
        Ok(added > 0)
    }
}

/// Counts one row of `facts, call, agent, label, answer, is_imported`. Replay must be quick, so the columns are read by
/// position and each distinct call is parsed only once.
fn count_steps(
    row: &Row<'_>,
    distinct: &mut BTreeMap<String, Vec<Recorded>>,
) -> rusqlite::Result<()> {
    let text = |index: usize| Ok::<_, rusqlite::Error>(row.get_ref(index)?.as_str()?);
    let key = [text(0)?, text(1)?, text(2)?].concat();
    let steps = match distinct.get_mut(&key) {
        Some(known) => known,
        None => distinct.entry(key).or_insert(read_steps(row)?),
    };
    let answer = text(4)?;
    let is_imported: bool = row.get(5)?;
    for recorded in steps {
        recorded.times += 1;
        recorded.pending += usize::from(answer == "pending");
        recorded.yeses += usize::from(answer == "yes");
        recorded.noes += usize::from(answer == "no");
        recorded.imported += usize::from(is_imported);
    }
    Ok(())
}

fn read_steps(row: &Row<'_>) -> rusqlite::Result<Vec<Recorded>> {
    let Json::<Vec<Step>>(steps) = row.get(0)?;
    let Json::<CallFacts>(mut call) = row.get(1)?;
    call.agent = row.get(2)?;
    let label: String = row.get(3)?;
    let mut recorded = Vec::new();
    for mut step in steps {
        step.call = call.clone();
        recorded.push(Recorded::new(Action::new(&label, step)));
    }
    Ok(recorded)
}
