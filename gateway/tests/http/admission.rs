use crate::toy::{HUGE_BYTES, Toy, post_head, soon};

const CHUNKED: &str = "POST /length HTTP/1.1\r\nHost: toy\r\nTransfer-Encoding: chunked\r\n\r\n";

#[tokio::test]
async fn a_full_server_refuses_api_calls_and_still_answers_other_routes() {
    let toy = Toy::start("--max-requests 1").await;
    let mut holder = toy.hold(1).await;
    toy.post("/length", 1).await.assert_error(503, "unavailable");
    toy.post("/length", 8 << 20).await.assert_error(503, "unavailable");
    assert_eq!(toy.get("/free").await.status, 200);
    toy.release();
    assert_eq!(holder.answer().await.status, 200);
    assert_eq!(toy.post("/length", 1).await.status, 200);
}

#[tokio::test]
async fn a_slow_upload_holds_no_place_and_no_bytes_that_it_has_not_sent() {
    let toy = Toy::start("--max-requests 1 --max-body-bytes 100000 --max-buffered-bytes 100000").await;
    let mut slow = toy.connect().await;
    slow.send(&post_head("/length", 100_000).replace("Host", "Expect: 100-continue\r\nHost")).await;
    assert_eq!(slow.head().await.status, 100);
    assert_eq!(toy.post("/length", 100_000).await.body, "100000");
    slow.send(&"x".repeat(100_000)).await;
    assert_eq!(slow.answer().await.body, "100000");
}

#[tokio::test]
async fn large_bodies_share_a_budget_that_small_ones_do_not_need() {
    let toy = Toy::start("--max-body-bytes 1000000 --max-buffered-bytes 1000000").await;
    let mut holder = toy.hold(1_000_000).await;
    toy.post("/length", 100_000).await.assert_error(503, "unavailable");
    assert_eq!(toy.post("/length", 1000).await.status, 200);
    toy.release();
    assert_eq!(holder.answer().await.status, 200);
    assert_eq!(toy.post("/length", 1_000_000).await.status, 200);
}

#[tokio::test]
async fn a_client_that_sends_all_of_an_oversized_body_reads_its_413() {
    let toy = Toy::start("").await;
    assert_eq!(toy.post("/length", 8 << 20).await.body, "8388608");
    for bytes in [(8 << 20) + 1, HUGE_BYTES] {
        let answer = toy.post("/length", bytes).await;
        answer.assert_error(413, "batch_too_large");
        assert_eq!(answer.header("connection"), Some("close"));
    }
}

#[tokio::test]
async fn a_route_may_have_a_smaller_limit() {
    let toy = Toy::start("").await;
    assert_eq!(toy.post("/tiny", 10).await.status, 200);
    toy.post("/tiny", 11).await.assert_error(413, "batch_too_large");
}

#[tokio::test]
async fn chunked_bodies_are_joined_limited_and_checked() {
    let toy = Toy::start("--max-body-bytes 5").await;
    let mut client = toy.connect().await;
    client.send(&format!("{CHUNKED}2\r\nab\r\n3\r\ncde\r\n0\r\n\r\n")).await;
    assert_eq!(client.answer().await.body, "5");
    client.send(&format!("{CHUNKED}3\r\nabc\r\n3\r\ndef\r\n0\r\n\r\n")).await;
    client.answer().await.assert_error(413, "batch_too_large");

    let mut client = toy.connect().await;
    client.send(&format!("{CHUNKED}not a length\r\n")).await;
    client.answer().await.assert_error(400, "invalid_request");
}

#[tokio::test]
async fn connections_past_the_limit_get_one_answer() {
    let toy = Toy::start("--max-connections 1").await;
    let mut first = toy.connect().await;
    assert_eq!(first.post("/length", 1).await.status, 200);
    toy.post("/length", 1).await.assert_error(503, "unavailable");
    let check = toy.get("/free").await;
    assert_eq!((check.status, check.header("connection")), (200, Some("close")));
    drop(first);
    soon(async { while toy.post("/length", 1).await.status != 200 {} }).await;
}
