//! What every request passes first: Host, Origin, and its token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::{Host, Url};

use super::Server;
use crate::platform::http::is_loopback;
use crate::records::{Caller, Origin};
use crate::services::gate::GateClient;
use crate::services::tools::{CallerSession, ErrorCode, FORMAT_VERSION, ToolError};

pub async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = match server.admit(&parts).await {
        Ok(()) => next.run(Request::from_parts(parts, body)).await,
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

fn header<'a>(parts: &'a Parts, name: &str) -> Option<&'a str> {
    parts
        .headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

/// The secret that a request carries.
pub fn bearer(parts: &Parts) -> Option<String> {
    let (scheme, secret) = header(parts, "authorization")?.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| secret.trim().into())
}

impl Server {
    async fn admit(self: &Arc<Self>, parts: &Parts) -> Result<(), ToolError> {
        let forbidden = |why: &str| Err(ToolError::new(ErrorCode::Forbidden, why));
        let host =
            header(parts, "host").and_then(|host| Url::parse(&format!("http://{host}")).ok());
        let is_listed = host.as_ref().and_then(Url::host_str).is_some_and(|name| {
            self.hosts
                .iter()
                .any(|ours| ours.eq_ignore_ascii_case(name))
        });
        let is_local = host.as_ref().is_some_and(is_loopback);
        // A web page can point a name of its own at this machine, but not an address.
        let is_address = matches!(
            host.as_ref().and_then(Url::host),
            Some(Host::Ipv4(_) | Host::Ipv6(_))
        );
        if !(is_local || is_listed || (is_address && !self.is_loopback)) {
            return forbidden(
                "this server does not answer to that Host: start it with `--host NAME` to add a name",
            );
        }
        let is_own = |origin: &str| {
            origin.split_once("://").map(|(_, authority)| authority) == header(parts, "host")
        };
        let is_from_a_page = matches!(
            header(parts, "sec-fetch-site"),
            Some("cross-site" | "same-site")
        );
        if is_from_a_page || !header(parts, "origin").is_none_or(is_own) {
            return forbidden("web pages may not use this server: call it from a program");
        }
        // What comes through a proxy is from off loopback too.
        let is_proxied = ["forwarded", "x-forwarded-for"]
            .iter()
            .any(|name| parts.headers.contains_key(*name));
        if !self.is_loopback || !is_local || is_proxied {
            let (server, secret) = (self.clone(), bearer(parts));
            super::api::blocking(move || server.enter(secret.as_deref())).await?;
        }
        Ok(())
    }

    /// A token's holder works in the token's project, under the token's name.
    pub fn enter(&self, secret: Option<&str>) -> Result<CallerSession, ToolError> {
        let refusal = |why| {
            ToolError::new(
                ErrorCode::Unauthorized,
                format!("{why}: the owner makes one with `alignment token add`"),
            )
        };
        let secret = secret
            .ok_or_else(|| refusal("this needs a token, sent as `Authorization: Bearer TOKEN`"))?;
        let token = self
            .gate
            .token(secret)?
            .ok_or_else(|| refusal("the token is unknown or was revoked"))?;
        let caller = Caller {
            agent: token.name,
            subagent: None,
            task: None,
            directory: token.directory,
            origin: Origin::SelfReported,
        };
        Ok(CallerSession {
            door: GateClient::Local(self.gate.clone()),
            caller,
            by_token: true,
        })
    }
}
