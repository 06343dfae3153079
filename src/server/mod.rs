//! HTTP, OpenAPI and MCP, all from the tools table.
//!
//! INVARIANT: nothing here can answer, accept or grant, and nothing reads a path that a caller names.

mod api;
mod connections;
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
use axum::routing::{any_service, get, post};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use self::mcp::Toolset;
use crate::platform::project::MAX_INPUT_BYTES;
use crate::platform::system;
use crate::services::gate::Gate;
use crate::services::tools::{CallerSession, ToolError};

/// What every HTTP request shares.
#[derive(Debug)]
pub struct Server {
    pub gate: Arc<Gate>,
    /// Other names that it answers to, such as a proxy's.
    pub hosts: Vec<String>,
    /// Off loopback, every route needs a token.
    pub is_loopback: bool,
    /// Where it was started. The card that it offers is that project's.
    pub directory: std::path::PathBuf,
    /// It is cancelled when the server is told to stop.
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
    let result = runtime.block_on(serve_until_signal(listener, server, ready));
    runtime.shutdown_timeout(Duration::from_secs(1));
    result
}

async fn serve_until_signal(
    listener: std::net::TcpListener,
    server: Server,
    ready: impl FnOnce(),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let signal = system::stop_signal()?;
    let stopping = server.stopping.clone();
    system::allow_many_open_files();
    let serving = connections::serve(listener, router(server.into()), stopping.clone());
    ready();
    let stopped = async {
        signal.await;
        stopping.cancel();
        // A client that holds its connection open must not keep the server from stopping.
        tokio::time::sleep(Duration::from_secs(2)).await;
    };
    tokio::select! {
        () = serving => Ok(()),
        () = stopped => Ok(()),
    }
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
        .route("/api/v1/calls", post(api::calls))
        .route("/api/v1/tasks", post(api::tasks))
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
    open_session: impl Fn() -> Result<CallerSession, ToolError> + Send + Sync + 'static,
    toolset: Toolset,
) -> io::Result<()> {
    let runtime = runtime()?;
    let stopping = CancellationToken::new();
    let handler = mcp::Handler::over_stdio(open_session, stopping.clone(), toolset);
    let result = runtime.block_on(async {
        let signal = system::stop_signal()?;
        tokio::select! {
            result = serve_until_hang_up(handler) => result,
            _ = signal => {
                stopping.cancel();
                Ok(())
            }
        }
    });
    runtime.shutdown_timeout(Duration::from_millis(200));
    result
}

async fn serve_until_hang_up(handler: mcp::Handler) -> io::Result<()> {
    match handler.serve(rmcp::transport::stdio()).await {
        Ok(running) => {
            running.waiting().await.map_err(io::Error::other)?;
            Ok(())
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
