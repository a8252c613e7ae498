"""Pinned blocks reach the model through the proxy, and leave the prompt's prefix alone."""

from model import Say
from proxied import assert_grows


def test_a_pinned_block_opens_every_request_until_it_is_unpinned(proxy, model, dialect):
    talk = dialect(proxy.start())
    [block] = proxy.home.json("add", "Answer in Portuguese")["ids"]
    proxy.home.json("pin", block)

    def ask(words):
        model.will(Say("Sim."))
        talk.user(words).step()
        return model.seen[-1].raw

    assert all("Answer in Portuguese" in ask(words) for words in ("Hello", "Thanks"))
    assert_grows(model.seen)
    proxy.home.json("unpin", block)
    assert "Answer in Portuguese" not in ask("Bye")
