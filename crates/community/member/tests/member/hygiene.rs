use permit_member::hygiene::warnings;

#[test]
fn secrets_and_personal_data_are_named() {
    let cases = [
        ("-----BEGIN OPENSSH PRIVATE KEY-----", "a private key"),
        ("use sk-0000000000000000example", "an access token"),
        ("The Password is h\u{fc}nter2", "a password or another secret"),
        ("{\"api_key\": \"x\"}", "a password or another secret"),
        ("postgres://ana:hunter2@localhost/db", "a login in a URL"),
        ("\u{8054}\u{7cfb}ana@example.com", "a mail address"),
        ("call +44 20 7946 0000", "a phone number"),
        ("call (202) 555-0100", "a phone number"),
        ("GB00 EXAM 1234 ABCD EFGH 12", "a bank account"),
        ("4111 1111 1111 1111", "a card number"),
        ("900-12-3456", "a social security number"),
    ];
    for (text, expected) in cases {
        assert_eq!(warnings(text), [expected], "{text}");
    }
    for text in
        ["Restart the modem, and wait 30 s", "https://example.com/help", "Due on 2031-04-09"]
    {
        assert_eq!(warnings(text), [""; 0], "{text}");
    }
}
