//! The decision check at the routes that its specification names.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Map, Value, json};

use super::{Server, api};
use crate::services::tools::{ErrorCode, ToolError};

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/alignment/check", post(check))
        .route("/alignment/impact", get(impact))
        .route("/alignment/conflicts/{id}/feedback", post(feedback))
}

async fn check(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<Json<Value>, ToolError> {
    api::run(server, "check_proposed_action", request, Map::new())
        .await
        .map(Json)
}

async fn impact(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<Json<Value>, ToolError> {
    api::run(server, "decision_impact", request, Map::new())
        .await
        .map(Json)
}

async fn feedback(
    State(server): State<Arc<Server>>,
    Path(id): Path<String>,
    request: Request,
) -> Response {
    let arguments = Map::from_iter([("check_event_id".to_owned(), Value::from(id))]);
    match api::run(server, "rate_conflict", request, arguments).await {
        Ok(result) => Json(result).into_response(),
        // For this one failure, the specification has `error` as a plain word.
        Err(error) if matches!(error.code, ErrorCode::FeedbackConflict) => {
            let body = json!({ "error": error.code, "message": error.message });
            (StatusCode::CONFLICT, Json(body)).into_response()
        }
        Err(error) => error.into_response(),
    }
}
