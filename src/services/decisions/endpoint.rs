//! Any OpenAI-compatible chat endpoint as the judge. Hosted ones refuse parts of a request that local ones need.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::http::StatusCode;
use url::Url;

use super::question::{INSTRUCTIONS, Question};
use super::verdict::Failure;
use crate::base::{join, on_one_line};
use crate::platform::http;
use crate::platform::project::JudgeConfig;
use crate::records::{Doubt, mask_prose};

/// What makes a reply steadier, and can be left out if the server refuses it.
const OPTIONAL_FIELDS: [&str; 2] = ["temperature", "response_format"];
const MAX_RETRIES: u32 = 3;
const USUAL_RETRY_DELAY: Duration = Duration::from_secs(1);
const MAX_MESSAGE_CHARS: usize = 200;

struct Response {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: String,
}

pub struct Endpoint {
    url: Url,
    model: String,
    key: Option<String>,
}

impl Endpoint {
    pub fn new(url: &str, config: &JudgeConfig) -> Result<Self, Failure> {
        let base = url
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions");
        let mut url: Url = base.parse().map_err(|error| {
            Failure::new(
                Doubt::Error,
                format!("The judge's `url` cannot be used: {error}."),
            )
        })?;
        let prefix = if url.path() == "/" { "/v1" } else { url.path() };
        let path = format!("{prefix}/chat/completions");
        url.set_path(&path);
        Ok(Self {
            url,
            model: config.model.clone().unwrap_or_default(),
            key: std::env::var(&config.key_env)
                .ok()
                .filter(|key| !key.trim().is_empty()),
        })
    }

    /// Returns what the model wrote.
    pub fn ask(&self, question: &Question<'_>, deadline: Instant) -> Result<String, Failure> {
        let mut request = json!({
            "model": self.model,
            "temperature": 0,
            "messages": [{ "role": "system", "content": INSTRUCTIONS }, { "role": "user", "content": question.data() }],
            "response_format": {
                "type": "json_schema",
                "json_schema": { "name": "judgements", "strict": true, "schema": question.schema() },
            },
        });
        let mut retries = 0;
        loop {
            let response = self.post(&request, deadline)?;
            let delay = response.retry_after.unwrap_or(USUAL_RETRY_DELAY);
            let can_wait =
                retries < MAX_RETRIES && delay < deadline.saturating_duration_since(Instant::now());
            match response.status.as_u16() {
                200..300 => return Ok(content_of(&response.body)),
                400 | 422 if drop_refused_field(&mut request, &response.body) => {}
                429 | 503 if can_wait => {
                    retries += 1;
                    std::thread::sleep(delay);
                }
                _ => return Err(self.refusal(&response)),
            }
        }
    }

    fn post(&self, request: &Value, deadline: Instant) -> Result<Response, Failure> {
        let time_left = deadline.saturating_duration_since(Instant::now());
        let mut post = http::client(&self.url, Some(time_left), 0).post(self.url.as_str());
        if let Some(key) = &self.key {
            post = post.header("authorization", format!("Bearer {}", key.trim()));
        }
        let mut response = post
            .content_type("application/json")
            .send(request.to_string())
            .map_err(|error| self.transport_failure(error))?;
        let retry_after = response.headers().get("retry-after");
        Ok(Response {
            status: response.status(),
            retry_after: retry_after.and_then(|value| read_retry_after(value.to_str().ok()?)),
            body: response
                .body_mut()
                .read_to_string()
                .map_err(|error| self.transport_failure(error))?,
        })
    }

    fn refusal(&self, response: &Response) -> Failure {
        let cause = match response.status.as_u16() {
            // The body is left out, as some servers repeat a part of the key in it.
            401 | 403 => "check the key".into(),
            404 => "check its `url` and its `model`".into(),
            429 => "its rate limit or its quota is used up".into(),
            _ => self.own_words(&response.body),
        };
        let message = format!(
            "The judge at {} answered {}: {cause}.",
            self.origin(),
            response.status
        );
        Failure::new(Doubt::Error, message)
    }

    fn own_words(&self, body: &str) -> String {
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let message = body.pointer("/error/message").or(body.get("error"));
        let mut message = message
            .and_then(Value::as_str)
            .unwrap_or("it gave no reason")
            .to_owned();
        if let Some(key) = &self.key {
            message = message.replace(key.trim(), "the key");
        }
        on_one_line(&mask_prose(&message), MAX_MESSAGE_CHARS)
    }

    /// The address for messages, without a path or a password.
    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    fn transport_failure(&self, error: ureq::Error) -> Failure {
        let origin = self.origin();
        match error {
            ureq::Error::Timeout(_) => Failure::new(
                Doubt::Timeout,
                format!("The judge at {origin} did not answer in time."),
            ),
            error => Failure::new(
                Doubt::Error,
                format!("The judge at {origin} could not be reached: {error}."),
            ),
        }
    }
}

/// Drops the optional field that the error names, or else the last that is left. Returns false if none is.
fn drop_refused_field(request: &mut Value, error: &str) -> bool {
    let Some(fields) = request.as_object_mut() else {
        return false;
    };
    let mut left = OPTIONAL_FIELDS.to_vec();
    left.retain(|name| fields.contains_key(*name));
    let named = left.iter().find(|name| error.contains(**name));
    named
        .or(left.last())
        .and_then(|name| fields.shift_remove(*name))
        .is_some()
}

/// It is a number of seconds, or a date.
fn read_retry_after(text: &str) -> Option<Duration> {
    match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let moment = chrono::DateTime::parse_from_rfc2822(text).ok()?;
            (moment.to_utc() - chrono::Utc::now()).to_std().ok()
        }
    }
}

/// The content is a string, or a list of parts of which some are the model's thinking.
fn content_of(body: &str) -> String {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    match body.pointer("/choices/0/message/content") {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(parts)) => {
            let written = parts
                .iter()
                .filter(|part| part["type"] != "thinking" && part["type"] != "reasoning");
            join(
                written.filter_map(|part| part["text"].as_str().or(part.as_str())),
                "",
            )
        }
        _ => String::new(),
    }
}
