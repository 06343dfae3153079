//! The ledger.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Row, named_params, params};

use super::column::{Columns, Json, Millis, Text, path};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{Caller, Decider, Entry, EntryId, Outcome, TaskSummary, Time};
use crate::rules::compare::Recorded;
use crate::rules::policy::{Action, Categories, Category, Step};

/// Which entries to list. What is left out matches all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    pub project: Option<PathBuf>,
    pub agent: Option<String>,
    pub task: Option<String>,
    pub category: Option<Category>,
    pub outcome: Option<Outcome>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Text in the label or the note, in any case.
    pub search: Option<String>,
    /// Only entries older than this one, for paging.
    pub before: Option<EntryId>,
    /// Only newer ones. Those next to it come first.
    pub after: Option<EntryId>,
    pub snapshot: Option<u32>,
}

pub(super) fn read(row: &Row<'_>) -> rusqlite::Result<Entry> {
    let mut entry = Entry {
        id: EntryId(row.get("id")?),
        at: row.time("at")?,
        project: row.path("project")?,
        directory: row.path("directory")?,
        agent: row.get("agent")?,
        task: row.get("task")?,
        origin: row.text("origin")?,
        label: row.get("label")?,
        note: row.get("note")?,
        snapshot: row.get("snapshot")?,
        is_plan: row.get("is_plan")?,
        steps: row.json("steps")?,
        done_at: row.get::<_, Option<Millis>>("done_at")?.map(|at| at.0),
        subagent: row.get("subagent")?,
        ..Entry::blank()
    };
    entry.sum_up(
        row.get::<_, Option<Text<Decider>>>("decided_by")?
            .map(|decider| decider.0),
    );
    Ok(entry)
}

