//! The routes that serve documents: the starters, the changelog, the skill and the card. None records anything.

use std::sync::Arc;

use axum::extract::{Path, RawQuery, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Map, Value, json};

use super::guard::bearer;
use super::{Server, api, openapi};
use crate::platform::project::today;
use crate::records::aap::{Export, Shape};
use crate::records::{Caller, Entry};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::read_date;
use crate::rules::starter::{Answers, Role};
use crate::services::tools::{self, DISCLAIMER, ErrorCode, ToolError};

const MARKDOWN: [(axum::http::HeaderName, &str); 1] =
    [(CONTENT_TYPE, "text/markdown; charset=utf-8")];

pub fn routes() -> Router<Arc<Server>> {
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

async fn health() -> Json<Value> {
    Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") }))
}

/// The starter that a file name such as `coding.md` stands for.
fn role(file: &str, extension: &str) -> Result<Role, ToolError> {
    Role::named(file.strip_suffix(extension).unwrap_or(file))
        .map_err(|error| ToolError::new(ErrorCode::NotFound, error))
}

async fn starter(Path(file): Path<String>) -> Result<impl IntoResponse, ToolError> {
    let sources = role(&file, ".md")?.draft(&Answers::default(), today())?;
    Ok((MARKDOWN, sources.rules))
}

async fn pack(Path(file): Path<String>) -> Result<impl IntoResponse, ToolError> {
    let text = role(&file, ".json")?.pack_text();
    Ok(([(CONTENT_TYPE, "application/json")], text))
}

async fn changelog(RawQuery(query): RawQuery) -> Result<impl IntoResponse, ToolError> {
    let query = query.unwrap_or_default();
    let since =
        match url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "since") {
            Some((_, text)) => Some(
                read_date(&text).map_err(|error| ToolError::bad(format!("`since`: {error}")))?,
            ),
            None => None,
        };
    Ok((MARKDOWN, tools::changelog(since)))
}

async fn skill(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<impl IntoResponse, ToolError> {
    let arguments = Map::from_iter([("format".to_owned(), json!("skill"))]);
    let result = api::run(server, "build_settings", request, arguments).await?;
    let text = result
        .get("text")
        .and_then(Value::as_str)
        .unwrap_or_default();
    Ok((MARKDOWN, text.to_owned()))
}

async fn card(
    State(server): State<Arc<Server>>,
    parts: Parts,
) -> Result<impl IntoResponse, ToolError> {
    let text = api::blocking(move || card_text(&server, &parts)).await?;
    Ok((
        [(CONTENT_TYPE, "application/aap-alignment-card+json")],
        text,
    ))
}

/// The Alignment Card of the token's project or, with no token, of the one where the server was started.
fn card_text(server: &Server, parts: &Parts) -> Result<String, ToolError> {
    let caller = if bearer(parts).is_some() {
        server.authenticate(parts)?.caller
    } else {
        Caller {
            directory: server.directory.clone(),
            ..Entry::blank().caller()
        }
    };
    let context = server.gate.context_of(&caller)?;
    // A card must not publish rules that the owner never accepted, or that were only partly understood.
    let accepted = context
        .project
        .layers
        .iter()
        .rev()
        .find_map(|layer| layer.accepted_sources());
    let parsed = accepted.map(|sources| ParsedLayer::new(sources, today()));
    let Some(layer) = parsed.filter(|layer| !layer.linted.has_errors()) else {
        return Err(ToolError::new(
            ErrorCode::NotFound,
            "no accepted rules without errors apply where this server runs",
        ));
    };
    let shape = if parts.uri.query() == Some("shape=unified") {
        Shape::Unified
    } else {
        Shape::Legacy
    };
    let export = Export {
        policy: layer.policy(),
        identity: &context.config.identity(),
    };
    Ok(export.card(shape).to_string())
}
