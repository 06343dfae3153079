//! The one HTTP client.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};
use url::{Host, Url};

/// Makes a client for that URL. It trusts the system's certificates, and leaves the status for the caller to read.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the other provider takes minutes to build"
)]
pub fn client(url: &Url, timeout: Option<Duration>, redirects: u32) -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    // A proxy would see what was meant to stay on this machine.
    let proxy = if is_loopback(url) {
        None
    } else {
        ureq::Proxy::try_from_env()
    };
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(timeout)
        .max_redirects(redirects)
        .http_status_as_error(false)
        .proxy(proxy)
        .build()
        .into()
}

/// Whether the URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
