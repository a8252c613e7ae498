"""An erasure by another process reaches the turns that a running proxy has kept."""

from model import Say
from proxied import RECALL

SECRET = 'The tea tin holds "zqxjk"\nand 44172'


def test_a_conversation_goes_on_without_the_erased_text(proxy, model, dialect):
    talk = dialect(proxy.start()).user("Where is it?")
    [block] = proxy.home.json("add", SECRET)["ids"]
    model.will(Say(calls=[RECALL]), Say("I know."), Say("Yes."), Say("Still here."))
    talk.step()
    talk.user("Sure?").step()
    assert "zqxjk" in model.seen[-1].raw

    assert proxy.home.json("erase", block)["memos"] == 1
    talk.user("And now?").step()
    assert "zqxjk" not in model.seen[-1].raw
    assert model.seen[-1].replies[0]["blocks"][0]["text"] == "[erased]"
    proxy.home.run("audit", "verify")
