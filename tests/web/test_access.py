"""Only whoever started the server gets in."""

import queue
import re
import stat
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from web.conftest import TOKEN

from eigenfaces.errors import InputError
from eigenfaces.web import browser, server


@pytest.fixture
def stranger(client):
    return client.application.test_client()


@pytest.mark.parametrize(
    "headers",
    [{}, *({"Authorization": f"Bearer {wrong}"} for wrong in ("", TOKEN[:-1], f"{TOKEN}x", "é"))],
)
def test_nothing_answers_without_the_token(stranger, model_path, headers):
    before = model_path.read_bytes()
    for rule in stranger.application.url_map.iter_rules():
        route, method = re.sub("<.*>", "0", rule.rule), min(rule.methods - {"HEAD", "OPTIONS"})
        answer = stranger.open(route, method=method, data={"name": "s1"}, headers=headers)
        assert (answer.status_code, answer.www_authenticate.type) == (401, "bearer"), route
        assert "open the address" in answer.text
        assert TOKEN not in answer.text
    assert model_path.read_bytes() == before


def test_the_printed_address_leaves_a_cookie_for_its_own_port(stranger):
    def get(path, port):
        with stranger.get(path, base_url=f"http://localhost:{port}") as answer:
            return answer.status_code

    assert get("/?token=wrong", 8765) == get("/api/info", 8765) == 401
    assert get(f"/?token={TOKEN}", 8765) == get("/api/info", 8765) == get("/", 8765) == 200
    assert get("/api/info", 8766) == 401
    cookie = stranger.get_cookie("eigenfaces-8765")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")


def test_each_start_has_a_new_token_and_a_weak_choice_is_refused(model_path, monkeypatch):
    def stop(url):
        raise SystemExit(url)

    monkeypatch.delenv("EIGENFACES_TOKEN", raising=False)
    queries = set()
    for _ in range(2):
        with pytest.raises(SystemExit) as stopped:
            server.serve(model_path, 0, ready=stop)
        queries.add(urlsplit(stopped.value.code).query)
    assert [bool(re.fullmatch("token=[0-9a-f]{48}", each)) for each in queries] == [True, True]
    monkeypatch.setenv("EIGENFACES_TOKEN", "1234")
    with pytest.raises(InputError, match="16 or more"):
        server.serve(model_path, 0, ready=stop)


def test_the_browser_is_given_a_private_file_and_not_the_token(monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with browser.opened_in_browser(f"http://127.0.0.1:8765/?token={TOKEN}"):
        address = opened.get(timeout=60)
        file = Path(url2pathname(urlsplit(address).path))
        assert TOKEN not in address
        assert TOKEN in file.read_text()
        assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not file.exists()
