use super::*;
use futures::FutureExt;
use serde_json::{Value, json};

async fn read(input: &[u8]) -> Vec<Result<Value, Unreadable>> {
    let mut reader = Reader::new(input);
    let mut all = Vec::new();
    while let Some(message) = reader.next(from_host).await {
        all.push(message);
    }
    all
}

#[tokio::test]
async fn a_mark_blank_lines_and_line_endings_make_no_difference() {
    let all = read(b"\xef\xbb\xbf{\"a\":1}\r\n\r\n  \n{\"b\":2}  \n{\"c\":3}").await;
    let all: Vec<_> = all.into_iter().map(Result::unwrap).collect();
    assert_eq!(all, [json!({"a": 1}), json!({"b": 2}), json!({"c": 3})]);
}

#[tokio::test]
async fn the_limit_is_exact_and_the_next_line_is_read() {
    let line = |bytes: usize| {
        let (start, end) = (r#"{"result":{"id":1,"text":"\"}]"#, r#""},"id":7}"#);
        format!("{start}{}{end}\n", "x".repeat(bytes - start.len() - end.len()))
    };
    let all = read((line(MESSAGE_BYTES) + &line(MESSAGE_BYTES + 1) + "1\n").as_bytes()).await;
    assert_eq!(all[0].as_ref().unwrap()["id"], 7);
    let refused = all[1].as_ref().unwrap_err();
    assert_eq!((&refused.id, refused.is_response), (&Some(RequestId::Number(7)), true));
    assert_eq!(refused.error, too_large());
    assert_eq!(all[2].as_ref().unwrap(), 1);
}

#[tokio::test]
async fn nesting_is_refused_at_the_level_that_the_error_names() {
    let line = |levels: usize| {
        format!("{{\"params\":{}{},\"id\":3}}\n", "[".repeat(levels - 1), "]".repeat(levels - 1))
    };
    let all = read((line(127) + &line(128)).as_bytes()).await;
    assert!(all[0].is_ok());
    let refused = all[1].as_ref().unwrap_err();
    assert_eq!((&refused.id, refused.is_response), (&Some(RequestId::Number(3)), false));
    assert!(refused.error.message.contains("127 levels"));
}

#[test]
fn values_are_counted_outside_strings_only() {
    let list = |length: usize| format!("[{}0]", "0,".repeat(length - 1));
    assert!(check_width(list(MESSAGE_VALUES).as_bytes()).is_ok());
    assert!(check_width(list(MESSAGE_VALUES + 1).as_bytes()).is_err());
    assert!(check_width(format!("{:?}", list(MESSAGE_VALUES + 1)).as_bytes()).is_ok());
}

#[tokio::test]
async fn broken_text_keeps_its_id() {
    let all =
        read(b"{\"params\":[\"\\ud83d\"],\"id\":1}\n{\"params\":[\"\xff\"],\"id\":2}\n").await;
    let ids: Vec<_> = all.into_iter().map(|line| line.unwrap_err().id).collect();
    assert_eq!(ids, [Some(RequestId::Number(1)), Some(RequestId::Number(2))]);
}

#[tokio::test]
async fn an_abandoned_read_loses_nothing() {
    let (mut far, near) = tokio::io::duplex(64);
    let mut reader = Reader::new(near);
    far.write_all(b"{\"a\":").await.unwrap();
    assert!(reader.next(from_host::<Value>).now_or_never().is_none());
    far.write_all(b"1}\n").await.unwrap();
    assert_eq!(reader.next(from_host::<Value>).await.unwrap().unwrap(), json!({"a": 1}));
}
