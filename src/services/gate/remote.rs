//! A gate on another machine, reached through the routes that `alignment serve` offers.
//!
//! INVARIANT: a server that is away, or that answers anything but an entry, is an error and never a yes.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::StatusCode;
use url::Url;

use super::decision_points::{Deciding, Objection};
use super::{
    AskOptions, Checked, Event, GateError, LayerText, Report, Request, Steering, TaskEvent,
    TaskReport, Watch,
};
use crate::platform::http;
use crate::platform::project::Home;
use crate::records::score::Row;
use crate::records::{Caller, Entry, EntryId, Outcome, Remark};
use crate::rules::policy::wire::with;
use crate::rules::policy::{Action, Judgement};

/// How long the server may hold one request. It is short, so that a cancelled wait ends soon.
const ROUND: Duration = Duration::from_secs(2);
/// How long beyond that a reply may take.
const SLACK: Duration = Duration::from_secs(8);
/// How long a wait outlasts a server that is away, as it is during a restart.
const MAX_OUTAGE: Duration = Duration::from_secs(20);
const RETRY_PAUSE: Duration = Duration::from_millis(250);
/// How long a decision check may take, with the loading of its judge.
const FORWARD_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_REPLY_BYTES: u64 = 64 << 20;

/// Why a gate on another machine gave no result.
#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("the gate at {server} did not answer ({cause}), so nothing is permitted")]
    Unreachable {
        server: String,
        cause: Box<ureq::Error>,
    },
    #[error("the gate at {server} answered {status}{}", after_colon(.message.as_deref()))]
    Failed {
        server: String,
        status: StatusCode,
        /// The code and the message of the server's own error, if it sent one.
        code: Option<String>,
        message: Option<String>,
    },
    #[error("{server} did not answer as a gate does: {cause}")]
    NotAGate {
        server: String,
        cause: serde_json::Error,
    },
    #[error("the gate gave no outcome")]
    NoOutcome,
}

fn after_colon(message: Option<&str>) -> String {
    match message {
        Some(message) => format!(": {message}"),
        None => String::new(),
    }
}

