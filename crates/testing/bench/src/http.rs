//! A client and a server, kept bare so that their own time hardly counts.

use crate::Result;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

/// One HTTP/1.1 connection, for either end.
pub struct Connection {
    stream: BufReader<TcpStream>,
    head: String,
}

impl Connection {
    pub fn open(address: &str, path: &str) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        let head = format!("POST {path} HTTP/1.1\r\nHost: {address}");
        Ok(Self { stream: BufReader::new(stream), head })
    }

    /// Any other status than 200 is an error, so that no figure times a failure.
    pub fn post_as(&mut self, token: &str, body: &[u8]) -> Result<Vec<u8>> {
        let head = format!("{}\r\nAuthorization: Bearer {token}", self.head);
        send(self.stream.get_mut(), &head, body)?;
        match receive(&mut self.stream)? {
            (status, body) if status.starts_with("HTTP/1.1 200") => Ok(body),
            (status, body) => Err(format!("{status}{}", String::from_utf8_lossy(&body)).into()),
        }
    }
}

/// Answers on a free port for as long as this program runs, and returns the address.
pub fn serve(answer: fn(Vec<u8>) -> String) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?.to_string();
    let attend = move |stream: TcpStream| -> Result<()> {
        stream.set_nodelay(true)?;
        let mut stream = BufReader::new(stream);
        loop {
            let (_, request) = receive(&mut stream)?;
            send(stream.get_mut(), "HTTP/1.1 200 OK", answer(request).as_bytes())?;
        }
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || drop(attend(stream)));
        }
    });
    Ok(address)
}

fn send(stream: &mut TcpStream, head: &str, body: &[u8]) -> Result<()> {
    let head = format!("{head}\r\nContent-Length: {}\r\n\r\n", body.len());
    Ok(stream.write_all(&[head.as_bytes(), body].concat())?)
}

/// The first line, and the body.
fn receive(stream: &mut BufReader<TcpStream>) -> Result<(String, Vec<u8>)> {
    let mut lines = stream.lines();
    let first = lines.next().ok_or("the connection is closed")??;
    let mut length = 0;
    for line in lines {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse()?;
            }
            Some(_) => {}
            None => break,
        }
    }
    let mut body = vec![0; length];
    stream.read_exact(&mut body)?;
    Ok((first, body))
}
