//! The tools over MCP, and the rules in force as a resource. It keeps no state, so every revision of the protocol
//! works.

use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Resource,
    ResourceContents, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Server;
use super::api::blocking;
use super::guard::bearer;
use crate::base::join;
use crate::records::{Entry, EntryId, Outcome};
use crate::services::gate::LayerText;
use crate::services::tools::{self, Access, CallerSession, Session, TOOLS, Tool, ToolError};

const RULES_URI: &str = "alignment://rules";
const INSTRUCTIONS: &str = "Your owner has written rules for what you may do. Read the resource alignment://rules \
    at the start of a task. Call gate_ask before each action that they cover, and go ahead only when its outcome is \
    `permitted`.";

const PROGRESS_SECONDS: u32 = 2;

type Context = RequestContext<RoleServer>;
/// Finds out who is calling, in the way of one transport.
type Authenticate = dyn Fn(&Context) -> Result<CallerSession, ToolError> + Send + Sync;

#[derive(Clone)]
pub struct Handler {
    authenticate: Arc<Authenticate>,
    stopping: CancellationToken,
    toolset: Toolset,
}

/// Which tools a client is told of. Each one costs it room in every request to its model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Toolset {
    All,
    /// Those that an agent needs whose calls a hook judges already.
    Guarded,
}

impl Toolset {
    fn has(self, tool: &Tool) -> bool {
        self == Self::All || tools::GUARDED_TOOLS.contains(&tool.name)
    }
}

impl Handler {
    /// Over HTTP, the caller is whoever the request's token names.
    pub fn over_http(server: Arc<Server>) -> Self {
        Self {
            stopping: server.stopping.clone(),
            toolset: Toolset::All,
            authenticate: Arc::new(move |context: &Context| {
                server.session_for(context.extensions.get::<Parts>().and_then(bearer))
            }),
        }
    }

    /// Over standard input, the caller goes by the name that its client gives.
    pub fn over_stdio(
        open_session: impl Fn() -> Result<CallerSession, ToolError> + Send + Sync + 'static,
        stopping: CancellationToken,
        toolset: Toolset,
    ) -> Self {
        Self {
            toolset,
            stopping,
            authenticate: Arc::new(move |context: &Context| {
                let mut session = open_session()?;
                if let Some(client) = context.client_info() {
                    session.caller.agent = client.name;
                    session.caller = session.caller.bounded();
                }
                Ok(session)
            }),
        }
    }

    /// Calls a tool, and blocks while it waits for the owner. The first ask that it waits on goes to `waiting_on`.
    fn run_tool(
        &self,
        tool: &Tool,
        arguments: serde_json::Value,
        context: &Context,
        waiting_on: &watch::Sender<Option<EntryId>>,
    ) -> Result<serde_json::Value, ToolError> {
        tool.call(
            arguments,
            Session {
                came_at: std::time::Instant::now(),
                enter: &|| (self.authenticate)(context),
                watch: &|entry: &Entry| {
                    if entry.outcome == Outcome::Pending {
                        waiting_on.send_if_modified(|id| id.replace(entry.id).is_none());
                    }
                    !context.ct.is_cancelled() && !self.stopping.is_cancelled()
                },
                // A server that stops cancels every call, but its agents still want their answers.
                is_cancelled: &|| context.ct.is_cancelled() && !self.stopping.is_cancelled(),
            },
        )
    }

    fn rules(&self, context: &Context) -> Result<Vec<LayerText>, ToolError> {
        let session = (self.authenticate)(context)?;
        Ok(session.client.rules(&session.caller)?)
    }
}

fn describe(tool: &Tool) -> model::Tool {
    let is_read_only = tool.access != Access::Records;
    model::Tool::new(
        tool.name,
        tool.description.clone(),
        tool.input_schema.clone(),
    )
    .with_title(tool.title)
    .with_raw_output_schema((tool.output_schema)().into())
    .with_annotations(
        ToolAnnotations::new()
            .read_only(is_read_only)
            .idempotent(is_read_only)
            .destructive(false)
            .open_world(false),
    )
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_resources()
                .build(),
        )
        .with_server_info(Implementation::new("alignment", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            TOOLS
                .iter()
                .filter(|tool| self.toolset.has(tool))
                .map(describe)
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::find(&request.name)
            .map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let arguments = request.arguments.unwrap_or_default().into();
        let handler = self.clone();
        let call_context = context.clone();
        let (sender, waiting_on) = watch::channel(None);
        let call = blocking(move || handler.run_tool(tool, arguments, &call_context, &sender));
        let outcome = tokio::select! {
            outcome = call => outcome,
            never = report_progress(&context, waiting_on) => never,
        };
        let result = match outcome {
            Ok(value) => CallToolResult::structured(value),
            // An error is not structured, since clients would check it against the schema of a result.
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(error.to_json().to_string())])
            }
        };
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let rules = Resource::new(RULES_URI, "rules")
            .with_title("The rules in force")
            .with_description(
                "Every ALIGNMENT.md that applies here, as the owner accepted it. The strictest rule wins.",
            )
            .with_mime_type("text/markdown");
        Ok(ListResourcesResult::with_all_items(vec![rules]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != RULES_URI {
            return Err(ErrorData::resource_not_found(
                format!("the one resource is {RULES_URI}"),
                None,
            ));
        }
        let handler = self.clone();
        let layers = blocking(move || handler.rules(&context))
            .await
            .map_err(|error| ErrorData::internal_error(error.message, None))?;
        let contents =
            ResourceContents::text(as_markdown(&layers), RULES_URI).with_mime_type("text/markdown");
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}

/// Tells the client that an ask is waiting, which also keeps some clients from timing out. It never returns.
async fn report_progress<T>(
    context: &Context,
    mut waiting_on: watch::Receiver<Option<EntryId>>,
) -> T {
    let ask = waiting_on
        .wait_for(Option::is_some)
        .await
        .ok()
        .and_then(|id| *id);
    if let Some(id) = ask
        && let Some(token) = context.meta.get_progress_token()
    {
        for round in 0_u32.. {
            let progress =
                ProgressNotificationParam::new(token.clone(), (round * PROGRESS_SECONDS).into())
                    .with_message(format!("ask {id} is waiting for the owner"));
            // A lost notification must not end the wait.
            let _ = context.peer.notify_progress(progress).await;
            tokio::time::sleep(Duration::from_secs(PROGRESS_SECONDS.into())).await;
        }
    }
    std::future::pending().await
}

fn as_markdown(layers: &[LayerText]) -> String {
    if layers.is_empty() {
        return "No ALIGNMENT.md applies here, so almost every step needs the owner's yes.\n"
            .into();
    }
    join(layers.iter().map(layer_as_markdown), "\n")
}

fn layer_as_markdown(layer: &LayerText) -> String {
    let state = if layer.accepted {
        "as accepted"
    } else {
        "never accepted, so almost every step needs a yes"
    };
    let mut text = format!("<!-- {}, {state} -->\n{}", layer.file, layer.rules);
    if !layer.settings.trim().is_empty() {
        text += &format!("\n<!-- Its settings:\n{}-->\n", layer.settings);
    }
    text
}
