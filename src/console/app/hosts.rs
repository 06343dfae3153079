//! Connecting agent hosts, and noticing when one is no longer guarded.

use super::App;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::{Choice, Dialog, Picker, grants};
use crate::console::theme::Ink;
use crate::console::widgets::{Doc, Row, show};
use crate::hosts::{self, Health, Host, Level, Wanted};
use crate::owner::OwnerError;
use crate::words::{Keyword, join};

impl App {
    fn level(&self) -> Level<'_> {
        Level::Project(&self.model.open.tree)
    }

    fn in_project(&self, path: &std::path::Path) -> String {
        path.strip_prefix(&self.model.open.tree).unwrap_or(path).display().to_string()
    }

    fn health(&self, wanted: impl Fn(Host) -> bool) -> Result<Vec<Health>, OwnerError> {
        Host::ALL
            .iter()
            .filter(|host| wanted(**host))
            .map(|host| hosts::examine(&self.owner, *host, &self.model.open.tree))
            .collect()
    }

    pub(super) fn watch_hosts(&mut self) -> Result<(), OwnerError> {
        let was_connected = |host: Host| {
            [self.level(), Level::User]
                .iter()
                .any(|level| self.owner.store.was_connected(host.name(), &host.hooks_file(*level)).unwrap_or(true))
        };
        let mut unguarded = self.health(was_connected)?;
        unguarded.retain(|health| !health.guarded);
        let is_news = |health: &&Health| self.model.unguarded.iter().all(|known| known.problems != health.problems);
        if let Some((health, problem)) =
            unguarded.iter().find(is_news).and_then(|health| Some((health, health.problems.first()?)))
        {
            let warning = format!(
                "{} is not guarded: {}. {} shows what to do.",
                health.host.title(),
                problem.what,
                self.model.key(Command::Hosts)
            );
            self.report(Err(warning));
        }
        self.needs_drawing |= unguarded.len() != self.model.unguarded.len();
        self.model.unguarded = unguarded;
        Ok(())
    }

    pub(super) fn host_picker(&self) -> Result<Picker, OwnerError> {
        let choice = |health: Health| {
            let (host, name) = (health.host, show::title(health.host.title()).pad(14));
            let row = match (health.guarded, health.connected, health.found) {
                (true, ..) => name.put(Ink::Allowed, "✓ guarded"),
                (_, true, _) => name.put(Ink::Error, "✗ not guarded"),
                (.., true) => name.text("not connected"),
                _ => name.dim("not found on this machine"),
            };
            let last = health.last_call.map(|at| format!("last call {} ", show::time(at, self.model.now)));
            let mut details: Vec<_> = health
                .problems
                .iter()
                .filter(|_| health.connected)
                .map(|problem| Row::of(Ink::Warning, &problem.what).text(format!(": {}", problem.remedy)))
                .collect();
            let intent = match hosts::changes(host, self.level(), Wanted::Connected) {
                Ok(changes) if changes.is_empty() => Intent::say(format!(
                    "The hooks are in place. {}",
                    if health.guarded { "" } else { host.next_step() }
                )),
                Ok(changes) => {
                    let files = join(changes.iter().map(|change| self.in_project(&change.path)), " and ");
                    details.push(Row::of(
                        Ink::Text,
                        format!("Enter adds our hooks and MCP server to {files}, and keeps all else there."),
                    ));
                    Intent::Connect(host)
                }
                Err(why) => Intent::Say(Ink::Error, why.to_string()),
            };
            Choice::new(row.tail(Row::of(Ink::Dim, last.unwrap_or_default())), intent).with(details)
        };
        Ok(Picker::new("Agent hosts", self.health(|_| true)?.into_iter().map(choice)))
    }

    /// After a first save, for the hosts that are on this machine.
    pub(super) fn offer_hosts(&mut self) -> Result<(), OwnerError> {
        let mut found = self.health(|_| true)?;
        found.retain(|health| health.found && !health.connected);
        let mut doc = Doc::of(
            Ink::Text,
            "Saved. An agent is only held to the rules once its host is connected. This adds hooks and an MCP \
             server to the project's config of:",
        );
        doc.gap();
        doc.extend(found.iter().map(|health| {
            show::title(health.host.title()).pad(14).dim(self.in_project(&health.host.hooks_file(self.level())))
        }));
        let connect = found.iter().fold(Intent::Nothing, |all, health| all.then(Intent::Connect(health.host)));
        let dialog = Dialog::new("Connect your agents?", doc).with(
            Command::Yes,
            "connect",
            connect.then(Intent::open(grants::usual(&self.model))),
        );
        if !found.is_empty() {
            self.overlays.push(Box::new(dialog.with(
                Command::No,
                "not now",
                Intent::say(format!("{} connects one later.", self.model.key(Command::Hosts))),
            )));
        }
        Ok(())
    }

    pub(super) fn connect(&mut self, host: Host) -> Result<(), OwnerError> {
        if self.model.demo.is_some() {
            return Err(OwnerError::Refused("The demo connects no host.".into()));
        }
        hosts::apply(&self.owner, host, self.level(), Wanted::Connected)?;
        self.watch_hosts()?;
        self.say(format!("{} is connected. {}", host.title(), host.next_step()));
        Ok(())
    }
}
