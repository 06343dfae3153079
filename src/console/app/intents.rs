//! Carries out what views ask for.

use std::path::Path;

use super::jobs::Job;
use super::{App, Effect};
use crate::base::count;
use crate::console::intent::Intent;
use crate::console::overlays::grants;
use crate::console::panes::Pane;
use crate::console::refused;
use crate::console::terminal::Signal;
use crate::console::theme::Theme;
use crate::console::widgets::Edit;
use crate::services::owner::{OwnerError, settled_clause};

impl App {
    pub(super) fn perform(&mut self, intent: Intent) -> Result<(), OwnerError> {
        match intent {
            Intent::Nothing => {}
            Intent::Say(role, text) => self.message = Some((role, text)),
            Intent::Run(command) => self.run(command)?,
            Intent::Both(first, second) => {
                self.perform(*first)?;
                self.perform(*second)?;
            }
            Intent::Open(overlay) => self.overlays.push(overlay),
            Intent::Close(then) => self.close_overlay(*then)?,

            Intent::Edit(edit @ Edit::Select { .. }) => self.model.open.draft.edit(&edit),
            Intent::Edit(edit) => self.change_draft(|draft| draft.edit(&edit)),
            Intent::Undo => self.change_draft(|draft| {
                draft.undo();
            }),
            Intent::Redo => self.change_draft(|draft| {
                draft.redo();
            }),
            Intent::Copy(text) => {
                self.model.clipboard.clone_from(&text);
                self.signal(Signal::Copy(text));
            }
            Intent::Load(sources) => {
                self.change_draft(|draft| draft.load(&sources));
                self.show(Pane::Edit);
            }
            Intent::Discard => self.discard()?,
            Intent::OfferNextDraft => self.offer_next_draft(),
            Intent::DiscardOfferedDraft => self.discard_offered_draft()?,
            Intent::QuitUnkept => self.effects.push(Effect::Quit),
            Intent::Begin(sources, pack) => self.begin(&sources, pack),
            Intent::Save(saving) => self.save(&saving)?,
            Intent::ShowPart(part) => self.show_part(part),
            Intent::AddHouseRules(toml) => self.add_house_rules(&toml),
            Intent::ReadTranscripts => {
                self.say("Reading the transcripts…");
                self.jobs.want(Job::Hindsight);
            }
            Intent::GoToLine(part, line) => {
                self.show_part(part);
                let start = self.model.open.analysis.line(line).start;
                self.model.open.draft.edit(&Edit::move_to(start));
                self.show(Pane::Edit);
            }
            Intent::Switch(file) => self.switch(file)?,
            Intent::AddRevision(name) => {
                let open = &mut self.model.open;
                let sources = open.layer_file.file.read_at(&name)?;
                open.revisions.retain(|(other, _)| *other != name);
                open.revisions.push((name, sources));
                self.analyse();
            }

            Intent::SetPack(path, pack) => self.set_pack(path, pack)?,
            Intent::AddCases(cases) => self.add_cases(cases)?,
            Intent::Answer(id, reply, note) => {
                let was_unaccepted = self.model.open.layer_file.accepted.is_none();
                let done =
                    self.owner
                        .answer(&id, &reply, note, Some(&self.model.open.layer_file.file))?;
                self.say(format!("{done}{}", self.undo_hint(&id, &reply)));
                self.refresh()?;
                if was_unaccepted && self.model.open.layer_file.accepted.is_some() {
                    self.offer_hosts()?;
                }
            }
            Intent::AnswerAll(asks, reply) => self.answer_all(&asks, reply.as_ref())?,
            Intent::SearchQueue(search) => self.model.queue_search = search,
            Intent::OfferGrant(entry) => self.overlays.push(Box::new(grants::form(
                &entry,
                self.owner.grants_for(entry.id)?,
            ))),
            Intent::Grant(grant) => {
                let grant = self.owner.grant(*grant)?;
                let settled = settled_clause(self.owner.settle_covered_asks()?);
                self.say(format!("Granted: {grant}{settled}."));
            }
            Intent::Revoke(id) => {
                self.owner.revoke(id)?;
                self.say("Revoked.");
            }
            Intent::Connect(host) => self.connect(host)?,
            Intent::MakeRule(action) => self.ask_for_offers(*action),

            Intent::ShowStory(task) => {
                self.model.task_query.selected = Some(task);
                self.jobs.want(Job::Tasks);
            }
            Intent::SearchTasks(search) => {
                self.model.task_query.search = search;
                self.jobs.want(Job::Tasks);
            }
            Intent::Pause(task) => self.pause_task(task.as_ref())?,
            Intent::Resume(task) => self.resume_task(task.as_ref())?,
            Intent::Tell(task, text) => self.tell(&task, &text)?,
            Intent::List(listing) => {
                self.model.listing = *listing;
                self.jobs.want(Job::Activity);
            }
            Intent::ShowUsage => self.jobs.want(Job::Usage),
            Intent::ShowReport(task) => self.jobs.want(Job::Report(task)),
            Intent::Export(path) => self.jobs.want(Job::Export(path)),
            Intent::OfferUndo(id, extent) => self.offer_undo(id, extent)?,
            Intent::Restore(plan) => self.restore(&plan)?,
            Intent::Void(id) => {
                let amount = self.owner.void(id)?;
                self.say(format!("{amount} no longer counts."));
            }
            Intent::ImportResults(path) => {
                match self.owner.import_results(&self.model.open.project, &path)? {
                    0 => self.say("These results were imported before, and count once."),
                    kept => self.say(format!("Kept {}.", count(kept, "row"))),
                }
            }
            Intent::Mark(task, marks) => self.owner.mark(
                &self.model.open.project,
                self.model.open.baseline.policy(),
                &task,
                &marks,
            )?,
            Intent::Bind(bindings) => self.owner.bind(
                &self.model.open.project,
                self.model.open.baseline.policy(),
                &bindings,
            )?,
            Intent::KeepDecision(project, decision, supersedes) => {
                let kept = self
                    .owner
                    .keep_decision(&project, *decision, supersedes.as_deref())?;
                self.say(format!("Kept as {}.", kept.id));
            }
            Intent::ImportDecisions(path) => self.import_decisions(&path)?,
            Intent::TryProposal(text) => {
                self.model.trial = Some((text, None));
                self.jobs.want(Job::Trial);
            }
            Intent::VerifyTraces(files) => {
                self.model.trace_files = files;
                self.jobs.want(Job::Scores);
            }

            Intent::PreviewTheme(Some(name)) => self.previewed = Some(self.load_theme(&name)?),
            Intent::PreviewTheme(None) => self.previewed = None,
            Intent::KeepTheme(name) => {
                self.previewed = None;
                self.theme = self.load_theme(&name)?;
                self.owner.home.keep_setting(None, "theme", &name)?;
            }
        }
        Ok(())
    }

    /// Closes the top overlay and performs the intent. A form comes back if that fails, so that what was typed is not lost.
    fn close_overlay(&mut self, then: Intent) -> Result<(), OwnerError> {
        let closed = self.overlays.pop();
        let result = self.perform(then);
        if result.is_err()
            && let Some(overlay) = closed
            && overlay.can_retry()
        {
            self.overlays.push(overlay);
        }
        result
    }

    fn import_decisions(&mut self, path: &Path) -> Result<(), OwnerError> {
        let open = &self.model.open;
        let summary = self
            .owner
            .import_decisions(path, (&open.tree, &open.project), None)?;
        if summary.errors.is_empty() {
            self.say(&summary);
        } else {
            self.show_error(format!(
                "{summary} Not imported: {}",
                summary.errors.join("; ")
            ));
        }
        Ok(())
    }

    fn load_theme(&self, name: &str) -> Result<Theme, OwnerError> {
        Theme::load(name, &self.owner.home).map_err(refused)
    }
}
