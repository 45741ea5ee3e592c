use std::time::Duration;

use tokio::time::sleep;

use crate::toy::{HUGE_BYTES, Toy, post_head, soon};

#[tokio::test]
async fn headers_that_trickle_are_cut_off() {
    let toy = Toy::start("--header-timeout 100ms").await;
    let mut client = toy.connect().await;
    assert_eq!(client.get("/free").await.status, 200);
    client.send("GET /free HTTP/1.1\r\nSlow: ").await;
    soon(async {
        while client.try_send("x").await.is_ok() {
            sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_slow_body_gets_408() {
    let toy = Toy::start("--body-timeout 100ms").await;
    let mut client = toy.connect().await;
    client.send(&(post_head("/length", 10) + "half")).await;
    client.answer().await.assert_error(408, "request_timeout");
    assert_eq!(client.bytes_until_closed().await, 0);
}

#[tokio::test]
async fn idle_connections_are_closed_before_and_after_a_request() {
    let toy = Toy::start("--idle-timeout 500ms").await;
    let (mut silent, mut used) = (toy.connect().await, toy.connect().await);
    assert_eq!(used.post("/length", 1).await.status, 200);
    assert_eq!(silent.bytes_until_closed().await, 0);
    assert_eq!(used.bytes_until_closed().await, 0);
}

#[tokio::test]
async fn a_client_that_stops_reading_loses_its_connection() {
    let toy = Toy::start("--reply-timeout 100ms --max-connections 1").await;
    let mut stalled = toy.connect().await;
    stalled.send("GET /huge HTTP/1.1\r\nHost: toy\r\n\r\n").await;
    assert_eq!(stalled.head().await.status, 200);
    soon(async {
        while toy.post("/length", 1).await.status != 200 {
            sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
    assert!(stalled.bytes_until_closed().await < HUGE_BYTES);
}

#[tokio::test]
async fn no_deadline_cuts_a_handler_that_is_working() {
    let flags = "--header-timeout 300ms --body-timeout 300ms --reply-timeout 300ms --idle-timeout 300ms";
    let toy = Toy::start(flags).await;
    let mut holder = toy.hold(1).await;
    // Later connections time out one after the other, so every deadline has passed.
    for _ in 0..2 {
        toy.connect().await.bytes_until_closed().await;
    }
    toy.release();
    assert_eq!(holder.answer().await.status, 200);
}

#[tokio::test]
async fn the_header_deadline_does_not_count_idle_time() {
    let toy = Toy::start("--header-timeout 100ms").await;
    let (mut idle, mut slow) = (toy.connect().await, toy.connect().await);
    assert_eq!(idle.post("/length", 1).await.status, 200);
    slow.send("GET /fr").await;
    assert_eq!(slow.bytes_until_closed().await, 0);
    assert_eq!(idle.post("/length", 1).await.status, 200);
}
