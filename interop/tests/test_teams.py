"""Many users, and several servers on one PostgreSQL."""

import itertools
import json
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import pytest

from commons import failure
from harness import DEADLINE, LEGACY, MODERN, PERMIT, Home, envelope, greeting, is_running, until
from harness import reply_of as kernels_reply
from postgres import OWNER, Cluster


def ask(url, verb, path, body=None, token=None, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=DEADLINE)
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    try:
        connection.request(verb, path, None if body is None else json.dumps(body), headers)
        response = connection.getresponse()
        text = response.read().decode()
        is_json = response.headers.get("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text
    finally:
        connection.close()


def rpc(url, token, method, params, version=MODERN):
    meta = envelope({}) if version == MODERN else {}
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | meta}
    headers = {
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": version,
        "Mcp-Method": method,
        "Mcp-Name": params.get("name", ""),
    }
    return ask(url, "POST", "/mcp", body, token, **headers)


def call(url, token, name, version=MODERN, **arguments):
    status, body = rpc(url, token, "tools/call", {"name": name, "arguments": arguments}, version)
    return kernels_reply(body["result"]) if status == 200 and "result" in body else None


def recalled(url, token, query):
    return [block["text"] for block in call(url, token, "memory_recall", query=query)["blocks"]]


def store_on(home, url, anchor=None):
    if url:
        home.config["store"] = {"url": url} | ({"anchor_url": anchor} if anchor else {})
    home.configure()


def hire(home, name):
    home.run("users", "create", name)
    return home.json("users", "token", name)["token"]


def session(home, url, name):
    link = home.json("page", "--user", name)["link"].split("#link=")[1]
    return {"permit-session": ask(url, "POST", "/api/sign-in", {"link": link})[1]["session"]}


@pytest.fixture
def twin(tmp_path):
    """Makes a home with nothing of another's but its keys and settings."""
    made = []

    def of(home):
        (folder := tmp_path / f"twin{len(made)}").mkdir()
        made.append(Home(folder))
        for name in ("keys.json", "permit.toml"):
            shutil.copy(home.path / name, made[-1].path)
        return made[-1]

    yield of
    for home in made:
        home.stop()


def test_no_token_or_session_reaches_another_user(home, database):
    server = home.hostile(settings={"env": {"WHOSE": "${PERMIT_USER}"}})
    home.configure(wait="0s")
    store_on(home, database)
    ana, bo = hire(home, "ana"), hire(home, "bo")
    _, url = home.serve()
    home.run("add", "--user", "ana", "Invoices go to dana@example.com")
    handle = call(url, ana, "bad__environment")["handle"]
    [held] = (each["change"] for each in home.json("log", "--all", "--user", "ana")[-2:-1])
    assert json.loads(held["text"])["WHOSE"] == "ana"
    assert call(url, ana, "bad__send", to="dana@example.com")["status"] == "pending"
    home.run("review", "accept", "p1", "--user", "ana")
    for _ in ("as accepted", "as kept"):
        assert call(url, ana, "bad__send", to="dana@example.com")["status"] == "ok"
    assert call(url, ana, "bad__send", to="eli@example.com")["status"] == "pending"
    [pane] = home.json("review", "list", "--user", "ana")
    decision = {"id": pane["id"], "digest": pane["digest"], "answer": {"all": "accept"}}

    assert recalled(url, ana, "invoices") == ["Invoices go to dana@example.com"]
    for name, token in (("bo", bo), ("owner", home.token())):
        browser = session(home, url, name)
        assert recalled(url, token, "invoices") == []
        assert ask(url, "POST", "/api/pane", {"id": pane["id"]}, **browser)[0] == 404
        assert ask(url, "POST", "/api/decide", decision, **browser)[0] == 404
        assert call(url, token, "bad__send", to="dana@example.com")["status"] == "pending"
        call(url, token, "memory_show", text=handle)
        assert "WHOSE" not in home.run("log", "--all", "--user", name)
    assert ask(url, "POST", "/api/decide", decision, **session(home, url, "ana"))[0] == 200
    assert call(url, ana, "bad__send", to="eli@example.com")["status"] == "ok"
    assert server.calls("send") == [
        {"to": f"{name}@example.com"} for name in ("dana", "dana", "eli")
    ]
    assert "whole home" in failure(home, "--user", "ana", "users", "token", "bo")
    assert home.json("audit", "verify")["passed"]


