//! The checks that every request passes first: its Host, its Origin, its token and its size.
//!
//! They must never let in a web page, or anyone off this machine who has no token.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::{Host, Url};

use super::Server;
use crate::platform::http::is_loopback;
use crate::platform::project::MAX_INPUT_BYTES;
use crate::records::{Caller, Origin};
use crate::rules::policy::wire::count_values;
use crate::services::gate::GateClient;
use crate::services::tools::{self, Access, CallerSession, ErrorCode, FORMAT_VERSION, ToolError};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// A body up to this size costs so little that its token is checked only once, by its route.
const SMALL_BODY_BYTES: usize = 64 << 10;
/// A parsed value takes fifty times the room of its text.
const MAX_VALUES: usize = 1_000_000;

/// Refuses a request or passes it on, and adds the headers that every response has.
pub async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = match server.admit_with_body(&parts, body).await {
        Ok(body) => next.run(Request::from_parts(parts, body.into())).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(
        HeaderName::from_static("x-md-version"),
        HeaderValue::from_static(FORMAT_VERSION),
    );
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// A header that is not text counts as empty, so that it fails a check instead of skipping it.
fn header<'a>(parts: &'a Parts, name: &str) -> Option<&'a str> {
    parts
        .headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

/// The secret that a request carries.
pub fn bearer(parts: &Parts) -> Option<&str> {
    let (scheme, secret) = header(parts, "authorization")?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        Some(secret.trim())
    } else {
        None
    }
}

fn requested_host(parts: &Parts) -> Option<Url> {
    Url::parse(&format!("http://{}", header(parts, "host")?)).ok()
}

fn is_from_web_page(parts: &Parts) -> bool {
    if matches!(
        header(parts, "sec-fetch-site"),
        Some("cross-site" | "same-site")
    ) {
        return true;
    }
    let Some(origin) = header(parts, "origin") else {
        return false;
    };
    let authority = origin.split_once("://").map(|(_, authority)| authority);
    authority != header(parts, "host")
}

fn is_proxied(parts: &Parts) -> bool {
    parts.headers.contains_key("forwarded") || parts.headers.contains_key("x-forwarded-for")
}

fn unauthorized(cause: &str) -> ToolError {
    ToolError::new(
        ErrorCode::Unauthorized,
        format!("{cause}: the owner makes one with `alignment token add`"),
    )
}

/// The tools that only read a text need no token on loopback, and MCP asks for one tool by tool.
fn needs_token(path: &str) -> bool {
    match path.strip_prefix("/api/v1/") {
        Some(name) => !tools::find(name).is_ok_and(|tool| tool.access == Access::Open),
        None => path != "/mcp",
    }
}

fn too_large(cause: &str) -> ToolError {
    ToolError::new(ErrorCode::TooLarge, format!("the request {cause}"))
}

impl Server {
    /// A stranger is refused before a long body is read.
    async fn admit_with_body(
        self: &Arc<Self>,
        parts: &Parts,
        body: Body,
    ) -> Result<Bytes, ToolError> {
        self.admit(parts).await?;
        let is_small = body
            .size_hint()
            .upper()
            .is_some_and(|size| size <= SMALL_BODY_BYTES as u64);
        if !is_small && needs_token(parts.uri.path()) {
            self.require_token(parts).await?;
        }
        let read = tokio::time::timeout(BODY_TIMEOUT, to_bytes(body, MAX_INPUT_BYTES)).await;
        let Ok(Ok(body)) = read else {
            return Err(too_large(
                "is cut short, or larger than the limit of 16 MiB",
            ));
        };
        if !is_small && count_values(&String::from_utf8_lossy(&body)) > MAX_VALUES {
            return Err(too_large(
                "holds more than 1,000,000 values: send it in parts",
            ));
        }
        Ok(body)
    }

    async fn require_token(self: &Arc<Self>, parts: &Parts) -> Result<(), ToolError> {
        let server = self.clone();
        let secret = bearer(parts).map(String::from);
        super::api::blocking(move || server.session_for(secret.as_deref())).await?;
        Ok(())
    }

    async fn admit(self: &Arc<Self>, parts: &Parts) -> Result<(), ToolError> {
        // A web page can point a name of its own at this machine, which is DNS rebinding.
        let Some(host) = requested_host(parts).filter(|host| self.answers_to(host)) else {
            return Err(ToolError::new(
                ErrorCode::Forbidden,
                "this server does not answer to that Host: start it with `--host NAME` to add a name",
            ));
        };
        // Any page that the owner opens could otherwise send requests to loopback.
        if is_from_web_page(parts) {
            return Err(ToolError::new(
                ErrorCode::Forbidden,
                "web pages may not use this server: call it from a program",
            ));
        }
        // A request through a proxy arrives on loopback, but can come from anywhere.
        let is_local = self.is_loopback && is_loopback(&host) && !is_proxied(parts);
        if !is_local {
            self.require_token(parts).await?;
        }
        Ok(())
    }

    fn answers_to(&self, host: &Url) -> bool {
        let is_listed = host.host_str().is_some_and(|name| {
            self.hosts
                .iter()
                .any(|listed| listed.eq_ignore_ascii_case(name))
        });
        // An address cannot be rebound as a name can.
        let is_address = matches!(host.host(), Some(Host::Ipv4(_) | Host::Ipv6(_)));
        is_loopback(host) || is_listed || (is_address && !self.is_loopback)
    }

    /// The session of the token that a request carries.
    pub(super) fn authenticate(&self, parts: &Parts) -> Result<CallerSession, ToolError> {
        self.session_for(bearer(parts))
    }

    /// A token's holder works in the token's project, under the token's name.
    pub(super) fn session_for(&self, secret: Option<&str>) -> Result<CallerSession, ToolError> {
        let Some(secret) = secret else {
            return Err(unauthorized(
                "this needs a token, sent as `Authorization: Bearer TOKEN`",
            ));
        };
        let Some(token) = self.gate.token(secret)? else {
            return Err(unauthorized("the token is unknown or was revoked"));
        };
        let caller = Caller {
            agent: token.name,
            subagent: None,
            task: None,
            directory: token.directory,
            origin: Origin::SelfReported,
        };
        Ok(CallerSession {
            client: GateClient::Local(self.gate.clone()),
            caller: caller.bounded(),
            by_token: true,
        })
    }
}
