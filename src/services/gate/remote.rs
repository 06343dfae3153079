//! A gate on another machine, through the tools that `alignment serve` offers.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::{AskOptions, Checked, Event, GateError, LayerText, Report, Request, Watch};
use crate::platform::http;
use crate::platform::project::Home;
use crate::records::{Caller, Entry, EntryId, Outcome, Remark};
use crate::rules::policy::wire::with;

#[derive(Debug, Clone)]
pub struct Remote {
    base: Url,
    token: String,
    client: ureq::Agent,
    /// This machine's folders, which calls are tagged against.
    home: Home,
}

impl Remote {
    /// How long the server may hold one request. Short, so that a cancelled wait ends soon.
    const ROUND: Duration = Duration::from_secs(2);
    /// How long beyond that a reply may take.
    const SLACK: Duration = Duration::from_secs(8);
    /// How long a wait outlasts a server that is away, as it is during a restart.
    const OUTAGE: Duration = Duration::from_secs(20);

    /// How long a decision check may take, with the loading of its judge.
    const JUDGING: Duration = Duration::from_secs(120);

    pub fn new(mut base: Url, token: String, home: Home) -> Self {
        base.set_path(&format!(
            "{}/",
            base.path()
                .trim_end_matches('/')
                .trim_end_matches("/api/v1")
        ));
        Self {
            client: http::client(&base, Some(Self::ROUND + Self::SLACK), 0),
            base,
            token,
            home,
        }
    }

    pub(super) fn home(&self) -> &Home {
        &self.home
    }

    pub(super) fn check(&self, caller: &Caller, request: &Request) -> Result<Checked, GateError> {
        Ok(self.call(
            "gate_check",
            Some(with(json!(request), json!({ "task": caller.task }))),
        )?)
    }

    pub(super) fn ask(
        &self,
        caller: &Caller,
        request: &Request,
        terms: AskOptions,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let timeout = terms.deadline.map(|deadline| deadline.as_secs_f64());
        let terms_json = json!({ "task": caller.task, "timeout": timeout, "wait": 0 });
        loop {
            let entry = match (request, terms.host.clone()) {
                (Request::Action(action), Some(host)) => {
                    let event = Event::Before {
                        action: action.clone().into(),
                        tags: action.tags.clone(),
                        host,
                        seconds: timeout,
                    };
                    self.report(caller, event)?
                        .ok_or_else(|| GateError::Remote("the gate gave no outcome".into()))?
                }
                _ => self.call("gate_ask", Some(with(json!(request), terms_json.clone())))?,
            };
            let entry = if entry.remark == Some(Remark::Unattended) {
                entry
            } else {
                self.follow(entry, terms.patience, watch)?
            };
            // Two calls can wait on one ask, but a yes is good once: the slower one asks again.
            if entry.remark != Some(Remark::AlreadyUsed) {
                return Ok(entry);
            }
        }
    }

    pub(super) fn report(&self, caller: &Caller, event: Event) -> Result<Option<Entry>, GateError> {
        Ok(self.call(
            "calls",
            Some(json!(Report {
                task: caller.task.clone(),
                subagent: caller.subagent.clone(),
                event
            })),
        )?)
    }

    pub(super) fn wait(
        &self,
        id: EntryId,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        self.follow(
            self.call("gate_wait", Some(json!({ "id": id, "wait": 0 })))?,
            patience,
            watch,
        )
    }

    pub(super) fn withdraw(&self, id: EntryId) -> Result<Entry, GateError> {
        Ok(self.call("gate_wait", Some(json!({ "id": id, "withdraw": true })))?)
    }

    /// Calls the tool of that name there.
    pub fn forward<T: DeserializeOwned>(
        &self,
        tool: &str,
        arguments: Value,
    ) -> Result<T, GateError> {
        let patient = Self {
            client: http::client(&self.base, Some(Self::JUDGING), 0),
            ..self.clone()
        };
        Ok(patient.call(tool, Some(arguments))?)
    }

    pub(super) fn rules(&self) -> Result<Vec<LayerText>, GateError> {
        #[derive(serde::Deserialize)]
        struct Layers {
            layers: Vec<LayerText>,
        }
        Ok(self.call::<Layers>("rules", None)?.layers)
    }

    fn follow(
        &self,
        mut entry: Entry,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let (started, mut last_reply) = (Instant::now(), Instant::now());
        while entry.outcome == Outcome::Pending {
            let left = patience.map_or(Self::ROUND, |patience| {
                patience.saturating_sub(started.elapsed())
            });
            if left.is_zero() || !watch(&entry) {
                break;
            }
            match self.call(
                "gate_wait",
                Some(json!({ "id": entry.id, "wait": left.min(Self::ROUND).as_secs_f64() })),
            ) {
                // Ids repeat in a store that was replaced, so this reply is about another ask.
                Ok(Entry { at, .. }) if at.timestamp_millis() != entry.at.timestamp_millis() => {
                    return Err(GateError::LostAsk(entry.id));
                }
                Ok(reply) => (entry, last_reply) = (reply, Instant::now()),
                Err(Fault::Away(_)) if last_reply.elapsed() < Self::OUTAGE => {
                    std::thread::sleep(Duration::from_millis(250))
                }
                Err(fault) => return Err(fault.into()),
            }
        }
        Ok(entry)
    }

    fn call<T: DeserializeOwned>(&self, name: &str, arguments: Option<Value>) -> Result<T, Fault> {
        let (url, bearer) = (
            format!("{}api/v1/{name}", self.base),
            format!("Bearer {}", self.token),
        );
        let server = self.base.origin().ascii_serialization();
        let away = |error: ureq::Error| {
            Fault::Away(format!(
                "the gate at {server} did not answer ({error}), so nothing is permitted"
            ))
        };
        let mut response = match arguments {
            Some(json) => self
                .client
                .post(url)
                .header("authorization", bearer)
                .content_type("application/json")
                .send(json.to_string()),
            None => self.client.get(url).header("authorization", bearer).call(),
        }
        .map_err(away)?;
        let (status, body) = (
            response.status(),
            response
                .body_mut()
                .with_config()
                .limit(64 << 20)
                .read_to_string()
                .map_err(away)?,
        );
        if status.is_success() {
            return serde_json::from_str(&body).map_err(|why| {
                Fault::Refused(format!("{server} did not answer as a gate does: {why}"))
            });
        }
        let said = serde_json::from_str::<Value>(&body).ok();
        let said = said
            .as_ref()
            .and_then(|body| body.pointer("/error/message")?.as_str());
        let message = format!(
            "the gate at {server} answered {status}{}",
            said.map(|said| format!(": {said}")).unwrap_or_default()
        );
        Err(if status.is_server_error() {
            Fault::Away(message)
        } else {
            Fault::Refused(message)
        })
    }
}

enum Fault {
    /// Worth another try.
    Away(String),
    Refused(String),
}

impl From<Fault> for GateError {
    fn from((Fault::Away(message) | Fault::Refused(message)): Fault) -> Self {
        Self::Remote(message)
    }
}
