//! Single mails and mailboxes.

use crate::rig::{Folder, read};
use permit_import_export::limits::MAIL_PARTS;

const SEPARATOR: &str = "From ana@example.com Wed Apr  9 09:00:00 2031\n";

fn boxed(subject: &str, body: &str) -> String {
    format!("{SEPARATOR}Subject: {subject}\n\n{body}\n\n")
}

#[test]
fn a_mail_is_its_headers_its_plainest_body_and_the_names_of_its_attachments() {
    let mail = "Received: by mail.example.com\nMessage-ID: <1@example.com>\n\
        From: =?iso-8859-1?Q?Zo=EB?= <zoe@example.com>\nTo: bo@example.com,\n Ana <ana@example.com>\n\
        Date: Wed, 9 Apr 2031 09:00:00 +0200\nSubject: =?utf-8?B?5Lqs6YO9?=\n\
        Content-Type: multipart/mixed;\n boundary=\"a\"\n\nPreamble\n\
        --a\nContent-Type: multipart/alternative; boundary=ab\n\n\
        --ab\nContent-Type: text/plain; charset=windows-1252\n\
        Content-Transfer-Encoding: Quoted-Printable\n\nPay =8020 by Fri=\nday.\n\
        --ab\nContent-Type: text/html\n\n<p>Pay &euro;20 by <b>Friday</b></p>\n--ab--\n\
        --a\nContent-Type: application/pdf\nContent-Disposition: attachment; filename=\"bill.pdf\"\n\
        Content-Transfer-Encoding: base64\n\nAAAA\n\
        --a\n\nNote: no headers\n\
        --a\nContent-Type: message/rfc822\n\nSubject: Earlier\n\nHello\n--a--\nEpilogue\n";
    let text = "From: Zoë <zoe@example.com>\nTo: bo@example.com, Ana <ana@example.com>\n\
        Date: 2031-04-09T09:00:00+02:00\nSubject: 京都\n\nPay €20 by Friday.\n\nNote: no headers\n\n\
        Attached mail:\nSubject: Earlier\n\nHello\n\nAttachments, not imported: bill.pdf";
    let read = read("a.eml", mail);
    read.is(&[text], &[]);
    assert_eq!(read.records[0].key, "1@example.com");
}

#[test]
fn bodies_are_decoded_or_the_owner_is_warned() {
    let with = |headers: &str, body: &[u8]| {
        read("a.eml", [b"Subject: S\n", headers.as_bytes(), b"\n\n", body].concat())
    };
    with("Content-Type: text/html", b"<style>p{}</style><p>Tea &amp; cake</p>")
        .is(&["Subject: S\n\nTea & cake"], &[]);
    with("Content-Type: text/plain; charset=Shift_JIS", b"\x8b\x9e\x93\x73")
        .is(&["Subject: S\n\n京都"], &[]);
    with("Content-Transfer-Encoding: base64", b"VGVh\nDQpub3c=\n")
        .is(&["Subject: S\n\nTea\nnow"], &[]);
    with("Content-Type: multipart/mixed; boundary=gone", b"Tea").is(&["Subject: S\n\nTea"], &[]);
    with("Content-Transfer-Encoding: base64", b"Tea, really!").is(
        &["Subject: S\n\nTea, really!"],
        &["warning: a.eml, line 1: a part of the mail cannot"],
    );
    with("MIME-Version: 1.0", b"Caf\xe9").is(
        &["Subject: S\n\nCaf\u{fffd}"],
        &["warning: a.eml, line 1: some of the mail is not in"],
    );
    read("a.eml", "Subject: Only").is(&["Subject: Only"], &[]);
}

#[test]
fn a_header_cannot_pass_for_another() {
    let mail =
        "From: \"boss@example.com\" <eve@example.net>\nSubject: =?utf-8?Q?Hi=0AFrom:_boss?=\n\nx";
    let text = "From: \"boss@example.com\" <eve@example.net>\nSubject: Hi From: boss\n\nx";
    read("a.eml", mail).is(&[text], &[]);
}

