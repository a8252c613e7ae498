//! What goes on the wire, and what is made of the answers.

use crate::*;
use permit_models::{Tool, ToolCall};
use serde_json::{Value, json};

fn conversation() -> Request {
    let call = |id: &str| ToolCall { id: id.into(), name: "f".into(), arguments: json!({"n": 1}) };
    let result =
        |id: &str| Message::ToolResult { id: id.into(), name: "f".into(), text: "ok".into() };
    Request {
        system: "Be brief.".into(),
        messages: vec![
            Message::User { text: "Go".into() },
            Message::Assistant { text: String::new(), calls: vec![call("a"), call("b")] },
            result("a"),
            result("b"),
        ],
        tools: vec![Tool {
            name: "f".into(),
            description: "Does.".into(),
            schema: json!({"type": "object"}),
        }],
        schema: Some(json!({"type": "number"})),
        max_tokens: Some(50),
        temperature: Some(0.0),
    }
}

async fn sent(provider: Provider, request: &Request) -> Value {
    let server = serve(&[Answer::text("1")]);
    model(provider, &server).complete(request).await.unwrap();
    server.requests().remove(0)
}

fn functions() -> Value {
    let function = json!({"name": "f", "description": "Does.", "parameters": {"type": "object"}});
    json!([{"type": "function", "function": function}])
}

#[tokio::test]
async fn a_request_in_openais_words() {
    let function = json!({"name": "f", "arguments": "{\"n\":1}"});
    let call = |id| json!({"id": id, "type": "function", "function": function});
    let format = json!({"name": "answer", "schema": {"type": "number"}});
    let expected = json!({
        "model": "m", "stream": false, "max_tokens": 50, "temperature": 0.0, "tools": functions(),
        "response_format": {"type": "json_schema", "json_schema": format},
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Go"},
            {"role": "assistant", "content": "", "tool_calls": [call("a"), call("b")]},
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
            {"role": "tool", "tool_call_id": "b", "content": "ok"},
        ],
    });
    assert_eq!(sent(Provider::OpenAi, &conversation()).await, expected);
    let bare = json!({
        "model": "m", "stream": false, "max_tokens": 1024,
        "messages": [{"role": "user", "content": "Go"}],
    });
    assert_eq!(sent(Provider::OpenAi, &question("Go")).await, bare);
}

#[tokio::test]
async fn a_request_in_anthropics_words() {
    let call = |id| json!({"type": "tool_use", "id": id, "name": "f", "input": {"n": 1}});
    let result = |id| json!({"type": "tool_result", "tool_use_id": id, "content": "ok"});
    let expected = json!({
        "model": "m", "stream": false, "max_tokens": 50, "system": "Be brief.",
        "tools": [{"name": "f", "description": "Does.", "input_schema": {"type": "object"}}],
        "output_config": {"format": {"type": "json_schema", "schema": {"type": "number"}}},
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "Go"}]},
            {"role": "assistant", "content": [call("a"), call("b")]},
            {"role": "user", "content": [result("a"), result("b")]},
        ],
    });
    assert_eq!(sent(Provider::Anthropic, &conversation()).await, expected);
}

#[tokio::test]
async fn a_request_in_ollamas_words_forbids_cutting_the_prompt() {
    let call = json!({"function": {"name": "f", "arguments": {"n": 1}}});
    let result = json!({"role": "tool", "tool_name": "f", "content": "ok"});
    let expected = json!({
        "model": "m", "stream": false, "truncate": false, "shift": false, "tools": functions(),
        "format": {"type": "number"},
        "options": {"num_ctx": 4096, "num_predict": 50, "temperature": 0.0},
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Go"},
            {"role": "assistant", "content": "", "tool_calls": [call, call]},
            result,
            result,
        ],
    });
    assert_eq!(sent(Provider::Ollama, &conversation()).await, expected);
}

#[tokio::test]
async fn text_and_parallel_calls_are_the_same_streamed_or_not() {
    let text = " Grüße,\n\ndata: 京都 ";
    let calls = [("send", json!({"to": "bo@example.com", "n": [1]})), ("ping", json!({}))];
    for provider in PROVIDERS {
        let server = serve(&[Answer::text(text).and_calls(&calls)]);
        let model = model(provider, &server);
        let (stream, pieces) = streamed(&model, &question("Go")).await;
        assert!(pieces.len() > 1 && pieces.concat() == text, "{pieces:?}");
        for answer in [stream.unwrap(), model.complete(&question("Go")).await.unwrap()] {
            assert_eq!((&*answer.text, answer.input_tokens, answer.output_tokens), (text, 10, 5));
            let made: Vec<_> =
                answer.calls.iter().map(|c| (&*c.name, c.arguments.clone())).collect();
            assert_eq!(made, calls);
            assert!(!answer.calls[0].id.is_empty() && answer.calls[0].id != answer.calls[1].id);
        }
    }
}

