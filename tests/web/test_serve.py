import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import ROOT, orl_path, run_cli

from eigenfaces.web.refusals import UPLOAD_LIMIT


def connect(server):
    return closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60))


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", server.port)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_it_cleanly(server):
    server.close()
    # A child inherits an ignored SIGINT, as in a background job, but not a handled one.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    server.start()
    signal.signal(signal.SIGINT, previous)
    with connect(server) as connection:
        connection.request("GET", f"/?token={server.token}")
        assert b"<title>eigenfaces</title>" in connection.getresponse().read()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
    assert "Traceback" not in server.log.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_request_to_stop_leaves_no_file_with_the_token(model_path, tmp_path):
    command = [sys.executable, "-m", "eigenfaces", "serve", "--model", model_path, "--port", "0"]
    settings = os.environ | {"TMPDIR": str(tmp_path), "BROWSER": "echo %s"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as process:
        try:
            url, opened = process.stdout.readline(), process.stdout.readline()
            with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
                connection.request("GET", "/")
                connection.getresponse()
            process.terminate()
            process.wait(30)
        finally:
            process.kill()
    assert opened.startswith(tmp_path.as_uri())
    assert process.returncode == 0
    assert not list(tmp_path.rglob("*.html"))


def test_an_upload_over_the_limit_is_refused_in_words(server):
    megabytes = UPLOAD_LIMIT // 10**6 + 1
    headers = {
        "Authorization": f"Bearer {server.token}",
        "Content-Type": "multipart/form-data; boundary=b",
        "Content-Length": megabytes * 10**6,
    }
    with connect(server) as connection:
        connection.request("POST", "/api/recognize", [bytes(10**6)] * megabytes, headers)
        answer = connection.getresponse()
        assert answer.status == 413
        assert "at most 100 MB" in json.load(answer)["error"]


def test_a_busy_port_is_a_clear_error(model_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run_cli("serve", "--model", model_path, "--port", port, "--no-browser")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"error: port {port} is in use")
    assert "--port" in result.stderr


def test_a_file_that_is_not_a_model_is_refused_at_once():
    result = run_cli("serve", "--model", orl_path(1, 1), "--port", 0, "--no-browser")
    assert result.returncode == 1
    assert "is not an eigenfaces model" in result.stderr


@pytest.mark.parametrize("missing", ["flask", "waitress"])
def test_without_the_extra_the_error_says_how_to_install_it(missing):
    program = (
        f"import sys; sys.modules[{missing!r}] = None; from eigenfaces.cli import main; "
        "main('serve', ['--port', '0', '--no-browser'])"
    )
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    assert "eigenfaces[web]" in result.stderr
    assert f'pip install -e "{ROOT}[web]"' in result.stderr
