//! HTTP, OpenAPI and MCP, all from the tools table.
//!
//! INVARIANT: nothing here can answer, accept or grant, and nothing reads a path that a caller names.

mod api;
mod decisions;
mod documents;
mod guard;
mod mcp;
mod openapi;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{Method, StatusCode};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{any_service, get};
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::platform::project::MAX_INPUT_BYTES;
use crate::platform::system;
use crate::services::gate::Gate;
use crate::services::tools::{CallerSession, ToolError};

#[derive(Debug)]
pub struct Server {
    pub gate: Arc<Gate>,
    /// Other names that it answers to, such as a proxy's.
    pub hosts: Vec<String>,
    /// Off loopback, every route needs a token.
    pub is_loopback: bool,
    /// Where it was started. The card that it offers is that project's.
    pub directory: std::path::PathBuf,
    pub stopping: CancellationToken,
}

/// A waiting ask holds a thread, so there must be more of them than a project can have asks.
fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .max_blocking_threads(4096)
        .build()
}

/// Serves until a signal comes. Waiting calls then answer `pending`, and their asks stay open.
pub fn serve(
    listener: std::net::TcpListener,
    server: Server,
    ready: impl FnOnce(),
) -> io::Result<()> {
    let runtime = runtime()?;
    let served = runtime.block_on(async {
        listener.set_nonblocking(true)?;
        let (listener, signal, stopping) = (
            TcpListener::from_std(listener)?,
            system::stop_signal()?,
            server.stopping.clone(),
        );
        let serving = axum::serve(listener, router(server.into()))
            .with_graceful_shutdown(stopping.clone().cancelled_owned());
        ready();
        let stopped = async {
            signal.await;
            stopping.cancel();
            // A client that holds its connection open must not hold us.
            tokio::time::sleep(Duration::from_secs(2)).await;
        };
        tokio::select! { served = serving.into_future() => served, () = stopped => Ok(()) }
    });
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

fn router(server: Arc<Server>) -> Router {
    // The guard checks Host and Origin for every route, this one included.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(MAX_INPUT_BYTES)
        .with_cancellation_token(server.stopping.child_token());
    let handler = mcp::Handler::over_http(server.clone());
    let mcp = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    documents::routes()
        .merge(decisions::routes())
        .route("/api/v1/rules", get(api::rules))
        .route("/api/v1/calls", axum::routing::post(api::calls))
        .route("/api/v1/{name}", get(api::call).post(api::call))
        .route(
            "/mcp",
            any_service(mcp).layer(map_response(as_clients_expect)),
        )
        .fallback(api::not_found)
        .method_not_allowed_fallback(api::wrong_method)
        .layer(axum::middleware::from_fn_with_state(
            server.clone(),
            guard::guard,
        ))
        .with_state(server)
}

/// The official Python client takes a 202 for the end of its session as a failure.
async fn as_clients_expect(method: Method, mut response: Response) -> Response {
    if method == Method::DELETE && response.status() == StatusCode::ACCEPTED {
        *response.status_mut() = StatusCode::NO_CONTENT;
    }
    response
}

/// Speaks MCP on standard input and output, until the client hangs up.
pub fn serve_stdio(
    enter: impl Fn() -> Result<CallerSession, ToolError> + Send + Sync + 'static,
) -> io::Result<()> {
    let runtime = runtime()?;
    let served = runtime.block_on(async {
        let (stopping, signal) = (CancellationToken::new(), system::stop_signal()?);
        let serving = async {
            match mcp::Handler::over_stdio(enter, stopping.clone()).serve(rmcp::transport::stdio()).await {
                Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
                Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(io::Error::other(error)),
            }
        };
        tokio::select! { served = serving => served, () = async { signal.await; stopping.cancel() } => Ok(()) }
    });
    runtime.shutdown_timeout(Duration::from_millis(200));
    served
}
