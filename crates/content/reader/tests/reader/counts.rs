use crate::expected::*;
use crate::*;

fn count(mut wrapper: Value, expected: fn() -> Expected) {
    wrapper["items"] = json!([{"id": 1}, {"id": 2}]);
    for input in [json!({"data": wrapper}), wrapper] {
        ask(
            input,
            &[
                (Kind::Number, "How many items?", expected()),
                (Kind::Number, "How many?", expected()),
            ],
        );
    }
}

#[test]
fn one_page_is_not_counted() {
    for wrapper in [
        json!({"hasNextPage": true}),
        json!({"pageInfo": {"hasNextPage": true}}),
        json!({"response_metadata": {"next_cursor": "abc"}}),
        json!({"meta": {"total": 57}}),
        json!({"links": {"next": "https://example.com/2"}}),
        json!({"truncated": true}),
        json!({"total": 57}),
        json!({"page": 3, "has_more": false}),
        json!({"limit": 2}),
        json!({"cursor": "abc"}),
    ] {
        count(wrapper, || Silent);
    }
}

#[test]
fn the_only_page_is_counted() {
    for wrapper in [
        json!({"pageInfo": {"hasNextPage": false, "endCursor": "abc"}}),
        json!({"response_metadata": {"next_cursor": ""}}),
        json!({"meta": {"total": 2, "limit": 2}, "links": {"next": null}}),
        json!({"truncated": false}),
    ] {
        count(wrapper, || is(2));
    }
}
