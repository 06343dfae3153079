//! Connecting agent hosts, and noticing when one is no longer guarded.

use super::App;
use crate::base::{Keyword, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::{Choice, Dialog, Picker};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, show};
use crate::hosts::{self, Health, Host, Plan, Scope, State, Wanted};
use crate::platform::project::Tree;
use crate::services::owner::OwnerError;

impl App {
    pub(super) fn trees(&self) -> Tree {
        Tree {
            root: self.model.open.tree.clone(),
            main: self.model.open.project.clone(),
        }
    }

    fn plan_to_connect(&self, host: Host) -> Result<Plan, OwnerError> {
        Plan::new(
            &self.owner,
            host,
            &self.trees(),
            Scope::ThisProject,
            Wanted::Connected,
        )
    }

    fn files_of(&self, plan: &Plan) -> String {
        join(
            plan.changes
                .iter()
                .map(|change| self.in_project(&change.path)),
            ", ",
        )
    }

    fn in_project(&self, path: &std::path::Path) -> String {
        match path.strip_prefix(&self.model.open.tree) {
            Ok(inside) => inside.display().to_string(),
            Err(_) => self.model.place(path),
        }
    }

    fn health(&self, host: Host) -> Result<Health, OwnerError> {
        hosts::examine(&self.owner, host, &self.model.open.tree)
    }

    /// Checks the hosts that were connected, and tells the owner of the first new problem.
    pub(super) fn watch_hosts(&mut self) -> Result<(), OwnerError> {
        let mut unguarded = Vec::new();
        for &host in Host::ALL {
            if hosts::was_connected(&self.owner, host, &self.trees())? {
                unguarded.push(self.health(host)?);
            }
        }
        unguarded.retain(|health| !health.guarded);
        for health in &unguarded {
            let is_news = self
                .model
                .unguarded
                .iter()
                .all(|known| known.problems != health.problems);
            if is_news
                && !self.model.open.is_new()
                && let Some(problem) = health.problems.first()
            {
                let title = health.host.title();
                let key = self.model.key(Command::Hosts);
                self.show_error(format!(
                    "{title} is not guarded: {}. {key} shows what to do.",
                    problem.what
                ));
                break;
            }
        }
        self.needs_drawing |= unguarded != self.model.unguarded;
        self.model.unguarded = unguarded;
        Ok(())
    }

    pub(super) fn host_picker(&self) -> Result<Picker, OwnerError> {
        let mut choices = Vec::new();
        for &host in Host::ALL {
            choices.push(self.host_choice(&self.health(host)?));
        }
        Ok(Picker::new("Agent hosts", choices))
    }

    fn host_choice(&self, health: &Health) -> Choice {
        let host = health.host;
        let name = show::title(host.title()).pad(14);
        let label = health.state.label();
        let row = match health.state {
            State::Guarded => name.put(ThemeRole::Allowed, format!("✓ {label}")),
            State::NotSeenWorking => name.put(ThemeRole::Warning, format!("? {label}")),
            State::NotGuarded => name.put(ThemeRole::Error, format!("✗ {label}")),
            State::NotConnected => name.text("not connected"),
            State::NotFound => name.dim(label),
        };
        let mut details = Vec::new();
        if health.connected {
            for problem in health.advice() {
                details.push(
                    Row::of(ThemeRole::Warning, &problem.what)
                        .text(format!(": {}", problem.remedy)),
                );
            }
        }
        let intent = match self.plan_to_connect(host) {
            Ok(plan) if plan.changes.is_empty() && health.connected => {
                let next_step = if health.guarded { "" } else { host.next_step() };
                Intent::say(format!("The hooks are in place. {next_step}"))
            }
            Ok(plan) => {
                let files = self.files_of(&plan);
                let effect = format!(
                    "Enter sets up our hooks and MCP server. It changes {files}, and keeps all else."
                );
                details.push(Row::of(ThemeRole::Text, effect));
                details.extend(
                    plan.notes
                        .iter()
                        .map(|note| Row::of(ThemeRole::Dim, note.to_string())),
                );
                Intent::Connect(host)
            }
            Err(error) => Intent::Say(ThemeRole::Error, error.to_string()),
        };
        let last_call = health
            .last_call
            .map(|at| format!("last call {} ", show::time(at, self.model.now)));
        Choice::new(
            row.tail(Row::of(ThemeRole::Dim, last_call.unwrap_or_default())),
            intent,
        )
        .with(details)
    }

    /// After a first save or acceptance, offers to connect the hosts that are on this machine.
    pub(super) fn offer_hosts(&mut self) -> Result<(), OwnerError> {
        let mut doc = Doc::of(
            ThemeRole::Text,
            "The rules are in force, but an agent is only held to them once its host is connected. This adds hooks and an MCP \
             server to these settings. A hook in your own settings also runs in your other projects.",
        );
        doc.gap();
        let unconnected = hosts::unconnected(&self.owner, &self.model.open.tree)?;
        for &host in &unconnected {
            let files = match self.plan_to_connect(host) {
                Ok(plan) => self.files_of(&plan),
                Err(error) => error.to_string(),
            };
            doc.add(show::title(host.title()).pad(14).dim(files));
        }
        if unconnected.is_empty() {
            return Ok(());
        }
        let mut connect = Intent::Nothing;
        for host in unconnected {
            connect = connect.then(Intent::Connect(host));
        }
        let dialog =
            Dialog::new("Connect your agents?", doc).with(Command::Yes, "connect", connect);
        let key = self.model.key(Command::Hosts);
        let postpone = Intent::say(format!("{key} connects one later."));
        self.overlays
            .push(Box::new(dialog.with(Command::No, "not now", postpone)));
        Ok(())
    }

    pub(super) fn connect(&mut self, host: Host) -> Result<(), OwnerError> {
        if self.model.demo.is_some() {
            return Err(OwnerError::Refused("The demo connects no host.".into()));
        }
        self.plan_to_connect(host)?.apply(&self.owner)?;
        self.watch_hosts()?;
        self.say(format!(
            "{} is connected. {}",
            host.title(),
            host.next_step()
        ));
        Ok(())
    }
}