#[tokio::test]
async fn pieces_of_calls_find_their_call_however_they_are_numbered() {
    let open = |index: Value, id| json!({"index": index, "id": id, "function": {"name": id}});
    let more = |index: Value, text| json!({"index": index, "function": {"arguments": text}});
    let in_turn = |index: Value| {
        [
            open(index.clone(), "a"),
            more(index.clone(), "{\"n\":1}"),
            open(index.clone(), "b"),
            more(index, "{\"n\":2}"),
        ]
    };
    let (zero, one) = (json!(0), json!(1));
    let mixed = [
        open(zero.clone(), "a"),
        open(one.clone(), "b"),
        more(one, "{\"n\":2}"),
        more(zero.clone(), "{\"n\":1}"),
    ];
    for pieces in [mixed, in_turn(Value::Null), in_turn(zero)] {
        let event = |choice| format!(": ping\r\ndata: {}\r\n\r\n", json!({"choices": [choice]}));
        let mut body =
            pieces.map(|piece| event(json!({"delta": {"tool_calls": [piece]}}))).concat();
        body += &event(json!({"finish_reason": "tool_calls"}));
        let server = serve(&[Answer::raw(200, "text/event-stream; charset=utf-8", body)]);
        let answer = streamed(&model(Provider::OpenAi, &server), &question("Go")).await.0.unwrap();
        let expected = json!([
            {"id": "a", "name": "a", "arguments": {"n": 1}},
            {"id": "b", "name": "b", "arguments": {"n": 2}},
        ]);
        assert_eq!(json!(answer.calls), expected);
    }
}

#[tokio::test]
async fn parameters_that_a_reasoning_model_refuses_are_reworded() {
    let refuse = |param: &str, code: &str| {
        let error = json!({"error": {"message": "No.", "param": param, "code": code}});
        Answer::raw(400, "application/json", error.to_string())
    };
    let temperature = refuse("temperature", "unsupported_value");
    let server = serve(&[
        refuse("max_tokens", "unsupported_parameter"),
        temperature.clone(),
        Answer::text("1"),
    ]);
    model(Provider::OpenAi, &server).complete(&conversation()).await.unwrap();
    let last = &server.requests()[2];
    assert_eq!(last["max_completion_tokens"], 50);
    assert_eq!((last.get("max_tokens"), last.get("temperature")), (None, None));

    let stubborn = serve(&[temperature]);
    model(Provider::OpenAi, &stubborn).complete(&conversation()).await.unwrap_err();
    assert_eq!(stubborn.requests().len(), 2);
}

#[test]
fn the_stored_form_of_a_conversation_is_fixed() {
    let call = |id| json!({"id": id, "name": "f", "arguments": {"n": 1}});
    let result = |id| json!({"role": "tool_result", "id": id, "name": "f", "text": "ok"});
    let stored = json!([
        {"role": "user", "text": "Go"},
        {"role": "assistant", "text": "", "calls": [call("a"), call("b")]},
        result("a"),
        result("b"),
    ]);
    assert_eq!(serde_json::from_value::<Vec<Message>>(stored).unwrap(), conversation().messages);
}

#[tokio::test]
async fn content_in_parts_is_whole_or_an_error() {
    let text = |text| json!({"type": "text", "text": text});
    let thinking = json!({"type": "thinking", "thinking": [text("Hm.")]});
    let whole = |content: Value| {
        let answer =
            json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]});
        Answer::raw(200, "application/json", answer.to_string())
    };
    let events = [
        json!({"delta": {"content": [thinking, text("Do not ")]}}),
        json!({"delta": {"content": "pay it."}, "finish_reason": "stop"}),
    ];
    let events = events.map(|choice| format!("data: {}\n\n", json!({"choices": [choice]})));
    let server = serve(&[
        whole(json!([thinking, text("Do not "), text("pay it.")])),
        Answer::raw(200, "text/event-stream", events.concat()),
        whole(json!([text("See"), {"type": "image_url"}])),
    ]);
    let (model, request) = (model(Provider::OpenAi, &server), question("Pay?"));
    assert_eq!(model.complete(&request).await.unwrap().text, "Do not pay it.");
    assert_eq!(streamed(&model, &request).await.1, ["Do not ", "pay it."]);
    assert!(
        model.complete(&request).await.unwrap_err().to_string().contains("`image_url` is no text")
    );
}

#[tokio::test]
async fn a_long_number_in_a_call_is_marked_and_not_rounded() {
    let call = r#""name":"f","arguments":{"n":0.123456789012345678}"#;
    let quoted = r#""name":"f","arguments":"{\"n\":0.123456789012345678}""#;
    let answers = [
        format!(
            r#"{{"choices":[{{"finish_reason":"stop","message":{{"tool_calls":[{{"function":{{{quoted}}}}}]}}}}]}}"#
        ),
        format!(
            r#"{{"type":"message","stop_reason":"tool_use","content":[{{"type":"tool_use",{}}}]}}"#,
            call.replace("arguments", "input")
        ),
        format!(r#"{{"done":true,"message":{{"tool_calls":[{{"function":{{{call}}}}}]}}}}"#),
    ];
    for (provider, answer) in PROVIDERS.into_iter().zip(answers) {
        let server = serve(&[Answer::raw(200, "application/json", answer)]);
        let calls = model(provider, &server).complete(&question("Pay")).await.unwrap().calls;
        assert_eq!(permit_kernel::json::marked(&calls[0].arguments), Some("0.123456789012345678"));
    }
}
