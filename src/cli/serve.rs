//! `alignment serve`: binds the address and starts the HTTP server.

use std::io::ErrorKind;
use std::net::TcpListener;

use super::shared::{Exit, Failure, Ui, find_home, here};
use crate::server::{Server, serve};
use crate::services::gate::Gate;

/// Offer the tools and the gate over HTTP and MCP
#[derive(clap::Args)]
#[command(
    after_help = "The gate's routes need a token. Off loopback, every route does.

Examples:\n  alignment serve\n  alignment serve --host gate.example.org"
)]
pub struct Serve {
    /// The address and port. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7767")]
    listen: String,
    /// Another name to answer to, such as a proxy's
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,
}

impl Serve {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let listener = bind(&self.listen)?;
        let address = listener.local_addr()?;
        let is_loopback = address.ip().is_loopback();
        let server = Server {
            gate: Gate::open(find_home()?)?.into(),
            hosts: self.host,
            is_loopback,
            directory: here()?,
            stopping: Default::default(),
        };
        serve(listener, server, || {
            ui.progress(format!("Listening on http://{address}"));
            if !is_loopback {
                ui.progress(
                    "Every route needs a token, and tokens travel in the clear: put TLS or an SSH tunnel in front.",
                );
            }
        })?;
        Ok(Exit::Fine)
    }
}

fn bind(address: &str) -> Result<TcpListener, Failure> {
    TcpListener::bind(address).map_err(|error| {
        let message =
            format!("cannot listen on {address}: {error}. Name another with --listen ADDRESS:PORT");
        match error.kind() {
            ErrorKind::AddrInUse => Failure::conflict(message),
            _ => Failure::bad_argument(message),
        }
    })
}
