//! The decision check at the routes that its specification names.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Map, Value, json};

use super::{Server, api};
use crate::services::tools::{self, ErrorCode, ToolError};

pub fn routes() -> Router<Arc<Server>> {
    let of_tool = |name: &'static str| {
        move |State(server): State<Arc<Server>>, request: Request| {
            run(server, name, request, Map::new())
        }
    };
    Router::new()
        .route("/alignment/check", post(of_tool("check_proposed_action")))
        .route("/alignment/impact", get(of_tool("decision_impact")))
        .route("/alignment/conflicts/{id}/feedback", post(feedback))
}

async fn run(
    server: Arc<Server>,
    tool: &str,
    request: Request,
    fixes: Map<String, Value>,
) -> Result<Json<Value>, ToolError> {
    api::run(server, tools::find(tool)?, request, fixes)
        .await
        .map(Json)
}

async fn feedback(
    State(server): State<Arc<Server>>,
    Path(id): Path<String>,
    request: Request,
) -> Response {
    match run(
        server,
        "rate_conflict",
        request,
        [("check_event_id".into(), id.into())].into_iter().collect(),
    )
    .await
    {
        // Here the specification has `error` as a plain word.
        Err(ToolError {
            code: code @ ErrorCode::FeedbackConflict,
            message,
        }) => (
            StatusCode::CONFLICT,
            Json(json!({ "error": code, "message": message })),
        )
            .into_response(),
        other => other.into_response(),
    }
}
