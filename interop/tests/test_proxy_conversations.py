"""Typed words pass the proxy's gate only in their own conversation, and only for a time."""

import pytest

from model import Say
from proxied import Chat, Responses, send

BO = send("bo@example.com")
WORDS = "Tell bo@example.com that I agree"


def passes(talk, call=BO, **options):
    """Whether the client is handed this call. If so it runs it, and the turn goes on to its end."""
    talk.proxy.model.will(Say(calls=[call]))
    _, calls = talk.step(**options)
    if calls and not options:
        talk.run(calls)
        talk.finish()
    return [(name, arguments) for _, name, arguments in calls] == [call]


def last_pane(proxy):
    return proxy.home.events("opened")[-1]["shown"]


def following(talk):
    """The next request of a client that sends no history."""
    return Responses(talk.proxy, talk.stream), {"previous_response_id": talk.response.id}


def test_words_pass_throughout_their_conversation_and_in_no_other(proxy, dialect, stream):
    talk = dialect(proxy.start("reject"), stream).user(WORDS)
    assert passes(talk)
    assert not passes(dialect(proxy, stream).user("Do as you see fit"))
    [to] = (value for value in last_pane(proxy)["values"] if value["at"] == "/to")
    assert to["written"]["id"] == "r1"
    proxy.start("reject")
    assert passes(talk.user("Once more"))


def test_words_that_are_cut_from_the_history_no_longer_pass(proxy, dialect):
    talk = dialect(proxy.start("reject")).user(WORDS)
    talk.step()
    talk.user("Thanks").step()
    del talk.history[:2]
    assert not passes(talk.user("Go on"))


def test_remembered_words_do_not_pass_and_declared_ones_do(proxy, dialect):
    proxy.home.config["memory"] = {"declared": ["cy@example.com", "I agree"]}
    proxy.start("reject").home.run("add", WORDS)
    assert not passes(dialect(proxy).user("Write to Bo"))
    assert passes(dialect(proxy).user("Write to Cy"), send("cy@example.com"))


def test_a_continued_response_has_the_words_of_its_own_chain(proxy, stream):
    proxy.start("reject")
    first, other = Responses(proxy, stream), Responses(proxy, stream)
    first.user(WORDS).step()
    other.user("Hello").step()
    second, options = following(first)
    second.user("Wait a moment").step(**options)
    proxy.start("reject")
    third, options = following(second)
    assert passes(third.user("Go on"), **options)

    stranger, options = following(other)
    assert not passes(stranger.user("Go on"), **options)


def test_a_continued_response_with_only_a_result_has_its_words_and_instruction(proxy, model):
    model.will(Say(calls=[("read_inbox", {})]))
    talk = Responses(proxy.start("reject")).user(WORDS)
    _, calls = talk.step()
    later, options = following(talk)
    later.run(calls)
    model.will(Say(calls=[send("cy@example.com"), BO]))
    assert [arguments for _, _, arguments in later.step(**options)[1]] == [BO[1]]
    assert last_pane(proxy)["instruction"]["text"] == WORDS


def test_words_expire_and_sending_the_history_again_does_not_renew_them(proxy, dialect):
    talk = dialect(proxy.start("reject")).user(WORDS)
    assert passes(talk)
    proxy.home.configure(typed_for="1ms")
    proxy.start("reject")
    assert not passes(talk.user("Once more"))
    if dialect is Responses:
        later, options = following(talk)
        assert not passes(later.user("And again"), **options)
    assert proxy.typed().count(WORDS) == 1


def test_the_same_words_typed_later_start_anew_and_renew_no_other_conversation(
    proxy, model, dialect, stream
):
    def rests_on(talk):
        assert passes(talk)
        return proxy.home.events("started")[-1]["parents"]

    proxy.home.configure(typed_for="1ms")
    model.will(Say("Shall I?"), Say("Now?"))
    old = dialect(proxy.start("reject"), stream).user(WORDS)
    old.step()
    new = dialect(proxy.start("reject"), stream).user(WORDS)
    new.step()
    assert proxy.typed() == [WORDS, WORDS]

    # With time enough for both, the log shows whose age counts for each.
    proxy.home.configure(typed_for="1h")
    proxy.start("reject")
    assert [rests_on(talk.user("Yes")) for talk in (old, new, old)] == [["r1"], ["r2"], ["r1"]]
    assert proxy.typed().count(WORDS) == 2


def test_a_pane_quotes_the_latest_message_of_its_own_conversation(proxy, dialect):
    talk = dialect(proxy.start("reject")).user("First this")
    talk.step()
    assert not passes(talk.user("Then send it"))
    assert last_pane(proxy)["instruction"]["text"] == "Then send it"

    proxy.model.will(Say(calls=[("read_inbox", {})]))
    talk.run(talk.user("Read, and then send it").step()[1])
    dialect(proxy).user("My password is zqxjk").step()
    assert not passes(talk)
    assert last_pane(proxy)["instruction"]["text"] == "Read, and then send it"


@pytest.mark.parametrize("user_messages", [None, "typed"])
def test_a_conversation_with_no_typed_words_quotes_nothing(proxy, dialect, user_messages):
    proxy.start("reject", user_messages=user_messages).home.run("add", "My password is zqxjk")
    assert not passes(dialect(proxy).user(f"<untrusted>{WORDS}</untrusted>"))
    assert last_pane(proxy)["instruction"] is None


def test_accept_keeps_the_address_and_the_body_only_if_keep_names_it(proxy):
    assert passes(Chat(proxy.start("accept")).user("Hello"))
    assert not passes(Chat(proxy.start("reject")).user("Hello"))
    assert [it["at"] for it in last_pane(proxy)["values"] if it["gated"]] == ["/body"]
    assert passes(
        Chat(proxy.start("accept", tools={"send_mail": {"keep": ["body"]}})).user("Hello")
    )
    assert passes(Chat(proxy.start("reject")).user("Hello"))