#[test]
fn a_mailbox_is_cut_only_at_its_separators() {
    let body = "From 10:00 on Mon we are in.\n>From here\n>>From there\n\nFrom now on\nNote: yes";
    let others = [
        "From 17@xxx Wed Apr 09 09:00:00 +0000 2031\nX-GM-THRID: 1\nSubject: Gmail\n\n",
        "From - Wed, 09 Apr 2031 09:00:00 GMT\nAuthentication-Results: none\nSubject: Thunderbird\n",
        "From nobody\nSubject: Bare\n",
    ];
    let read = read("Inbox", boxed("One", body) + &others.concat());
    let first = "Subject: One\n\nFrom 10:00 on Mon we are in.\nFrom here\n>From there\n\nFrom now on\nNote: yes";
    read.is(&[first, "Subject: Gmail", "Subject: Thunderbird", "Subject: Bare"], &[]);
    assert_eq!(read.lines, [1, 11, 15, 18]);
}

#[test]
fn a_single_mail_is_never_cut() {
    let body = format!(">From here\n{SEPARATOR}Subject: Quoted");
    read("a.eml", format!("Subject: S\n\n{body}")).is(&[&format!("Subject: S\n\n{body}")], &[]);
    read("a.eml", boxed("S", "Tea")).is(&["Subject: S\n\nTea"], &[]);
}

#[test]
fn a_bad_mail_is_named_and_the_rest_is_kept() {
    let nested = "Content-Type: message/rfc822\n\n".repeat(200_000);
    let parts =
        format!("Content-Type: multipart/mixed; boundary=a\n\n{}", "--a\n\nx\n".repeat(MAIL_PARTS));
    let huge = format!("\n{}", format!("{}\n", "x".repeat(1 << 20)).repeat(65));
    let bad = [
        ("no headers at all\n".into(), "this is no mail"),
        (format!("Subject: S\n{nested}"), "the mail has over"),
        (format!("Subject: S\n{parts}"), "the mail has over"),
        (format!("Subject: S\n{huge}"), "the mail is over the limit of 64 MiB"),
    ];
    for (mail, cause) in bad {
        let read = read("a.mbox", boxed("A", "a") + SEPARATOR + &mail + &boxed("B", "b"));
        read.is(
            &["Subject: A\n\na", "Subject: B\n\nb"],
            &[&format!("bad: a.mbox, line 6: {cause}")],
        );
    }
}

fn html(body: &str) -> crate::rig::Read {
    read("a.eml", format!("Subject: S\nContent-Type: text/html\n\n{body}"))
}

#[test]
fn html_keeps_its_words_apart_and_loses_none() {
    let cases = [
        (
            "<div>12</div><div>34</div><table><tr><td>Qty 2</td><td>50 EUR</td>",
            "12\n34\nQty 2 | 50 EUR",
        ),
        ("<table><tr><th>a<th>b<th>c<tr><td>1<td><td>3</table>4", "a | b | c\n1 | | 3\n4"),
        ("3 < 4 and more", "3 < 4 and more"),
        ("<html><head><title>T</title><meta charset=utf-8><body>Tea", "Tea"),
        ("<head><title/><title>T<body>Tea", "Tea"),
        ("<script>if (a<b) x = '<p>no'</script><STYLE>p>a{}</STYLE><!-- <p>no -->Tea", "Tea"),
        (
            "<p title='a > b'>T<b>e</b>a\n  &#8364;5<p>one<br>two<br><br>3",
            "Tea €5\n\none\ntwo\n\n3",
        ),
        (
            "<a href='https://example.com/?a=1&amp;b'>Pay </a>now",
            "Pay (https://example.com/?a=1&b) now",
        ),
        (
            "To <a href=mailto:a@example.com>a@example.com</a>, <a href=#top>up",
            "To a@example.com, up",
        ),
        ("<a href=https://example.com><img alt=Logo>", "Logo (https://example.com)"),
        ("<ol start=3><li><p>a</p><ul><li>b</ul><li>c</ol>", "3. a\n\n- b\n4. c"),
        ("<s>50</s>40 for 10<sup>2</sup>", "~~50~~40 for 10^2"),
        ("a<pre>b  c\n d</pre>e  f", "a\n\nb  c\n d\n\ne f"),
    ];
    for (body, text) in cases {
        html(body).is(&[&format!("Subject: S\n\n{text}")], &[]);
    }
    let long = "word ".repeat(500) + "end";
    html(&long).is(&[&format!("Subject: S\n\n{long}")], &[]);
}

