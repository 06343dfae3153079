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
use crate::records::{Entry, EntryId};
use crate::services::gate::LayerText;
use crate::services::tools::{self, Access, CallerSession, Session, TOOLS, Tool, ToolError};

const RULES_URI: &str = "alignment://rules";
const INSTRUCTIONS: &str = "Your owner has written rules for what you may do. Read the resource alignment://rules \
    at the start of a task. Call gate_ask before each action that they cover, and go ahead only when its outcome is \
    `permitted`.";

type Context = RequestContext<RoleServer>;
type Enter = dyn Fn(&Context) -> Result<CallerSession, ToolError> + Send + Sync;

#[derive(Clone)]
pub struct Handler {
    enter: Arc<Enter>,
    stopping: CancellationToken,
}

impl Handler {
    pub fn over_http(server: Arc<Server>) -> Self {
        let stopping = server.stopping.clone();
        let enter = move |context: &Context| {
            server.enter(
                context
                    .extensions
                    .get::<Parts>()
                    .and_then(bearer)
                    .as_deref(),
            )
        };
        Self {
            enter: Arc::new(enter),
            stopping,
        }
    }

    pub fn over_stdio(
        enter: impl Fn() -> Result<CallerSession, ToolError> + Send + Sync + 'static,
        stopping: CancellationToken,
    ) -> Self {
        let named = move |context: &Context| {
            let mut entrance = enter()?;
            entrance.caller.agent = context
                .client_info()
                .map_or(entrance.caller.agent, |client| client.name);
            Ok(entrance)
        };
        Self {
            enter: Arc::new(named),
            stopping,
        }
    }
}

fn describe(tool: &Tool) -> model::Tool {
    let reads = tool.access != Access::Records;
    model::Tool::new(
        tool.name,
        tool.description.clone(),
        tool.input_schema.clone(),
    )
    .with_title(tool.title)
    .with_raw_output_schema((tool.output_schema)().into())
    .with_annotations(
        ToolAnnotations::new()
            .read_only(reads)
            .idempotent(reads)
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
            TOOLS.iter().map(describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::find(&request.name)
            .map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let (Self { enter, stopping }, shared) = (self.clone(), context.clone());
        let (tell, waiting_on) = watch::channel(None);
        let result = blocking(move || {
            let watch = |entry: &Entry| {
                tell.send_if_modified(|told| told.replace(entry.id).is_none());
                !shared.ct.is_cancelled() && !stopping.is_cancelled()
            };
            // A server that stops cancels every call, but its agents still want their answers.
            let is_cancelled = || shared.ct.is_cancelled() && !stopping.is_cancelled();
            let session = Session {
                enter: &|| enter(&shared),
                watch: &watch,
                is_cancelled: &is_cancelled,
            };
            tool.call(request.arguments.unwrap_or_default().into(), session)
        });
        let result = tokio::select! { result = result => result, never = report_progress(&context, waiting_on) => never };
        Ok(match result {
            Ok(value) => CallToolResult::structured(value),
            // Not structured, since clients would check it against the schema of a result.
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(error.to_json().to_string())])
            }
        }
        .into())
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
        let enter = self.enter.clone();
        let layers = blocking(move || {
            enter(&context).and_then(|entrance| Ok(entrance.door.rules(&entrance.caller)?))
        })
        .await;
        let text =
            as_markdown(&layers.map_err(|error| ErrorData::internal_error(error.message, None))?);
        Ok(ReadResourceResult::new(vec![
            ResourceContents::text(text, RULES_URI).with_mime_type("text/markdown"),
        ])
        .into())
    }
}

/// Never returns. Progress also keeps some clients from timing out.
async fn report_progress<T>(
    context: &Context,
    mut waiting_on: watch::Receiver<Option<EntryId>>,
) -> T {
    const EVERY: u32 = 2;
    let id = waiting_on
        .wait_for(Option::is_some)
        .await
        .ok()
        .and_then(|id| *id);
    if let Some((token, id)) = context.meta.get_progress_token().zip(id) {
        for round in 0_u32.. {
            let progress = ProgressNotificationParam::new(token.clone(), (round * EVERY).into());
            let _ = context
                .peer
                .notify_progress(
                    progress.with_message(format!("ask {id} is waiting for the owner")),
                )
                .await;
            tokio::time::sleep(Duration::from_secs(EVERY.into())).await;
        }
    }
    std::future::pending().await
}

fn as_markdown(layers: &[LayerText]) -> String {
    let layer = |layer: &LayerText| {
        let state = if layer.accepted {
            "as accepted"
        } else {
            "never accepted, so almost every step needs a yes"
        };
        let settings = if layer.settings.trim().is_empty() {
            String::new()
        } else {
            format!("\n<!-- Its settings:\n{}-->\n", layer.settings)
        };
        format!(
            "<!-- {}, {state} -->\n{}{settings}",
            layer.file, layer.rules
        )
    };
    match layers {
        [] => "No ALIGNMENT.md applies here, so almost every step needs the owner's yes.\n".into(),
        layers => join(layers.iter().map(layer), "\n"),
    }
}
