//! Work in bulk: replay, recorded checks over HTTP, and verifying traces.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::sample::{fill_ledger, percentile, timed};
use crate::support::{Server, World};

pub fn replay() {
    for entries in [100_000, 1_000_000] {
        let world = World::of("coding");
        fill_ledger(&world, entries);
        world.edit("run_code: may", "run_code: never");
        let mut times = Vec::new();
        for _ in 0..9 {
            times.push(timed(|| {
                world.run("diff --replay").says("25,000 of 100,000")
            }));
        }
        println!(
            "  the last 100,000 of {entries} entries, whole process: median {:.0?}",
            percentile(&times, 50)
        );
    }
}

/// Sends a request many times on one connection. It speaks HTTP by hand, because the clients share the server's cores.
fn send_repeatedly(host: &str, request: &str, count: usize) {
    let mut stream = BufReader::new(TcpStream::connect(host).unwrap());
    for _ in 0..count {
        stream.get_mut().write_all(request.as_bytes()).unwrap();
        let mut length = None;
        for line in stream.by_ref().lines() {
            let line = line.unwrap();
            if line.is_empty() {
                break;
            }
            if let Some(number) = line.strip_prefix("content-length: ") {
                length = number.parse().ok();
            }
        }
        stream.read_exact(&mut vec![0; length.unwrap()]).unwrap();
    }
}

pub fn serve() {
    const CLIENTS: usize = 16;
    const EACH: usize = 2500;
    let world = World::of("coding");
    let server = Server::start(&world);
    let host = server.url.trim_start_matches("http://");
    let body = r#"{"label":"Run the tests","categories":["run_code"],"task":"t"}"#;
    let head = format!(
        "POST /api/v1/gate_ask HTTP/1.1\r\nhost: {host}\r\nauthorization: Bearer {}",
        server.token
    );
    let request = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    let took = timed(|| {
        std::thread::scope(|scope| {
            for _ in 0..CLIENTS {
                scope.spawn(|| send_repeatedly(host, &request, EACH));
            }
        });
    });
    let recorded: u32 = world
        .database()
        .query_row(
            "SELECT count(*) FROM entries WHERE outcome = 'permitted'",
            [],
            |row| row.get(0),
        )
        .unwrap();
    assert_eq!(recorded as usize, CLIENTS * EACH);
    println!(
        "  {:.0} recorded checks a second, from {CLIENTS} clients",
        f64::from(recorded) / took.as_secs_f64()
    );
}

fn median_verify_time(world: &World, program: &str) -> Duration {
    let script = format!("{program} verify --card card.json --traces traces > verified");
    let mut times = Vec::new();
    for _ in 0..5 {
        times.push(timed(|| world.shell(&script).exits(0)));
    }
    percentile(&times, 50)
}

pub fn verify_traces() {
    let world = World::of("coding");
    fill_ledger(&world, 10_000);
    world
        .database()
        .execute("UPDATE entries SET snapshot = 1", [])
        .unwrap();
    world
        .shell("alignment aap card --output card.json; alignment aap traces --output traces")
        .says("10,000 traces");
    let ours = median_verify_time(&world, "alignment aap");
    println!("  10,000 trace files: {ours:.0?}");
    if world.shell("command -v aap").code == Some(0) {
        let theirs = median_verify_time(&world, "aap");
        println!(
            "  the protocol's own `aap`: {theirs:.0?}, or {:.1} times as long",
            theirs.div_duration_f64(ours)
        );
    } else {
        println!("  the protocol's own `aap` is not on PATH");
    }
}