impl RemoteError {
    /// The code that the server gave its own error.
    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Failed { code, .. } => code.as_deref(),
            _ => None,
        }
    }

    fn is_worth_retrying(&self) -> bool {
        match self {
            Self::Unreachable { .. } => true,
            Self::Failed { status, .. } => status.is_server_error(),
            Self::NotAGate { .. } | Self::NoOutcome => false,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Remote {
    base: Url,
    token: String,
    client: ureq::Agent,
    /// This machine's folders, which calls are tagged against.
    home: Home,
}

impl Remote {
    /// The URL may end in `/api/v1` or not.
    pub fn new(mut base: Url, token: String, home: Home) -> Self {
        let root = base
            .path()
            .trim_end_matches('/')
            .trim_end_matches("/api/v1");
        base.set_path(&format!("{root}/"));
        // No redirects are followed, so that the token goes to no other host.
        let client = http::client(&base, Some(ROUND + SLACK), 0);
        Self {
            base,
            token,
            client,
            home,
        }
    }

    pub(super) fn home(&self) -> &Home {
        &self.home
    }

    pub(super) fn check(&self, caller: &Caller, request: &Request) -> Result<Checked, GateError> {
        // A gate of release 0.1.0 has no house rules, and would refuse the event.
        if let Request::Action(action) = request
            && !action.step.call.has_no_parts()
            && self
                .rules()?
                .iter()
                .any(|layer| layer.house_rules.is_some())
        {
            return self.check_call(caller, action);
        }
        let arguments = with(json!(request), json!({ "task": caller.task }));
        Ok(self.post("gate_check", &arguments)?)
    }

    /// `gate_check` takes a step alone, and house rules need the call's parts.
    fn check_call(&self, caller: &Caller, action: &Action) -> Result<Checked, GateError> {
        let event = Event::Check {
            action: action.clone().into(),
            tags: action.tags.clone(),
            call: action.step.call.clone().into(),
        };
        let entry = self.report(caller, event)?.ok_or(RemoteError::NoOutcome)?;
        let judgement = Judgement {
            verdict: entry.verdict,
            mode: entry.mode,
            reasons: entry.reasons,
            limits: entry.limits,
        };
        Ok(Checked::action(judgement.distinct(), action))
    }

    pub(super) fn ask(
        &self,
        caller: &Caller,
        request: &Request,
        options: AskOptions,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let timeout = options.deadline.map(|deadline| deadline.as_secs_f64());
        let arguments = with(
            json!(request),
            json!({ "task": caller.task, "timeout": timeout, "wait": 0 }),
        );
        self.submit_and_wait(
            || Ok(self.post("gate_ask", &arguments)?),
            options.patience,
            watch,
        )
    }

    pub(super) fn ask_for_hook(
        &self,
        caller: &Caller,
        call: &Event,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let submit = || {
            Ok(self
                .report(caller, call.clone())?
                .ok_or(RemoteError::NoOutcome)?)
        };
        self.submit_and_wait(submit, None, watch)
    }

    fn submit_and_wait(
        &self,
        submit: impl Fn() -> Result<Entry, GateError>,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        loop {
            let entry = submit()?;
            if entry.remark == Some(Remark::Unattended) {
                return Ok(entry);
            }
            let news = entry.news.clone();
            let mut entry = self.poll(entry, patience, watch)?;
            entry.news = news;
            // Two calls can wait on one ask, but a yes is good once: the slower one asks again.
            if entry.remark != Some(Remark::AlreadyUsed) {
                return Ok(entry);
            }
        }
    }

    pub(super) fn report(&self, caller: &Caller, event: Event) -> Result<Option<Entry>, GateError> {
        let report = Report {
            task: caller.task.clone(),
            subagent: caller.subagent.clone(),
            event,
        };
        Ok(self.post("calls", &json!(report))?)
    }

    pub(super) fn steer(&self, caller: &Caller, event: TaskEvent) -> Result<Steering, GateError> {
        let report = TaskReport {
            task: caller.task.clone(),
            event,
        };
        match self.post("tasks", &json!(report)) {
            // A gate of release 0.1.0 has neither pauses nor notes.
            Err(RemoteError::Failed {
                status: StatusCode::NOT_FOUND,
                ..
            }) => Ok(Steering::default()),
            reply => Ok(reply?),
        }
    }

    pub(super) fn object(
        &self,
        caller: &Caller,
        deciding: Deciding,
    ) -> Result<Option<Objection>, GateError> {
        Ok(self
            .patient()
            .steer(caller, TaskEvent::Deciding(deciding))?
            .objection)
    }

    /// The same gate, with time for a judge to answer.
    fn patient(&self) -> Self {
        Self {
            client: http::client(&self.base, Some(FORWARD_TIMEOUT), 0),
            ..self.clone()
        }
    }

    pub(super) fn wait(
        &self,
        id: EntryId,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let entry = self.post("gate_wait", &json!({ "id": id, "wait": 0 }))?;
        self.poll(entry, patience, watch)
    }

    pub(super) fn withdraw(&self, id: EntryId) -> Result<Entry, GateError> {
        Ok(self.post("gate_wait", &json!({ "id": id, "withdraw": true }))?)
    }

    pub(super) fn record_results(&self, caller: &Caller, rows: &[Row]) -> Result<(), GateError> {
        self.forward::<Value>(
            "record_results",
            json!({ "task": caller.task, "results": rows }),
        )?;
        Ok(())
    }

    /// Calls the tool of that name there, and gives it time to load a judge.
    pub fn forward<T: DeserializeOwned>(
        &self,
        tool: &str,
        arguments: Value,
    ) -> Result<T, GateError> {
        Ok(self.patient().post(tool, &arguments)?)
    }

    pub(super) fn rules(&self) -> Result<Vec<LayerText>, GateError> {
        #[derive(Deserialize)]
        struct Rules {
            layers: Vec<LayerText>,
        }
        let rules: Rules = self.get("rules")?;
        Ok(rules.layers)
    }

    /// Asks the server again and again until the entry has an outcome, or the caller has had enough.
    fn poll(
        &self,
        mut entry: Entry,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let started = Instant::now();
        let mut last_reply = started;
        while entry.outcome == Outcome::Pending {
            let round = match patience {
                Some(patience) => patience.saturating_sub(started.elapsed()).min(ROUND),
                None => ROUND,
            };
            if round.is_zero() || !watch(&entry) {
                break;
            }
            match self.post::<Entry>(
                "gate_wait",
                &json!({ "id": entry.id, "wait": round.as_secs_f64() }),
            ) {
                // Ids repeat in a store that was replaced, so this reply is about another ask.
                Ok(reply) if reply.at.timestamp_millis() != entry.at.timestamp_millis() => {
                    return Err(GateError::LostAsk(entry.id));
                }
                Ok(reply) => {
                    entry = reply;
                    last_reply = Instant::now();
                }
                Err(error) if error.is_worth_retrying() && last_reply.elapsed() < MAX_OUTAGE => {
                    std::thread::sleep(RETRY_PAUSE);
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(entry)
    }

    fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, RemoteError> {
        let request = self
            .client
            .get(self.url(route))
            .header("authorization", self.bearer());
        self.read_reply(request.call())
    }

    fn post<T: DeserializeOwned>(&self, route: &str, arguments: &Value) -> Result<T, RemoteError> {
        let request = self
            .client
            .post(self.url(route))
            .header("authorization", self.bearer())
            .content_type("application/json");
        self.read_reply(request.send(arguments.to_string()))
    }

    fn read_reply<T: DeserializeOwned>(
        &self,
        response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
    ) -> Result<T, RemoteError> {
        let mut response = response.map_err(|cause| self.unreachable(cause))?;
        let status = response.status();
        let body = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_BYTES)
            .read_to_string()
            .map_err(|cause| self.unreachable(cause))?;
        let server = self.server();
        if status.is_success() {
            return serde_json::from_str(&body)
                .map_err(|cause| RemoteError::NotAGate { server, cause });
        }
        let body: Value = serde_json::from_str(&body).unwrap_or_default();
        Err(RemoteError::Failed {
            server,
            status,
            code: text_at(&body, "/error/code"),
            message: text_at(&body, "/error/message"),
        })
    }

    fn unreachable(&self, cause: ureq::Error) -> RemoteError {
        RemoteError::Unreachable {
            server: self.server(),
            cause: Box::new(cause),
        }
    }

    /// For messages: without the path, or a password that the URL may hold.
    fn server(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    fn url(&self, route: &str) -> String {
        format!("{}api/v1/{route}", self.base)
    }

    fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }
}

fn text_at(json: &Value, pointer: &str) -> Option<String> {
    Some(json.pointer(pointer)?.as_str()?.to_owned())
}
