//! The one HTTP client.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};
use url::{Host, Url};

/// Trusts the system's certificates. A status is for the caller to read, and loopback is never sent to a proxy.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the other provider takes minutes to build"
)]
pub fn client(url: &Url, timeout: Option<Duration>, redirects: u32) -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(timeout)
        .max_redirects(redirects)
        .http_status_as_error(false)
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(url)))
        .build()
        .into()
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