impl Store {
    /// `call` names the host's call, so that a later report can find the entry.
    pub fn add_entry(&self, entry: &Entry, call: Option<&str>) -> Result<EntryId> {
        let facts: Vec<_> = entry.steps.iter().map(|step| &step.step).collect();
        let categories = facts.iter().fold(Categories::default(), |all, step| {
            all.union(step.categories)
        });
        let id = self.insert(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)",
            params![
                Millis(entry.at),
                path(&entry.project),
                path(&entry.directory),
                entry.agent,
                entry.task,
                entry.origin.name(),
                entry.label,
                entry.outcome.name(),
                entry.decided_by.map(Keyword::name),
                entry.note,
                entry.snapshot,
                entry.is_plan,
                categories.bits(),
                Json(facts),
                Json(&entry.steps),
                call,
                entry.subagent,
            ],
        )?;
        Ok(EntryId(id))
    }

    pub fn update_entry(&self, entry: &Entry) -> Result<()> {
        let row = (
            entry.outcome.name(),
            entry.decided_by.map(Keyword::name),
            &entry.note,
            Json(&entry.steps),
            entry.id.0,
        );
        self.run(
            "UPDATE entries SET outcome = ?, decided_by = ?, note = ?, steps = ? WHERE id = ?",
            row,
        )
        .map(drop)
    }

    /// The caller's latest entry for that call. One that is done already is passed over, unless `or_done`.
    pub fn latest_call(&self, caller: &Caller, call: &str, or_done: bool) -> Result<Option<Entry>> {
        // With no index, which would cost every hook call a page, only recent entries are looked at.
        let sql = "SELECT * FROM entries
            WHERE id > (SELECT max(id) FROM entries) - 2000 AND call = ? AND agent = ? AND task IS ?
                AND (? OR done_at IS NULL)
            ORDER BY ? AND outcome NOT IN ('permitted', 'handed_off'), id DESC LIMIT 1";
        self.one(
            sql,
            (call, &caller.agent, &caller.task, or_done, !or_done),
            read,
        )
    }

    pub fn mark_done(&self, id: EntryId, now: Time) -> Result<()> {
        self.run(
            "UPDATE entries SET done_at = ? WHERE id = ?",
            (Millis(now), id.0),
        )
        .map(drop)
    }

    pub fn last_entry_id(&self) -> Result<EntryId> {
        Ok(self
            .one("SELECT coalesce(max(id), 0) FROM entries", [], |row| {
                row.get(0).map(EntryId)
            })?
            .unwrap_or_default())
    }

    pub fn entry(&self, id: EntryId) -> Result<Option<Entry>> {
        self.one("SELECT * FROM entries WHERE id = ?", [id.0], read)
    }

    /// Newest first.
    pub fn entries(&self, filter: &Filter, limit: u32) -> Result<Vec<Entry>> {
        let order = if filter.after.is_some() {
            "ASC"
        } else {
            "DESC"
        };
        let sql = format!(
            "SELECT * FROM entries WHERE id < :before AND (:snapshot IS NULL OR snapshot = :snapshot)
            AND id >= max(:after + 1, coalesce((SELECT min(first_entry) FROM tasks WHERE task = :task), 0))
            AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
            AND (:task IS NULL OR task = :task) AND (:outcome IS NULL OR outcome = :outcome)
            AND (:category IS NULL OR categories & :category)
            AND (:since IS NULL OR at >= :since) AND (:until IS NULL OR at < :until)
            AND (:search IS NULL OR instr(lower(label), lower(:search)) OR instr(lower(note), lower(:search)))
            ORDER BY id {order} LIMIT :limit"
        );
        let params = named_params! {
            ":before": filter.before.map_or(i64::MAX, |id| id.0),
            ":project": filter.project.as_deref().map(path),
            ":agent": filter.agent,
            ":task": filter.task,
            ":outcome": filter.outcome.map(Keyword::name),
            ":category": filter.category.map(|category| Categories::from(category).bits()),
            ":since": filter.since.map(Millis),
            ":until": filter.until.map(Millis),
            ":search": filter.search,
            ":limit": limit,
            ":after": filter.after.unwrap_or_default().0,
            ":snapshot": filter.snapshot,
        };
        self.all(&sql, params, read)
    }

    /// Newest first, from the project's latest 100,000 entries.
    pub fn task_summaries(&self, project: &Path) -> Result<Vec<TaskSummary>> {
        let sql = "SELECT task, agent, max(at) AS last_at, count(*) AS entries, max(origin = 'hook') AS is_hooked,
                max(is_breach AND decided_by IS NOT 'rule') AS ran_without_yes,
                max(is_breach AND decided_by IS 'rule') AS ran_blocked,
                max(is_breach AND categories & ?) AS spent_though_refused
            FROM (SELECT task, agent, at, origin, decided_by, categories,
                    done_at IS NOT NULL AND outcome NOT IN ('permitted', 'handed_off') AS is_breach
                FROM entries WHERE project = ? ORDER BY id DESC LIMIT 100000)
            WHERE task IS NOT NULL GROUP BY task ORDER BY last_at DESC";
        self.all(
            sql,
            (Categories::from(Category::Spend).bits(), path(project)),
            |row| {
                Ok(TaskSummary {
                    task: row.get("task")?,
                    agent: row.get("agent")?,
                    last_at: row.time("last_at")?,
                    entries: row.get("entries")?,
                    is_hooked: row.get("is_hooked")?,
                    ran_without_yes: row.get("ran_without_yes")?,
                    ran_blocked: row.get("ran_blocked")?,
                    spent_though_refused: row.get("spent_though_refused")?,
                })
            },
        )
    }

    /// Removes the routine ones among the next 2,000 entries that are old enough. None once there are no such entries.
    /// The newest entry always stays, so that no id is used twice.
    pub fn prune(&self, before: Time) -> Result<Option<usize>> {
        let sql = "SELECT max(id)
            FROM (SELECT id, at FROM entries, meta
                WHERE id > pruned_to AND id < (SELECT max(id) FROM entries) ORDER BY id LIMIT 2000)
            WHERE at < ?";
        let Some(last) = self
            .one(sql, [Millis(before)], |row| row.get::<_, Option<i64>>(0))?
            .flatten()
        else {
            return Ok(None);
        };
        let sql = "DELETE FROM entries
            WHERE id > (SELECT pruned_to FROM meta) AND id <= ? AND at < ?
                AND outcome = 'permitted' AND decided_by = 'rule'
                AND id NOT IN (SELECT entry FROM spends) AND NOT EXISTS (SELECT 1 FROM asks WHERE entry = id)";
        let removed = self.run(sql, (last, Millis(before)))?;
        self.run("UPDATE meta SET pruned_to = ?", [last])
            .map(|_| Some(removed))
    }

    /// The distinct steps of a project's latest 100,000 entries.
    pub fn history(&self, project: &Path) -> Result<Vec<Recorded>> {
        let sql = "SELECT facts, label, outcome FROM entries WHERE project = ? ORDER BY id DESC LIMIT 100000";
        let mut distinct = HashMap::<String, Vec<Recorded>>::new();
        self.all(sql, [path(project)], |row| {
            let (facts, waits) = (
                row.get_ref(0)?.as_str()?,
                row.get_ref(2)?.as_str()? == Outcome::Pending.name(),
            );
            if !distinct.contains_key(facts) {
                let (Json::<Vec<Step>>(steps), label) = (row.get(0)?, row.get_ref(1)?.as_str()?);
                let recorded = |step| Recorded {
                    action: Action::new(label, step),
                    times: 0,
                    pending: 0,
                };
                distinct.insert(facts.into(), steps.into_iter().map(recorded).collect());
            }
            for recorded in distinct.get_mut(facts).into_iter().flatten() {
                recorded.times += 1;
                recorded.pending += usize::from(waits);
            }
            Ok(())
        })?;
        Ok(distinct.into_values().flatten().collect())
    }
}