#[test]
fn markup_that_is_never_closed_draws_a_warning() {
    for open in ["<!-- more", "<style>more", "<title>more", "<b and more"] {
        let warning = "warning: a.eml, line 1: the mail's HTML ends within markup";
        html(&format!("Tea {open}")).is(&["Subject: S\n\nTea"], &[warning]);
    }
}

#[test]
fn html_can_nest_to_any_depth() {
    html(&("<div><b><ul><table><tr><td>".repeat(20_000) + "Tea")).is(&["Subject: S\n\nTea"], &[]);
}

#[test]
fn a_file_with_no_ending_is_mail_only_with_a_sender_and_another_header() {
    for note in [
        "Date: 2 Jan 2024\nAttendees: Ana, Bo\nDecision: ship it\n\nrest",
        "Subject: plans\nDate: 2 Jan 2024\nDecision: ship it\n\nFrom: Ana",
        "From: Oslo\nBy: train\n\nrest",
        "From the meeting\nDate: 2 Jan 2024\nDecision: ship it\n\nrest",
    ] {
        read("minutes", note).is(&[&format!("minutes\n\n{note}")], &[]);
    }
    let relayed = "Received: by mail.example.com\n with ESMTP\n".repeat(200);
    for start in [&relayed, "Return-Path: <>\n", "From nobody\nX-Seen: 1\n"] {
        read("mail", format!("{start}FROM: a@example.com\n\nTea"))
            .is(&["From: a@example.com\n\nTea"], &[]);
    }
}

#[test]
fn no_alternative_body_hides_what_another_says() {
    let both = |plain: &str, html: &str, text: &str| {
        let mail = format!(
            "Subject: S\nContent-Type: multipart/alternative; boundary=a\n\n--a\n\n{plain}\n\
             --a\nContent-Type: text/html\n\n{html}\n--a--\n"
        );
        read("a.eml", mail).is(&[&format!("Subject: S\n\n{text}")], &[]);
    };
    let rest = "\n\nOnly in another version of this mail:\n";
    both("View the HTML.", "<p>Gate 12", &format!("Gate 12{rest}View the HTML."));
    both("Hi\nGate 12", "Hi <img alt=Logo>", &format!("Hi Logo{rest}Gate 12"));
    for html in ["-€120", "-120", "120%", "120 €", "- 120", "(120)", "120.120", ".120"] {
        let html = format!("Balance {html}");
        let lacks_figure = !html.split(' ').any(|word| word == "120");
        let more = if lacks_figure { format!("{rest}Balance 120") } else { String::new() };
        both("Balance 120", &html, &format!("{html}{more}"));
    }
    both("Pay 100.50", "Pay 50.100", &format!("Pay 50.100{rest}Pay 100.50"));
    both("Ana pays Bo", "Bo pays Ana", "Bo pays Ana");
    let marked = "> *Pay* *€20*, at <https://example.com/1>.";
    both(marked, "<b>Pay</b> €20 <a href=https://example.com/1>at</a>", marked);
    both("Gate 12", "<img src=a.png>", "Gate 12");
    both("Pay", "<a href=https://example.com>Pay</a>", "Pay (https://example.com)");
}

#[test]
fn flowed_lines_are_joined() {
    let flowed = |parameters: &str, body: &str, text: &str| {
        let mail = format!("Subject: S\nContent-Type: text/plain; {parameters}\n\n{body}");
        read("a.eml", mail).is(&[&format!("Subject: S\n\n{text}")], &[]);
    };
    flowed(
        "format=flowed; delsp=yes",
        "See  \nhttps://example.com/a \nb\nc",
        "See https://example.com/ab\nc",
    );
    flowed(
        "Format=\"Flowed\"",
        "> a \n> b \n>> c\n From d \ne \n-- \nBo",
        "> a b\n>> c\nFrom d e\n--\nBo",
    );
    flowed("delsp=yes", "a \nb", "a\nb");
}

