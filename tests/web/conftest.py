"""A small model, and three ways to reach its page: in process, over loopback, and in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from helpers import copy_orl, orl_path

import eigenfaces
from eigenfaces.web.app import create_app
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.workers import Workers

TOKEN = "the-token-of-the-tests"
PATIENCE, PAUSE = 30_000, 50  # milliseconds
LAPTOP = {"width": 1280, "height": 800}


@pytest.fixture(scope="session")
def twelve_people(tmp_path_factory):
    """A classic model of photos 1 to 5 of s1 to s12."""
    folder = copy_orl(tmp_path_factory.mktemp("faces"), range(1, 13), range(1, 6))
    return eigenfaces.train(folder, recipe="classic")


@pytest.fixture(scope="session")
def guess(twelve_people):
    """A photo that the model takes for probably someone, and whom for."""
    photos = (orl_path(person, photo) for person in range(1, 41) for photo in range(6, 11))
    answers = ((photo, twelve_people.recognize(photo)[0].probably) for photo in photos)
    return next((photo, name) for photo, name in answers if name)


@pytest.fixture
def model_path(twelve_people, tmp_path):
    twelve_people.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.fixture
def client(model_path):
    with closing(Workers()) as workers:
        yield client_of(create_app(LiveModel(model_path), workers, TOKEN))


def client_of(app):
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {TOKEN}"
    return client


class Server:
    """`eigenfaces serve`, which can be stopped and then started again on the same port."""

    def __init__(self, folder, model="my model.npz"):
        self.path, self.log = folder / model, folder / "server.log"
        self.process, self.port, self.album = None, 0, folder / "album"
        self.token = TOKEN
        self.album.mkdir(exist_ok=True)

    def start(self, token=None):
        if self.process and self.process.poll() is None:
            return
        self.close()
        options = ["--model", str(self.path), "--port", str(self.port), "--no-browser"]
        command = [sys.executable, "-m", "eigenfaces", "serve", self.album, *options]
        self.token = token or self.token
        settings = {"EIGENFACES_TOKEN": self.token}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | settings
            )
        self.printed = self.process.stdout.readline().strip()
        assert self.printed, self.log.read_text()
        self.url, self.port = self.printed.partition("?")[0], urlsplit(self.printed).port

    def close(self):
        if self.process:
            with self.process:
                self.process.kill()

    def model(self):
        return eigenfaces.load(self.path)

    def counts(self):
        return Counter(photo.name for photo in self.model().photos())


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with closing(Server(tmp_path_factory.mktemp("served"))) as server:
        yield server


@pytest.fixture
def server(shared_server, twelve_people):
    """Running, on the twelve people."""
    twelve_people.save(shared_server.path)
    for splits in shared_server.path.parent.glob(".*.splits"):
        splits.unlink()
    shared_server.start()
    return shared_server


@pytest.fixture
def page(browser, server):
    """The page, open. A script error, a blocked resource or an outside request fails the test."""
    faults = []
    with closing(browser.new_context(permissions=["camera"], viewport=LAPTOP)) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
        page.goto(server.printed)
        page.get_by_text("12 people · 60 photos").wait_for()
        yield page
    assert not faults


class User:
    """What someone does on the page, by the words that they see."""

    def __init__(self, page):
        self.page = page

    def go_to(self, view):
        self.page.get_by_role("link", name=view, exact=True).click()
        self.page.locator("nav [aria-current]", has_text=view).wait_for()
        self.settle()

    def settle(self):
        """Wait until the page takes a press again. A click on a button waits by itself."""
        self.page.evaluate("new Promise(requestAnimationFrame)")  # a dialog answers at a frame
        busy = self.page.locator("body.busy, main > section:not([hidden]) [aria-busy]")
        busy.first.wait_for(state="detached")

    def wait_until(self, holds):
        for _ in range(PATIENCE // PAUSE):
            if holds():
                return
            self.page.wait_for_timeout(PAUSE)
        pytest.fail("it did not happen in time")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.press("Choose photos")
        chooser.value.set_files(paths)

    def drag(self, *paths):
        """Drop files or folders from outside the browser."""
        browser = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for type in ("dragEnter", "dragOver", "drop"):
            browser.send("Input.dispatchDragEvent", {"type": type, "x": 99, "y": 300, "data": data})

    def answer(self, name):
        """Type into the dialog that asks for a name."""
        self.page.get_by_label("Name, new or known").fill(name)
        self.page.keyboard.press("Enter")

    def enrol(self, name, *paths):
        """Fill in the form under People, and press its button at once."""
        self.settle()
        self.page.get_by_label("Name", exact=True).fill(name)
        self.choose(*paths)
        self.page.locator("#enrol-submit").press("Enter")  # a late preview may move the button

    def hold(self, route, times=None):
        """Keep the page's requests for a route from the server, and give each once it is made."""
        held = []

        def each():
            while True:
                self.wait_until(lambda: held)
                yield held.pop(0)

        self.page.route(f"**/api/{route}?*", lambda request: held.append(request), times=times)
        return each()

    def serve(self, model, server):
        """Change the model behind the page's back, and wait until the page has noticed."""
        model.save(server.path)
        self.come_back()
        info = model.info()
        words = re.compile(f"^{info['people']} pe.* {info['faces']:,} photo.* {info['recipe']}")
        self.page.locator("#summary", has_text=words).wait_for()

    def start_with_no_model(self, server):
        server.path.unlink()
        self.come_back()
        self.page.locator("#summary", has_text="Nobody").wait_for()

    def come_back(self):
        """Have the page look at the server, as on a return to its tab, and wait until it has."""
        self.page.evaluate("import('/static/state.js').then((state) => state.refresh())")


@pytest.fixture
def user(page):
    return User(page)


@pytest.fixture
def album(page, user, server):
    """Fills the served folder with ORL photos, given by person, and waits until it is read."""

    def fill(photos=None):
        for person, numbers in (photos or {}).items():
            copy_orl(server.album, [person], numbers)
        assert page.request.post(f"{server.url}api/folder/read").ok
        status = f"{server.url}api/status"
        user.wait_until(lambda: not page.request.get(status).json()["folder"]["work"])
        user.come_back()
        return server.album

    yield fill
    shutil.rmtree(server.album)
    server.album.mkdir()
    fill()
