//! Clients of `alignment serve` and `alignment mcp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use ureq::http::Response;

use super::{Running, World};

pub struct Server {
    pub url: String,
    pub token: String,
    pub process: Running,
}

impl Server {
    pub fn start(world: &World) -> Self {
        Self::at(
            world,
            "127.0.0.1:0",
            world.run("token add").exits(0).out.trim(),
        )
    }

    pub fn at(world: &World, address: &str, token: &str) -> Self {
        let mut process = world.start(&format!("serve --listen {address}"));
        let mut line = String::new();
        BufReader::new(process.child().stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        Self {
            url: line
                .trim()
                .strip_prefix("Listening on ")
                .expect(&line)
                .into(),
            token: token.into(),
            process,
        }
    }

    /// A POST if there is a body. It carries the token, unless the headers say otherwise.
    pub fn send(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<String>,
    ) -> Response<String> {
        let method = if body.is_some() { "POST" } else { "GET" };
        self.request(method, path, headers, body)
    }

    pub fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<String>,
    ) -> Response<String> {
        let client = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .build()
            .new_agent();
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        if headers.iter().all(|(name, _)| *name != "authorization") {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = match body {
            Some(body) => client.run(request.body(body).unwrap()),
            None => client.run(request.body(()).unwrap()),
        };
        response
            .unwrap()
            .map(|mut body| body.read_to_string().unwrap())
    }

    pub fn get(&self, path: &str) -> (u16, Value) {
        read(&self.send(path, &[], None))
    }

    pub fn post(&self, path: &str, body: &Value) -> (u16, Value) {
        read(&self.send(
            path,
            &[("content-type", "application/json")],
            Some(body.to_string()),
        ))
    }
}

/// Returns the status and the body. A body that is not JSON becomes a JSON string.
fn read(response: &Response<String>) -> (u16, Value) {
    let text = response.body().as_str();
    let body = serde_json::from_str(text).unwrap_or_else(|_| text.into());
    (response.status().as_u16(), body)
}

pub struct Mcp {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Mcp {
    pub fn start(world: &World, revision: &str) -> Self {
        Self::of(&mut world.command("mcp"), revision)
    }

    pub fn of(server: &mut std::process::Command, revision: &str) -> Self {
        let mut child = server
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut mcp = Self {
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
        };
        let client = json!({ "name": "agent", "version": "1" });
        let hello = mcp.request(
            "initialize",
            json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client }),
        );
        assert_eq!(hello["protocolVersion"], revision);
        mcp.send(json!({ "method": "notifications/initialized" }));
        mcp
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.replies.by_ref().lines().next().unwrap().unwrap()).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.receive()["result"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> Value {
        self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )["structuredContent"]
            .take()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        // The server may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
