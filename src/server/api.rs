//! The tools, by GET and by POST.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use super::Server;
use super::guard::bearer;
use crate::platform::project::MAX_INPUT_BYTES;
use crate::rules::policy::wire;
use crate::services::gate::Report;
use crate::services::tools::{self, Access, ErrorCode, Session, Tool, ToolError};

impl IntoResponse for ToolError {
    fn into_response(self) -> Response {
        let status = match self.code {
            ErrorCode::BadArgument => StatusCode::BAD_REQUEST,
            ErrorCode::BadFile => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorCode::Unauthorized => StatusCode::UNAUTHORIZED,
            ErrorCode::Forbidden => StatusCode::FORBIDDEN,
            ErrorCode::NotFound => StatusCode::NOT_FOUND,
            ErrorCode::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            ErrorCode::Conflict | ErrorCode::FeedbackConflict => StatusCode::CONFLICT,
            ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::TooManyAsks => StatusCode::TOO_MANY_REQUESTS,
            ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, Json(self.to_json())).into_response()
    }
}

/// Keeps SQLite and waiting off the async threads. A panic becomes a refusal.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let failed = |_| {
        Err(ToolError::new(
            ErrorCode::Unavailable,
            "the check failed inside the server, so nothing is permitted",
        ))
    };
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(failed)
}

pub async fn call(
    State(server): State<Arc<Server>>,
    Path(name): Path<String>,
    request: Request,
) -> Result<Json<Value>, ToolError> {
    run(server, tools::find(&name)?, request, Map::new())
        .await
        .map(Json)
}

/// Calls a tool with the arguments of the query and the body, and those that the route `fixes`.
pub async fn run(
    server: Arc<Server>,
    tool: &'static Tool,
    request: Request,
    fixes: Map<String, Value>,
) -> Result<Value, ToolError> {
    let (parts, body) = request.into_parts();
    if parts.method == Method::HEAD && tool.access == Access::Records {
        return Err(wrong_method().await);
    }
    let body = read(body).await?;
    // Cancelled when the client hangs up, as that drops this future.
    let wanted = server.stopping.child_token();
    let _until_dropped = wanted.clone().drop_guard();
    blocking(move || {
        let entrance = (tool.access != Access::Open)
            .then(|| server.enter(bearer(&parts).as_deref()))
            .transpose()?;
        let enter = || {
            entrance
                .clone()
                .map_or_else(|| server.enter(bearer(&parts).as_deref()), Ok)
        };
        let mut arguments = from_query(tool, &parts)?;
        for (name, value) in from_body(&body)? {
            if arguments.insert(name.clone(), value).is_some() {
                return Err(ToolError::bad(format!(
                    "`{name}` is in both the query and the body: give it once"
                )));
            }
        }
        arguments.extend(fixes);
        tool.call(
            arguments.into(),
            Session {
                enter: &enter,
                watch: &|_| !wanted.is_cancelled(),
                is_cancelled: &|| false,
            },
        )
    })
    .await
}

async fn read(body: axum::body::Body) -> Result<axum::body::Bytes, ToolError> {
    let too_large = |_| {
        ToolError::new(
            ErrorCode::TooLarge,
            "the request is cut short, or larger than the limit of 16 MiB",
        )
    };
    axum::body::to_bytes(body, MAX_INPUT_BYTES)
        .await
        .map_err(too_large)
}

fn from_body(body: &[u8]) -> Result<Map<String, Value>, ToolError> {
    let text = std::str::from_utf8(body)
        .map_err(|_| ToolError::bad("the body is not UTF-8: send JSON"))?;
    if text.trim().is_empty() {
        Ok(Map::new())
    } else {
        Ok(wire::from_text(text)?)
    }
}

/// A query holds only text, so an array or an object comes as its JSON, and a repeated name makes an array.
fn from_query(tool: &Tool, parts: &Parts) -> Result<Map<String, Value>, ToolError> {
    let mut arguments = Map::new();
    for (name, text) in
        url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes())
    {
        let is_compound = tool
            .arguments()
            .any(|(known, schema)| *known == name && is_compound(schema));
        let value = if is_compound && text.trim_start().starts_with(['[', '{']) {
            wire::from_text(&text)
                .map_err(|error| ToolError::bad(format!("`{name}` is {error}")))?
        } else {
            Value::from(text.as_ref())
        };
        match arguments.get_mut(name.as_ref()) {
            Some(Value::Array(earlier)) => earlier.push(value),
            Some(earlier) => *earlier = json!([earlier, value]),
            None => drop(arguments.insert(name.into(), value)),
        }
    }
    Ok(arguments)
}

pub fn is_compound(schema: &Value) -> bool {
    let alternatives = schema
        .get("anyOf")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let kinds = schema.get("type").map(Value::to_string).unwrap_or_default();
    kinds.contains("array") || kinds.contains("object") || alternatives.into_iter().any(is_compound)
}

pub async fn rules(
    State(server): State<Arc<Server>>,
    parts: Parts,
) -> Result<Json<Value>, ToolError> {
    blocking(move || {
        let entrance = server.enter(bearer(&parts).as_deref())?;
        Ok(Json(
            json!({ "layers": entrance.door.rules(&entrance.caller)? }),
        ))
    })
    .await
}

/// For `hook --server`, which tags a call where it runs.
pub async fn calls(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<Json<Value>, ToolError> {
    use crate::records::{Caller, Origin};
    let (parts, body) = request.into_parts();
    let body = read(body).await?;
    blocking(move || {
        let entrance = server.enter(bearer(&parts).as_deref())?;
        let Report {
            task,
            subagent,
            event,
        } = wire::from_value(from_body(&body)?.into())?;
        Ok(Json(json!(entrance.door.report(
            &Caller {
                task,
                subagent,
                origin: Origin::Hook,
                ..entrance.caller
            },
            event
        )?)))
    })
    .await
}

pub async fn not_found() -> ToolError {
    ToolError::new(
        ErrorCode::NotFound,
        "there is no such route: /openapi.json lists them",
    )
}

pub async fn wrong_method() -> ToolError {
    ToolError::new(
        ErrorCode::MethodNotAllowed,
        "this route does not take that method: /openapi.json lists them",
    )
}
