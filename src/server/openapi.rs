//! The OpenAPI 3.1 document, assembled from the tools' own schemas.

use serde_json::{Map, Value, json};

use super::api::is_compound;
use crate::services::tools::{Access, DISCLAIMER, TOOLS, Tool};

/// A route that serves a document by GET.
struct Document {
    path: &'static str,
    media_type: &'static str,
    summary: &'static str,
}

/// A route that needs a token and is not in the tools table.
struct Route {
    path: &'static str,
    method: &'static str,
    summary: &'static str,
}

const DOCUMENTS: &[Document] = &[
    Document {
        path: "/health",
        media_type: "application/json",
        summary: "Whether the server is up",
    },
    Document {
        path: "/terms",
        media_type: "text/plain",
        summary: "The disclaimer and the licence",
    },
    Document {
        path: "/api/v1/settings",
        media_type: "application/json",
        summary: "The catalogue of settings and presets",
    },
    Document {
        path: "/api/v1/rules",
        media_type: "application/json",
        summary: "The rules in force for the token's project",
    },
    Document {
        path: "/starters",
        media_type: "application/json",
        summary: "The five starters",
    },
    Document {
        path: "/starters/{role}.md",
        media_type: "text/markdown",
        summary: "One starter",
    },
    Document {
        path: "/evals/{role}.json",
        media_type: "application/json",
        summary: "One starter's eval pack",
    },
    Document {
        path: "/changelog.md",
        media_type: "text/markdown",
        summary: "The changelog, or with `?since=` its newer entries",
    },
    Document {
        path: "/.well-known/alignment-card.json",
        media_type: "application/aap-alignment-card+json",
        summary: "The Alignment Card of the accepted rules",
    },
    Document {
        path: "/skill.md",
        media_type: "text/markdown",
        summary: "The skill text, with settings from the query",
    },
];

const OTHER_ROUTES: &[Route] = &[
    Route {
        path: "/alignment/check",
        method: "post",
        summary: "The same as check_proposed_action",
    },
    Route {
        path: "/alignment/conflicts/{id}/feedback",
        method: "post",
        summary: "The same as rate_conflict",
    },
    Route {
        path: "/alignment/impact",
        method: "get",
        summary: "The same as decision_impact",
    },
    Route {
        path: "/api/v1/calls",
        method: "post",
        summary: "For `alignment hook --server` alone",
    },
    Route {
        path: "/api/v1/tasks",
        method: "post",
        summary: "For this program's own clients: whether the caller's task is paused, and its notes",
    },
    Route {
        path: "/mcp",
        method: "post",
        summary: "The tools over MCP's streamable HTTP",
    },
];

pub fn document() -> Value {
    let mut paths: Map<_, _> = TOOLS
        .iter()
        .map(|tool| (format!("/api/v1/{}", tool.name), tool_item(tool)))
        .collect();
    for document in DOCUMENTS {
        paths.insert(document.path.into(), document_item(document));
    }
    for route in OTHER_ROUTES {
        paths.insert(route.path.into(), route_item(route));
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

fn document_item(document: &Document) -> Value {
    json!({
        "get": {
            "summary": document.summary,
            "parameters": path_parameters(document.path, "role"),
            "responses": responses(json!({ document.media_type: {} })),
        },
    })
}

fn route_item(route: &Route) -> Value {
    json!({
        route.method: {
            "summary": route.summary,
            "security": [{ "token": [] }],
            "responses": responses(as_json(&json!({}))),
            "parameters": path_parameters(route.path, "id"),
        },
    })
}

/// The named parameter if the path has it, and otherwise an empty list.
fn path_parameters(path: &str, name: &str) -> Value {
    if path.contains(&format!("{{{name}}}")) {
        json!([{ "name": name, "in": "path", "required": true, "schema": { "type": "string" } }])
    } else {
        json!([])
    }
}

fn tool_item(tool: &Tool) -> Value {
    let parameters = tool
        .arguments()
        .map(|(name, schema)| query_parameter(tool, name, schema))
        .collect();
    let body = json!({ "content": as_json(&tool.input_schema.clone().into()) });
    json!({
        "get": operation(tool, &format!("{}_by_get", tool.name), "parameters", parameters),
        "post": operation(tool, tool.name, "requestBody", body),
    })
}

fn query_parameter(tool: &Tool, name: &str, schema: &Value) -> Value {
    let is_required = match tool.input_schema.get("required") {
        Some(Value::Array(names)) => names.contains(&json!(name)),
        _ => false,
    };
    if is_compound(schema) {
        json!({ "name": name, "in": "query", "required": is_required, "content": as_json(schema) })
    } else {
        json!({ "name": name, "in": "query", "required": is_required, "schema": schema })
    }
}

fn operation(tool: &Tool, id: &str, arguments_key: &str, arguments: Value) -> Value {
    let security = if tool.access == Access::Open {
        json!([{}, { "token": [] }])
    } else {
        json!([{ "token": [] }])
    };
    json!({
        "operationId": id,
        "summary": tool.title,
        "description": tool.description,
        "security": security,
        arguments_key: arguments,
        "responses": responses(as_json(&(tool.output_schema)().into())),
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
