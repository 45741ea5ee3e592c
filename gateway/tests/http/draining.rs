use std::io::Write;

use tokio::net::TcpStream;

use crate::toy::{Client, HUGE_BYTES, Toy, post_request, soon};

async fn wait_until_refusing(toy: &Toy) {
    soon(async { while TcpStream::connect(toy.address).await.is_ok() {} }).await;
}

#[tokio::test]
async fn requests_that_have_begun_outlast_the_grace() {
    let toy = Toy::start("--drain-grace 50ms").await;
    let (mut idle, mut sending, mut reading) =
        (toy.connect().await, toy.connect().await, toy.connect().await);
    assert_eq!(sending.get("/free").await.status, 200);
    sending.send("GET /free HTTP/1.1\r\n").await;
    reading.send("GET /huge HTTP/1.1\r\nHost: toy\r\n\r\n").await;
    assert_eq!(reading.head().await.status, 200);
    let mut working = toy.hold(1).await;

    toy.shutdown.cancel();
    assert_eq!(idle.bytes_until_closed().await, 0);
    assert!(TcpStream::connect(toy.address).await.is_err());

    sending.send("Host: toy\r\n\r\n").await;
    toy.release();
    for answer in [sending.answer().await, working.answer().await] {
        assert_eq!((answer.status, answer.header("connection")), (200, Some("close")));
    }
    assert_eq!(reading.bytes_until_closed().await, HUGE_BYTES);
    soon(toy.task).await.unwrap();
}

#[tokio::test]
async fn an_open_connection_may_bring_one_last_request() {
    let toy = Toy::start("--drain-grace 1m").await;
    let mut client = toy.connect().await;
    assert_eq!(client.post("/length", 1).await.header("connection"), None);
    toy.shutdown.cancel();
    wait_until_refusing(&toy).await;
    let last = client.post("/length", 2).await;
    assert_eq!((last.body.as_str(), last.header("connection")), ("2", Some("close")));
    soon(toy.task).await.unwrap();
}

#[tokio::test]
async fn connections_in_the_backlog_are_served() {
    // The test has one thread, so the server cannot accept anything until the test next awaits.
    let toy = Toy::start("").await;
    let connect = |_| {
        let mut socket = std::net::TcpStream::connect(toy.address).unwrap();
        socket.write_all(post_request("/length", 3).as_bytes()).unwrap();
        socket.set_nonblocking(true).unwrap();
        Client::from(TcpStream::from_std(socket).unwrap())
    };
    let clients: Vec<_> = (0..20).map(connect).collect();
    toy.shutdown.cancel();
    for mut client in clients {
        assert_eq!(client.answer().await.body, "3");
    }
    soon(toy.task).await.unwrap();
}

#[tokio::test]
async fn a_handler_that_never_ends_cannot_hold_up_shutdown() {
    let toy = Toy::start("--drain-timeout 100ms").await;
    let mut stuck = toy.hold(1).await;
    toy.shutdown.cancel();
    soon(toy.task).await.unwrap();
    assert_eq!(stuck.bytes_until_closed().await, 0);
}