#[test]
fn a_mail_that_is_marked_as_deleted_is_named_and_left_out() {
    let marked = |header: &str| read("a.mbox", format!("{SEPARATOR}{header}\nSubject: S\n"));
    for header in [
        "X-Mozilla-Status: 0009",
        "X-Mozilla-Status2: 00200000",
        "X-Status: AD",
        "X-Evolution: 0000002a-0012",
        "X-Gmail-Labels: Opened,Trash",
    ] {
        marked(header).is(&[], &["skipped: a.mbox, line 1: the mail is marked as deleted"]);
    }
    for header in [
        "X-Mozilla-Status: 0001\nX-Mozilla-Status: 0008",
        "X-Status: DELIVERED",
        "X-Gmail-Labels: Trash day",
    ] {
        marked(header).is(&["Subject: S"], &[]);
    }
    read("a.eml", "X-Status: D\nSubject: S\n").is(&["Subject: S"], &[]);
    let folder = Folder::new();
    folder
        .write("in/cur/1.host:2,ST", "From: a\nTo: b\n")
        .write("in/cur/2.T:2,S", "From: c\nTo: d\n");
    folder.read("in").is(&["From: c\nTo: d"], &["skipped: in/cur/1.host:2,ST: the mail is marked"]);
}

#[test]
fn the_label_us_ascii_is_read_as_utf8_and_nothing_is_guessed() {
    let head =
        "Subject: =?US-ASCII?Q?caf=C3=A9?=\nContent-Type: text/plain; charset=\"US-ASCII\"\n\n";
    read("a.eml", format!("{head}café")).is(&["Subject: café\n\ncafé"], &[]);
    read("a.eml", [head.as_bytes(), b"caf\xe9"].concat()).is(
        &["Subject: café\n\ncaf\u{fffd}"],
        &["warning: a.eml, line 1: some of the mail is not"],
    );
}

#[test]
fn a_repeated_header_loses_no_recipient() {
    read("a.eml", "To: a@example.com\nTo: b@example.com\n")
        .is(&["To: a@example.com, b@example.com"], &[]);
}

#[test]
fn every_label_of_ascii_is_read_as_utf8() {
    let labels = "ascii US_ASCII ANSI_X3.4-1968 ansi_x3.4_1968 ANSI_X3.4-1986 646 ISO646-US us \
                  iso-ir-6 IBM367 cp367 csASCII";
    for label in labels.split(' ') {
        let mail = format!(
            "From: =?{label}*fr?b?Wm/Dqw==?= <z@example.com>\nSubject: =?{label}?Q?caf=C3=A9?=\n\
             Content-Type: text/plain; charset={label}\n\ncafé"
        );
        read("a.eml", mail).is(&["From: Zoë <z@example.com>\nSubject: café\n\ncafé"], &[]);
    }
    read("a.eml", "Subject: x =?ascii? y\n").is(&["Subject: x =?ascii? y"], &[]);
}

#[test]
fn a_date_is_the_right_instant_or_stays_as_it_was_written() {
    let dated = |time: &str, text: &str| {
        for end in ["\n", "\r\n"] {
            read("a.eml", format!("Date: Mon, 7 Apr 2031 {time}{end}Subject: S{end}{end}Hi"))
                .is(&[&format!("Date: {text}\nSubject: S\n\nHi")], &[]);
        }
    };
    let unknown =
        ["CEST", "JST", "BST", "AEST", "GMT+2", "GMT +0200", "+2", "pdt", "PM +0200", "A"];
    let unknown = unknown.map(|zone| format!("18:17:00 {zone}"));
    for time in unknown.iter().map(String::as_str).chain(["18:17:00", "18:17:00 (CEST)"]) {
        dated(time, &format!("Mon, 7 Apr 2031 {time}"));
    }
    for (zone, offset) in [
        ("+0200 (CEST)", "+02:00"),
        ("-0330", "-03:30"),
        ("+02:00", "+02:00"),
        ("PDT", "-07:00"),
        ("-0000", "Z"),
        ("GMT", "Z"),
        ("UT", "Z"),
        ("Z", "Z"),
    ] {
        dated(&format!("18:17:00 {zone}"), &format!("2031-04-07T18:17:00{offset}"));
    }
}
