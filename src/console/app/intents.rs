//! Carries out what views ask for.

use super::jobs::Job;
use super::{App, Effect};
use crate::base::{Keyword, count};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::{Review, grants, layers, settings};
use crate::console::panes::Pane;
use crate::console::terminal::{Aside, Signal};
use crate::console::theme::Theme;
use crate::console::view::Input;
use crate::console::widgets::Edit;
use crate::services::owner::OwnerError;

impl App {
    pub(super) fn perform(&mut self, intent: Intent) -> Result<(), OwnerError> {
        match intent {
            Intent::Nothing => {}
            Intent::Say(ink, text) => self.message = Some((ink, text)),
            Intent::Run(command) => self.run(command)?,
            Intent::Both(first, second) => {
                self.perform(*first).and_then(|()| self.perform(*second))?
            }
            Intent::Open(overlay) => self.overlays.push(overlay),
            Intent::Close(then) => {
                let overlay = self.overlays.pop();
                self.perform(*then).inspect_err(|_| {
                    self.overlays
                        .extend(overlay.filter(|overlay| overlay.can_retry()))
                })?;
            }

            Intent::Edit(edit @ Edit::Select { .. }) => self.model.open.draft.edit(&edit),
            Intent::Edit(edit) => self.change_draft(|draft| draft.edit(&edit)),
            Intent::Undo => self.change_draft(|draft| _ = draft.undo()),
            Intent::Redo => self.change_draft(|draft| _ = draft.redo()),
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
            Intent::GoToLine(line) => {
                let start = self.model.open.analysis.line(line).start;
                self.model.open.draft.edit(&Edit::move_to(start));
                self.show(Pane::Edit);
            }
            Intent::Switch(file) => self.switch(file)?,
            Intent::AddRevision(name) => {
                let open = &mut self.model.open;
                let sources = open.found.file.read_at(&name)?;
                open.revisions.retain(|(other, _)| *other != name);
                open.revisions.push((name, sources));
                self.analyse();
            }

            Intent::SetPack(path, pack) => self.set_pack(path, pack)?,
            Intent::AddCases(cases) => self.add_cases(cases)?,
            Intent::Answer(id, reply, note) => {
                let done =
                    self.owner
                        .answer(&id, &reply, note, Some(&self.model.open.found.file))?;
                self.say(done);
                self.refresh()?;
            }
            Intent::OfferGrant(entry) => self.overlays.push(Box::new(grants::form(
                &entry,
                self.owner.grants_for(entry.id)?,
            ))),
            Intent::Grant(grant) => self
                .owner
                .grant(*grant)
                .map(|grant| self.say(format!("Granted: {grant}.")))?,
            Intent::Revoke(id) => self.owner.revoke(id).map(|()| self.say("Revoked."))?,
            Intent::Connect(host) => self.connect(host)?,
            Intent::MakeRule(step) => self.perform(self.proposals(&step))?,

            Intent::List(listing) => {
                self.model.listing = *listing;
                self.jobs.want(Job::Activity);
            }
            Intent::ShowUsage => self.jobs.want(Job::Usage),
            Intent::ShowReport(task) => self.jobs.want(Job::Report(task)),
            Intent::Export(path) => self.jobs.want(Job::Export(path)),
            Intent::Void(id) => self
                .owner
                .void(id)
                .map(|amount| self.say(format!("{amount} no longer counts.")))?,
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
            Intent::ImportDecisions(path) => {
                let summary = self.owner.import_decisions(
                    &path,
                    (&self.model.open.tree, &self.model.open.project),
                    None,
                )?;
                self.say(&summary);
                self.report(summary.errors.first().map_or(Ok(()), |_| {
                    Err(format!(
                        "{summary} Not imported: {}",
                        summary.errors.join("; ")
                    ))
                }));
            }
            Intent::TryProposal(text) => {
                self.model.trial = Some((text, None));
                self.jobs.want(Job::Trial);
            }
            Intent::VerifyTraces(files) => {
                self.model.trace_files = files;
                self.jobs.want(Job::Scores);
            }

            Intent::PreviewTheme(name) => {
                self.previewed = name
                    .map(|name| Theme::load(&name, &self.owner.home))
                    .transpose()
                    .map_err(OwnerError::Refused)?;
            }
            Intent::KeepTheme(name) => {
                self.previewed = None;
                self.theme = Theme::load(&name, &self.owner.home).map_err(OwnerError::Refused)?;
                self.owner.home.keep_setting(None, "theme", &name)?;
            }
        }
        Ok(())
    }

    fn run(&mut self, command: Command) -> Result<(), OwnerError> {
        self.sync();
        let panes = || Pane::ALL.iter().copied();
        let intent = match command {
            _ if let Some(why) = self.view().refusal(command, &self.model) => Intent::say(why),
            Command::Save => Review::open(&self.model),
            Command::Settings | Command::InForce if self.model.open.is_blank() => {
                Intent::say("Pick a starter first.")
            }
            Command::Settings => Intent::open(settings::form(&self.model)),
            Command::InForce => Intent::open(layers::picker(&self.model)),
            Command::Help => Intent::open(self.help()),
            Command::Palette => Intent::open(self.palette()),
            Command::Themes => Intent::open(self.themes())
                .then(Intent::PreviewTheme(Some(self.theme.name.clone()))),
            Command::Projects => Intent::open(self.projects()),
            Command::Hosts => Intent::open(self.host_picker()?),
            Command::Editor => return self.hand_off(),
            _ if self.view().commands().contains(&command) => {
                self.ask_view(Input::Command(command))
            }
            Command::Back | Command::Quit if !self.overlays.is_empty() => {
                Intent::PreviewTheme(None).closing()
            }
            _ => {
                match command {
                    Command::Quit => self.quit(),
                    Command::Suspend => self.effects.push(Effect::StepAside(Aside::Shell)),
                    Command::Redraw => self.effects.push(Effect::StepAside(Aside::Nobody)),
                    Command::Mouse => {
                        self.config.mouse = !self.config.mouse;
                        self.signal(Signal::Mouse(self.config.mouse));
                        self.say(if self.config.mouse {
                            "The mouse is on."
                        } else {
                            "The mouse is off, so the terminal's own selection works."
                        });
                    }
                    Command::NextPane => self.show(
                        panes()
                            .find(|pane| *pane > self.front)
                            .unwrap_or(Pane::Edit),
                    ),
                    Command::PreviousPane => self.show(
                        panes()
                            .rfind(|pane| *pane < self.front)
                            .or(panes().last())
                            .unwrap_or(Pane::Edit),
                    ),
                    _ => panes()
                        .filter(|pane| pane.command() == command)
                        .for_each(|pane| self.show(pane)),
                }
                Intent::Nothing
            }
        };
        self.perform(intent)
    }
}