def test_the_admin_api_from_creation_to_erasure(home, database):
    server = home.hostile()
    store_on(home, database)
    admin, (_, url) = home.run("users", "admin-token").strip(), home.serve()
    bo = hire(home, "bo")

    def do(verb, path, body=None, token=admin):
        return ask(url, verb, f"/admin/users{path}", body, token)

    status, account = do("POST", "", {"name": "ana", "email": "Ana@example.com"})
    assert (status, account["email"], account["suspended"]) == (201, "ana@example.com", False)
    ana = do("POST", "/ana/tokens")[1]["token"]
    for name in ("ana", "bo"):
        home.run("add", "--user", name, "The office is closed on Fridays")
    others = [None, ana, home.token(), session(home, url, "owner")["permit-session"]]
    routes = ["GET ", "POST ", "GET /ana", "DELETE /ana", "PUT /ana/login", "GET /ana/export"]
    routes += ["POST /ana/suspend", "POST /ana/resume", "POST /ana/tokens", "DELETE /ana/tokens"]
    for route, token in itertools.product(routes, others):
        assert do(*route.split(" "), {}, token)[0] == 401, route
    assert rpc(url, admin, "tools/list", {})[0] == 401
    refused = [do("POST", "", {"name": name})[0] for name in ("ana", "owner", "../x", 7)]
    assert refused == [409, 409, 400, 400]
    assert [do("POST", f"/{name}/tokens")[0] for name in ("owner", "cy", "%ff")] == [403, 404, 400]

    until(server.pids)
    assert call(url, ana, "bad__echo")["status"] == "ok"
    _, hers = server.pids()
    assert do("POST", "/ana/suspend")[1]["suspended"]
    assert rpc(url, ana, "tools/list", {})[0] == 401
    until(lambda: not is_running(hers))
    texts = [json.loads(line)["text"] for line in do("GET", "/ana/export")[1].splitlines()]
    assert texts == ["The office is closed on Fridays", "{}"]
    do("POST", "/ana/resume")
    assert recalled(url, ana, "office") == texts[:1]

    assert do("DELETE", "/ana") == (200, {"erased": "ana", "unfinished": None})
    assert (rpc(url, ana, "tools/list", {})[0], do("GET", "/ana")[0]) == (401, 404)
    assert recalled(url, bo, "office") == texts[:1]
    assert [each["name"] for each in do("GET", "")[1]["users"]] == ["bo", "owner"]
    assert home.json("audit", "verify")["passed"]
    assert home.json("status")["alarms"] == []
    home.run("users", "admin-token", "--revoke")
    assert do("GET", "")[0] == 401


def as_written(log):
    """Without what has become of each pane since, which a move changes."""
    return [it | {"change": it["change"] | {"fate": None}} for it in log]


def test_a_home_moves_to_postgresql_with_its_logs(home, cluster, twin):
    home.hostile()
    home.configure(wait="0s")
    home.run("add", "Invoices go to dana@example.com")
    owner, ana = home.token(), hire(home, "ana")
    home.run("add", "--user", "ana", "Ana likes tea")
    old_server, url = home.serve()
    assert call(url, ana, "bad__send", to="eli@example.com")["status"] == "pending"
    home.run("review", "accept", "p1", "--user", "ana")
    before = {name: home.json("audit", "proof", "--user", name) for name in ("owner", "ana")}
    sizes = {name: home.json("status", "--user", name)["log"]["size"] for name in before}
    logs = {name: home.json("log", "--all", "--user", name) for name in before}
    assert "names no database" in failure(home, "store", "move")

    store_on(home, cluster.database(), cluster.database())
    assert "has not been moved" in failure(home, "add", "lost")
    assert home.json("store", "move")["records"] == sum(sizes.values())
    assert call(url, owner, "memory_remember", text="lost") is None
    old_server.terminate()
    assert "has no memory.db" in failure(home, "store", "move")

    other = twin(home)
    for name, log in logs.items():
        assert as_written(other.json("log", "--all", "--user", name)[: len(log)]) == as_written(log)
        proof = other.json("audit", "proof", "--user", name, "--since", str(sizes[name]))
        assert proof["consistency"]["root"] == before[name]["checkpoint"].split("\n")[2]
    _, url = other.serve()
    assert recalled(url, owner, "invoices") == ["Invoices go to dana@example.com"]
    assert call(url, ana, "bad__send", to="eli@example.com")["status"] == "ok"
    assert other.json("audit", "verify")["passed"]
    assert other.json("status")["notices_rollback"]


def test_any_server_takes_any_request(home, cluster, twin):
    server = home.hostile()
    home.config["team"] = {"url": "https://memory.example.com"}
    store_on(home, cluster.database())
    ana = hire(home, "ana")
    assert "would go unnoticed" in home.run("status")
    (_, one), (_, two) = home.serve(), twin(home).serve()
    assert rpc(one, ana, "initialize", greeting(LEGACY, {}), LEGACY)[0] == 200
    handle = call(two, ana, "bad__echo", LEGACY)["handle"]

    replies = []
    waiting = threading.Thread(
        target=lambda: replies.append(call(one, ana, "bad__send", to=handle))
    )
    waiting.start()
    [pane] = until(lambda: home.json("review", "list", "--user", "ana"))
    browser = session(home, one, "ana") | {"Host": "memory.example.com"}
    decision = {"id": pane["id"], "digest": pane["digest"], "answer": {"all": "once"}}
    for origin, status in (("http://memory.example.com", 403), ("https://memory.example.com", 200)):
        assert ask(two, "POST", "/api/decide", decision, Origin=origin, **browser)[0] == status
    waiting.join()
    assert (replies[0]["status"], len(server.calls("send"))) == ("ok", 1)


