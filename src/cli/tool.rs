//! `alignment tool`: calls one of the tools that MCP and HTTP offer, from a script.

use std::io::IsTerminal;

use serde_json::{Value, json};

use super::shared::{Exit, Failure, Format, GateArgs, Ui};
use crate::platform::project::read_input;
use crate::rules::policy::wire;
use crate::services::tools::{self, Session, TOOLS, ToolError};

/// Call any tool by name, with JSON in and JSON out
#[derive(clap::Args)]
#[command(after_help = "It exits 0 for any result, and 2 for bad arguments.

Examples:\n  alignment tool\n  echo '{\"kind\": \"support-agent\"}' | alignment tool alignment_starter")]
pub struct Tool {
    /// Left out, the tools are listed
    name: Option<String>,
    #[command(flatten)]
    gate: GateArgs,
}

impl Tool {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let Some(name) = &self.name else {
            list_tools(ui)?;
            return Ok(Exit::Fine);
        };
        // A tool answers in JSON, and so does its failure, whatever the format.
        let ui = Ui {
            format: Format::Json,
        };
        match self.call(name) {
            Ok(result) => {
                ui.json(&result)?;
                Ok(Exit::Fine)
            }
            Err(error) => Ok(ui.fail(&Failure(error))),
        }
    }

    fn call(&self, name: &str) -> Result<Value, ToolError> {
        let tool = tools::find(name)?;
        let session = Session {
            came_at: std::time::Instant::now(),
            enter: &|| self.gate.session(),
            watch: &|_| true,
            is_cancelled: &|| false,
        };
        tool.call(read_arguments()?, session)
    }
}

/// The JSON on standard input. A terminal or an empty input means no arguments.
fn read_arguments() -> Result<Value, ToolError> {
    if std::io::stdin().is_terminal() {
        return Ok(json!({}));
    }
    let text = read_input("-".as_ref()).map_err(ToolError::bad)?;
    if text.trim().is_empty() {
        return Ok(json!({}));
    }
    Ok(wire::from_text(&text)?)
}

fn list_tools(ui: &Ui) -> Result<(), Failure> {
    let descriptions: Value = TOOLS.iter().map(describe).collect();
    ui.report(&json!({ "tools": descriptions }), |page| {
        let rows = TOOLS
            .iter()
            .map(|tool| [tool.name.into(), tool.title.into()]);
        page.table(["tool", "what it does"], rows);
    })
}

fn describe(tool: &tools::Tool) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "input_schema": tool.input_schema,
    })
}
