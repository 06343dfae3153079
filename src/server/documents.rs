//! The routes that serve fixed text.

use std::sync::Arc;

use axum::extract::{Path, RawQuery, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{Server, api, openapi};
use crate::platform::project::today;
use crate::records::{Caller, Entry};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::read_date;
use crate::rules::starter::{Answers, Role};
use crate::services::tools::{self, DISCLAIMER, ErrorCode, ToolError};

const MARKDOWN: [(axum::http::HeaderName, &str); 1] =
    [(CONTENT_TYPE, "text/markdown; charset=utf-8")];

pub fn routes() -> Router<Arc<Server>> {
    let health = || async { Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") })) };
    Router::new()
        .route("/health", get(health))
        .route("/healthz", get(health))
        .route("/openapi.json", get(|| async { Json(openapi::document()) }))
        .route(
            "/terms",
            get(|| async { format!("{DISCLAIMER}\n\n{}", include_str!("../../LICENSE")) }),
        )
        .route(
            "/api/v1/settings",
            get(|| async { Json(tools::catalogue()) }),
        )
        .route("/starters", get(|| async { Json(tools::starter_list()) }))
        .route("/starters/{file}", get(starter))
        .route("/evals/{file}", get(pack))
        .route("/changelog.md", get(changelog))
        .route("/.well-known/alignment-card.json", get(card))
        .route("/skill.md", get(skill))
}

fn role(file: &str, extension: &str) -> Result<Role, ToolError> {
    Role::named(file.strip_suffix(extension).unwrap_or(file))
        .map_err(|error| ToolError::new(ErrorCode::NotFound, error))
}

async fn starter(Path(file): Path<String>) -> Result<impl IntoResponse, ToolError> {
    Ok((
        MARKDOWN,
        role(&file, ".md")?
            .draft(&Answers::default(), today())?
            .rules,
    ))
}

async fn pack(Path(file): Path<String>) -> Result<impl IntoResponse, ToolError> {
    Ok((
        [(CONTENT_TYPE, "application/json")],
        role(&file, ".json")?.pack_text(),
    ))
}

async fn changelog(RawQuery(query): RawQuery) -> Result<impl IntoResponse, ToolError> {
    let since = url::form_urlencoded::parse(query.as_deref().unwrap_or_default().as_bytes())
        .find(|(name, _)| name == "since");
    let since = since
        .map(|(_, text)| read_date(&text))
        .transpose()
        .map_err(|error| ToolError::bad(format!("`since`: {error}")))?;
    Ok((MARKDOWN, tools::changelog(since)))
}

async fn skill(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<impl IntoResponse, ToolError> {
    let whole = [("format".to_owned(), json!("skill"))]
        .into_iter()
        .collect();
    let built = api::run(server, tools::find("build_settings")?, request, whole).await?;
    Ok((
        MARKDOWN,
        built
            .get("text")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned(),
    ))
}

/// Of the accepted rules: the token's project's, or else those where the server was started.
async fn card(
    State(server): State<Arc<Server>>,
    parts: axum::http::request::Parts,
) -> Result<impl IntoResponse, ToolError> {
    use crate::records::aap::{Export, Shape};
    let card = api::blocking(move || {
        let caller = super::guard::bearer(&parts)
            .map(|secret| server.enter(Some(&secret)))
            .transpose()?
            .map(|entrance| entrance.caller);
        let here = Caller {
            directory: server.directory.clone(),
            ..Entry::blank().caller()
        };
        let applying = server.gate.applying(&caller.unwrap_or(here))?;
        let accepted = applying
            .project
            .layers
            .iter()
            .rev()
            .find_map(|found| found.accepted_sources());
        let reading = accepted
            .map(|sources| ParsedLayer::new(sources, today()))
            .filter(|reading| !reading.linted.has_errors());
        let reading = reading.ok_or_else(|| {
            ToolError::new(
                ErrorCode::NotFound,
                "no accepted rules without errors apply where this server runs",
            )
        })?;
        let shape = if parts.uri.query() == Some("shape=unified") {
            Shape::Unified
        } else {
            Shape::Legacy
        };
        Ok(Export {
            policy: reading.policy(),
            identity: &applying.config.identity(),
        }
        .card(shape))
    });
    Ok((
        [(CONTENT_TYPE, "application/aap-alignment-card+json")],
        card.await?.to_string(),
    ))
}
