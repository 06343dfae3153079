//! The OpenAPI 3.1 document, assembled from the tools' own schemas.

use serde_json::{Map, Value, json};

use super::api::is_compound;
use crate::services::tools::{Access, DISCLAIMER, TOOLS, Tool};

/// Each with its media type and what it holds.
const DOCUMENTS: &[(&str, &str, &str)] = &[
    ("/health", "application/json", "Whether the server is up"),
    ("/terms", "text/plain", "The disclaimer and the licence"),
    (
        "/api/v1/settings",
        "application/json",
        "The catalogue of settings and presets",
    ),
    (
        "/api/v1/rules",
        "application/json",
        "The rules in force for the token's project",
    ),
    ("/starters", "application/json", "The five starters"),
    ("/starters/{role}.md", "text/markdown", "One starter"),
    (
        "/evals/{role}.json",
        "application/json",
        "One starter's eval pack",
    ),
    (
        "/changelog.md",
        "text/markdown",
        "The changelog, or with `?since=` its newer entries",
    ),
    (
        "/.well-known/alignment-card.json",
        "application/aap-alignment-card+json",
        "The Alignment Card of the accepted rules",
    ),
    (
        "/skill.md",
        "text/markdown",
        "The skill text, with settings from the query",
    ),
];

const OTHER_ROUTES: &[(&str, &str, &str)] = &[
    (
        "/alignment/check",
        "post",
        "The same as check_proposed_action",
    ),
    (
        "/alignment/conflicts/{id}/feedback",
        "post",
        "The same as rate_conflict",
    ),
    ("/alignment/impact", "get", "The same as decision_impact"),
    (
        "/api/v1/calls",
        "post",
        "For `alignment hook --server` alone",
    ),
    ("/mcp", "post", "The tools over MCP's streamable HTTP"),
];

pub fn document() -> Value {
    let mut paths: Map<_, _> = TOOLS
        .iter()
        .map(|tool| (format!("/api/v1/{}", tool.name), path_item(tool)))
        .collect();
    for (path, media, summary) in DOCUMENTS {
        let role = json!({ "name": "role", "in": "path", "required": true, "schema": { "type": "string" } });
        let parameters = Vec::from_iter(path.contains("{role}").then_some(role));
        let responses = responses(json!({ *media: {} }));
        paths.insert(
            (*path).into(),
            json!({ "get": { "summary": summary, "parameters": parameters, "responses": responses } }),
        );
    }
    for (path, method, summary) in OTHER_ROUTES {
        let id =
            json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } });
        let operation = json!({
            "summary": summary, "security": [{ "token": [] }], "responses": responses(as_json(&json!({}))),
            "parameters": Vec::from_iter(path.contains("{id}").then_some(id)),
        });
        paths.insert((*path).into(), json!({ *method: operation }));
    }
    let text = json!({ "type": "string" });
    let error = json!({ "type": "object", "required": ["code", "message"], "properties": { "code": text, "message": text } });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "alignment", "version": env!("CARGO_PKG_VERSION"), "description": DISCLAIMER },
        "security": [{}, { "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": { "Failure": { "type": "object", "required": ["error"], "properties": { "error": error } } },
        },
    })
}

fn path_item(tool: &Tool) -> Value {
    let required = |name: &String| {
        tool.input_schema
            .get("required")
            .and_then(Value::as_array)
            .is_some_and(|all| all.contains(&json!(name)))
    };
    let parameter = |(name, schema): (&String, &Value)| match is_compound(schema) {
        true => {
            json!({ "name": name, "in": "query", "required": required(name), "content": as_json(schema) })
        }
        false => {
            json!({ "name": name, "in": "query", "required": required(name), "schema": schema })
        }
    };
    let operation = |id: String, key: &str, arguments: Value| {
        json!({
            "operationId": id,
            "summary": tool.title,
            "description": tool.description,
            "security": if tool.access == Access::Open { json!([{}, { "token": [] }]) } else { json!([{ "token": [] }]) },
            key: arguments,
            "responses": responses(as_json(&(tool.output_schema)().into())),
        })
    };
    json!({
        "get": operation(format!("{}_by_get", tool.name), "parameters", tool.arguments().map(parameter).collect()),
        "post": operation(tool.name.into(), "requestBody", json!({
            "content": as_json(&tool.input_schema.clone().into()),
        })),
    })
}

fn as_json(schema: &Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

fn responses(content: Value) -> Value {
    let failure = as_json(&json!({ "$ref": "#/components/schemas/Failure" }));
    json!({
        "200": { "description": "The result", "content": content },
        "default": { "description": "A failure, which is never a yes", "content": failure },
    })
}