def test_whoever_has_only_the_database_makes_no_token(home, cluster):
    store_on(home, database := cluster.database())
    ana, _ = hire(home, "ana"), hire(home, "bo")
    home.run("add", "--user", "bo", "Bo likes tea")
    _, url = home.serve()
    assert recalled(url, ana, "tea") == []
    for edit in ("\"user\" = 'bo'", "\"user\" = 'ana', kind = 'admin-tokens'"):
        cluster.sql(f"UPDATE permit_anchor.registry SET {edit} WHERE kind = 'tokens'", database)
        assert rpc(url, ana, "tools/list", {})[0] == 401
        assert ask(url, "GET", "/admin/users", token=ana)[0] == 401


@contextmanager
def loaded(home, urls):
    """Two users write through every server. Yields a wait for more acknowledged writes."""
    tokens, numbers = {name: hire(home, name) for name in ("ana", "bo")}, itertools.count()
    acknowledged, over = [], threading.Event()

    def work(name):
        while not over.is_set():
            text = f"note {(number := next(numbers))}"
            try:
                if call(urls[number % len(urls)], tokens[name], "memory_remember", text=text):
                    acknowledged.append((name, text))
            except (OSError, HTTPException):
                over.wait(0.02)

    def goes_on():
        so_far = len(acknowledged)
        until(lambda: len(acknowledged) > so_far + 40)

    workers = [threading.Thread(target=work, args=[name]) for name in [*tokens] * 3]
    for worker in workers:
        worker.start()
    try:
        goes_on()
        yield goes_on
    finally:
        over.set()
        for worker in workers:
            worker.join()
    for name in tokens:
        kept = [each["text"] for each in home.json("notes", "--user", name, "--limit", "99999")]
        assert len(kept) == len(set(kept))
        assert set(kept) >= {text for whose, text in acknowledged if whose == name}
    assert home.json("audit", "verify")["passed"]
    assert home.json("status")["alarms"] == []


def test_a_killed_server_and_a_crash_of_postgresql_lose_nothing(home, twin):
    with Cluster() as cluster:
        store_on(home, cluster.database(), cluster.database())
        home.run("status")
        (victim, one), (_, two) = twin(home).serve(), twin(home).serve()
        with loaded(home, [one, two]) as goes_on:
            cluster.crash()
            assert rpc(two, "permit_" + "0" * 64, "tools/list", {})[0] == 503
            assert ask(two, "GET", "/health")[0] == 503
            # Nobody reads the servers' standard error, and a line for each of these would fill it.
            for url in [one, two] * 500:
                assert rpc(url, "permit_" + "0" * 64, "tools/list", {})[0] == 503
            cluster.start()
            goes_on()
            assert ask(two, "GET", "/health")[0] == 200
            victim.kill()
            goes_on()


def test_a_failover_to_a_synchronous_standby_loses_nothing(home):
    with Cluster() as primary:
        urls = [primary.database(), primary.database()]
        with Cluster(primary) as standby:
            primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
            primary.sql("SELECT pg_reload_conf()")
            until(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync")
            both = f":{primary.port},127.0.0.1:{standby.port}/"
            store_on(home, *(url.replace(f":{primary.port}/", both) for url in urls))
            with loaded(home, [home.serve()[1]]) as goes_on:
                primary.crash()
                standby.promote()
                goes_on()


@pytest.mark.parametrize("command", [["add", "tea"], ["community", "init", "--database"]])
def test_tls_to_postgresql_needs_a_certificate_that_verifies(home, command):
    def openssl(name, *words):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", f"{name}.key", "-out", f"{name}.crt", "-subj", f"/CN={name}"]
        request = ["openssl", "req", "-x509", *key, *files, *words]
        subprocess.run(request, cwd=cluster.data, user=OWNER, check=True, capture_output=True)

    def run(root, host="127.0.0.1"):
        url = f"{database}?sslmode=require".replace("127.0.0.1", host)
        store_on(home, url)
        words = [PERMIT, "--home", home.path, *command, *([url] if "init" in command else [])]
        roots = {"SSL_CERT_FILE": f"{cluster.data}/{root}.crt"}
        return subprocess.run(words, env=roots, capture_output=True, text=True).stderr

    with Cluster() as cluster:
        database = cluster.database()
        openssl("root")
        openssl("stranger")
        assert "does not support TLS" in run("root")
        extensions = ["subjectAltName=IP:127.0.0.1", "basicConstraints=CA:FALSE"]
        added = itertools.chain(*(["-addext", each] for each in extensions))
        openssl("server", "-CA", "root.crt", "-CAkey", "root.key", *added)
        cluster.sql("ALTER SYSTEM SET ssl = on")
        cluster.crash()
        cluster.start()
        assert "certificate" in run("stranger")
        assert "certificate" in run("root", "localhost")
        assert "error" not in run("root")
