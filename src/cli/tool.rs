use std::io::IsTerminal;

use serde_json::{Value, json};

use super::shared::{Exit, Failure, Format, GateArgs, Ui};
use crate::platform::project::read_input;
use crate::rules::policy::wire;
use crate::services::tools::{self, CallerSession, Session, TOOLS, ToolError};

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
            let describe = |tool: &tools::Tool| {
                json!({
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": tool.input_schema,
                })
            };
            ui.report(
                &json!({ "tools": TOOLS.iter().map(describe).collect::<Value>() }),
                |page| {
                    page.table(
                        ["tool", "what it does"],
                        TOOLS
                            .iter()
                            .map(|tool| [tool.name.into(), tool.title.into()]),
                    );
                },
            )?;
            return Ok(Exit::Fine);
        };
        let ui = Ui {
            format: Format::Json,
        };
        match self.call(name) {
            Ok(result) => ui.json(&result).map(|()| Exit::Fine),
            Err(error) => Ok(ui.fail(&Failure(error))),
        }
    }

    fn call(&self, name: &str) -> Result<Value, ToolError> {
        let tool = tools::find(name)?;
        let text = if std::io::stdin().is_terminal() {
            String::new()
        } else {
            read_input("-".as_ref()).map_err(ToolError::bad)?
        };
        let arguments = if text.trim().is_empty() {
            json!({})
        } else {
            wire::from_text(&text)?
        };
        tool.call(
            arguments,
            Session {
                enter: &|| self.gate.enter(),
                watch: &|_| true,
                is_cancelled: &|| false,
            },
        )
    }
}

impl GateArgs {
    pub fn enter(&self) -> Result<CallerSession, ToolError> {
        let entrance = || {
            Ok(CallerSession {
                door: self.door()?,
                caller: self.caller()?,
                by_token: false,
            })
        };
        entrance().map_err(|Failure(error)| error)
    }
}
