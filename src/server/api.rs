//! The tools over HTTP, by GET and by POST. No failure may ever look like a result.

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::Server;
use crate::platform::project::MAX_INPUT_BYTES;
use crate::records::{Caller, Origin};
use crate::rules::policy::wire;
use crate::services::gate::{Report, TaskReport};
use crate::services::tools::{self, Access, CallerSession, ErrorCode, Session, Tool, ToolError};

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
        let body = Json(self.to_json());
        if status == StatusCode::UNAUTHORIZED {
            return (status, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response();
        }
        (status, body).into_response()
    }
}

/// Keeps SQLite and waiting off the async threads. A panic becomes a refusal.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(_) => Err(ToolError::new(
            ErrorCode::Unavailable,
            "the check failed inside the server, so nothing is permitted",
        )),
    }
}

/// Calls the tool that the path names.
pub async fn call(
    State(server): State<Arc<Server>>,
    Path(name): Path<String>,
    request: Request,
) -> Result<Json<Value>, ToolError> {
    run(server, &name, request, Map::new()).await.map(Json)
}

/// Calls a tool with the arguments of the query and the body. The route's own arguments override both.
pub async fn run(
    server: Arc<Server>,
    tool_name: &str,
    request: Request,
    route_arguments: Map<String, Value>,
) -> Result<Value, ToolError> {
    let tool = tools::find(tool_name)?;
    let (parts, body) = request.into_parts();
    // A HEAD request would open an ask or record a spend whose answer nobody sees.
    if parts.method == Method::HEAD && tool.access == Access::Records {
        return Err(wrong_method().await);
    }
    let body = read_body(body).await?;
    let came_at = Instant::now();
    // A client that hangs up drops this future, and the guard then ends the wait.
    let abandoned = server.stopping.child_token();
    let _guard = abandoned.clone().drop_guard();
    blocking(move || {
        // The token comes before the arguments, so that a stranger gets nothing but a refusal.
        let session = match tool.access {
            Access::Open => None,
            _ => Some(server.authenticate(&parts)?),
        };
        let mut arguments = request_arguments(tool, &parts, &body)?;
        arguments.extend(route_arguments);
        tool.call(
            arguments.into(),
            Session {
                came_at,
                enter: &|| session_or_authenticate(session.as_ref(), &server, &parts),
                watch: &|_| !abandoned.is_cancelled(),
                is_cancelled: &|| false,
            },
        )
    })
    .await
}

/// An open tool needs a token only for some of its arguments, and so asks for the session late.
fn session_or_authenticate(
    session: Option<&CallerSession>,
    server: &Server,
    parts: &Parts,
) -> Result<CallerSession, ToolError> {
    match session {
        Some(session) => Ok(session.clone()),
        None => server.authenticate(parts),
    }
}

/// The guard has read it already, within its limits.
async fn read_body(body: Body) -> Result<Bytes, ToolError> {
    axum::body::to_bytes(body, MAX_INPUT_BYTES)
        .await
        .map_err(ToolError::bad)
}

fn request_arguments(
    tool: &Tool,
    parts: &Parts,
    body: &[u8],
) -> Result<Map<String, Value>, ToolError> {
    let mut arguments = query_arguments(tool, parts)?;
    for (name, value) in body_arguments(body)? {
        // To pick one of two values could judge another action than the one that is meant.
        if arguments.contains_key(&name) {
            return Err(ToolError::bad(format!(
                "`{name}` is in both the query and the body: give it once"
            )));
        }
        arguments.insert(name, value);
    }
    Ok(arguments)
}

fn body_arguments(body: &[u8]) -> Result<Map<String, Value>, ToolError> {
    let text = std::str::from_utf8(body)
        .map_err(|_| ToolError::bad("the body is not UTF-8: send JSON"))?;
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    Ok(wire::from_text(text)?)
}

/// A query holds only text, so an array or an object comes as its JSON, and a repeated name makes an array.
fn query_arguments(tool: &Tool, parts: &Parts) -> Result<Map<String, Value>, ToolError> {
    let query = parts.uri.query().unwrap_or_default();
    let mut arguments = Map::new();
    for (name, text) in url::form_urlencoded::parse(query.as_bytes()) {
        let value = query_value(tool, &name, &text)?;
        match arguments.get_mut(name.as_ref()) {
            Some(Value::Array(earlier)) => earlier.push(value),
            Some(earlier) => *earlier = json!([earlier, value]),
            None => {
                arguments.insert(name.into(), value);
            }
        }
    }
    Ok(arguments)
}

fn query_value(tool: &Tool, name: &str, text: &str) -> Result<Value, ToolError> {
    let takes_json = tool
        .arguments()
        .any(|(argument, schema)| argument == name && is_compound(schema));
    if takes_json && text.trim_start().starts_with(['[', '{']) {
        wire::from_text(text).map_err(|error| ToolError::bad(format!("`{name}` is {error}")))
    } else {
        Ok(Value::from(text))
    }
}

/// Whether a schema allows an array or an object.
pub fn is_compound(schema: &Value) -> bool {
    let types = schema.get("type").map(Value::to_string).unwrap_or_default();
    if types.contains("array") || types.contains("object") {
        return true;
    }
    match schema.get("anyOf") {
        Some(Value::Array(alternatives)) => alternatives.iter().any(is_compound),
        _ => false,
    }
}

/// The rules in force for the token's project.
pub async fn rules(
    State(server): State<Arc<Server>>,
    parts: Parts,
) -> Result<Json<Value>, ToolError> {
    blocking(move || {
        let session = server.authenticate(&parts)?;
        let layers = session.client.rules(&session.caller)?;
        Ok(Json(json!({ "layers": layers })))
    })
    .await
}

/// Reads what one of our own clients posts, and handles it in the session of its token.
async fn from_own_client<T: DeserializeOwned>(
    server: Arc<Server>,
    request: Request,
    handle: impl FnOnce(CallerSession, T) -> Result<Value, ToolError> + Send + 'static,
) -> Result<Json<Value>, ToolError> {
    let (parts, body) = request.into_parts();
    let body = read_body(body).await?;
    blocking(move || {
        let session = server.authenticate(&parts)?;
        handle(session, wire::from_value(body_arguments(&body)?.into())?).map(Json)
    })
    .await
}

/// Takes the reports of `hook --server`, which tags a call where it runs.
pub async fn calls(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<Json<Value>, ToolError> {
    from_own_client(server, request, |session, report: Report| {
        let caller = Caller {
            task: report.task,
            subagent: report.subagent,
            origin: Origin::Hook,
            ..session.caller
        };
        Ok(json!(
            session.client.report(&caller.bounded(), report.event)?
        ))
    })
    .await
}

/// Tells a client of ours how the owner steers its task. Nothing here can pause, resume or tell.
pub async fn tasks(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<Json<Value>, ToolError> {
    from_own_client(server, request, |session, report: TaskReport| {
        let caller = Caller {
            task: report.task,
            ..session.caller
        };
        Ok(json!(
            session.client.steer(&caller.bounded(), report.event)?
        ))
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
