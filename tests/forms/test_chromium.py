"""Generated forms must give the very bytes that Chromium sends."""

import os
import queue
import random
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from formhunter.forms import Submission, build_submission, read_forms
from formhunter.net.browser.chromium import UNWANTED_FEATURES
from formhunter.page import Page
from tests.forms.cases import CASES
from tests.forms.generate import WORDS, PageMaker

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    f"--disable-features={','.join(UNWANTED_FEATURES)}",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PAGES = int(os.environ.get("FORMHUNTER_TEST_PAGES", "20"))
SUBMIT = """([index, name, text, press]) => {
    const form = document.forms[index];
    const controls = [...document.querySelectorAll("input, button, textarea")]
        .filter(each => each.form === form);
    const box = controls.find(each => each.name === name);
    if (box) {
        box.value = "";
        box.focus();
        if (document.activeElement !== box) return false;
        document.execCommand("insertText", false, text);
    }
    const button = controls.find(each => ["submit", "image"].includes(each.type));
    if (button?.closest("select")) return false; // Chromium gives such a button no role
    form.noValidate = true;
    form.requestSubmit(press ? button : null);
    return true;
}"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        page, server.page = server.page, None
        if page is None and self.path != "/favicon.ico":
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            # The request line, as http.server tidies the path.
            url = server.origin + self.requestline.split()[1]
            body = body if self.command == "POST" else None
            server.sent.put(Submission(self.command, url, self.headers["Content-Type"], body))
        if self.path == "/favicon.ico":
            page, server.page = None, page
        self.send_response(200 if page else 204)  # 204 leaves the page in place
        self.send_header("Content-Type", "text/html")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(page or b"")

    def do_POST(self):
        self.do_GET()

    def log_message(self, *args):
        pass


def without_boundary(request):
    found = re.search("boundary=(.*)", request.content_type or "")
    if not found:
        return request
    body = request.body.replace(found[1].encode(), b"B")
    return Submission(
        request.method, request.url, request.content_type.replace(found[1], "B"), body
    )


def compare(tab, server, seed):
    """Yield our request and Chromium's for each form of a page."""
    url = f"{server.origin}/dir/page?seed={seed}"
    body = server.page = PageMaker(seed).page()
    tab.goto(url)
    forms = read_forms(Page.from_bytes(url, body, "text/html"))
    yield len(forms), (count := tab.evaluate("document.forms.length"))
    for form in forms[:count]:
        boxes = [
            control.name
            for control in form.controls
            if control.type in ("text", "search") and control.is_editable
            if control.name.startswith("n")
        ]
        name, text = next(iter(boxes), None), random.Random(seed).choice(WORDS[1:])
        button = form.default_button
        button = button if button and not button.disabled else None
        if tab.evaluate(SUBMIT, [form.index, name, text, button is not None]):
            ours = build_submission(form, {name: text} if name else {}, button)
            yield without_boundary(ours), without_boundary(server.sent.get(timeout=20))


def press_enter(tab, server, name):
    url = f"{server.origin}/dir/page?x=1"
    body, text = CASES[name]
    server.page = body
    tab.goto(url)
    tab.evaluate("{const box = document.querySelector('[name=q]'); box.value = ''; box.focus()}")
    tab.keyboard.insert_text(text)
    tab.keyboard.press("Enter")
    form = read_forms(Page.from_bytes(url, body, "text/html"))[0]
    ours = build_submission(form, {"q": text}, form.default_button)
    yield without_boundary(ours), without_boundary(server.sent.get(timeout=20))


def outcomes(seeds, compare=compare):
    from playwright.sync_api import sync_playwright

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, sync_playwright() as playwright:
        server.origin = f"http://127.0.0.1:{server.server_port}"
        server.page, server.sent = None, queue.Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        try:
            tab = browser.new_page(java_script_enabled=False, locale="en-US")
            for seed in seeds:
                yield from ((seed, *pair) for pair in compare(tab, server, seed))
        finally:
            browser.close()
            server.shutdown()


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
@pytest.mark.parametrize(
    ("pages", "method"), [(range(PAGES), compare), (CASES, press_enter)], ids=["generated", "cases"]
)
def test_requests_are_chromiums(pages, method):
    pytest.importorskip("playwright")
    # Playwright needs a thread that the reactor's event loop is not in.
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(list, outcomes(pages, method)).result()
    assert sum(isinstance(ours, Submission) for _, ours, _ in found) >= len(pages) / 2
    assert [(seed, ours, theirs) for seed, ours, theirs in found if ours != theirs] == []
