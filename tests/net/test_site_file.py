import json
from html import escape
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.settings import Settings

from formhunter.common.errors import InputError
from formhunter.common.redaction import looks_random
from formhunter.net.options import chosen_sites
from formhunter.net.secrets import Secrets
from formhunter.net.site_file import read_sites

SECRET = "hunter2secret"
SITE = '["https://a.test"]\n'


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    monkeypatch.setenv("BROKEN", f"{SECRET}\r\nX: y")
    monkeypatch.delenv("UNSET", raising=False)


def read(text, encoding="utf-8"):
    Path("sites.toml").write_bytes(text.encode(encoding))
    return read_sites(Path("sites.toml"))


@pytest.mark.parametrize(
    ("heading", "signed_in", "only_delayed"),
    [
        ('"HTTPS://A.Test:443/"', ["https://a.test"], []),
        ('"http://a.test"', ["http://a.test", "https://a.test"], []),
        ('"http://a.test:8080"', ["http://a.test:8080"], []),
        ('"a.test"', ["https://a.test"], ["http://a.test"]),
        ('sites."a.test:8080"', ["https://a.test:8080"], ["http://a.test:8080"]),
        ('"localhost:8080"', ["http://localhost:8080", "https://localhost:8080"], []),
        ('"https://bücher.test"', ["https://xn--bcher-kva.test"], []),
    ],
)
def test_the_origins_that_a_heading_covers(heading, signed_in, only_delayed):
    sites = read(f'[{heading}]\r\nDelay = 2\r\nHeaders.X-Key = "${{KEY}}"\r\n', "utf-8-sig")
    hosts = ("a.test", "www.a.test", "b.test", "localhost", "xn--bcher-kva.test")
    urls = [f"{s}://{h}{p}" for s in ("http", "https") for h in hosts for p in ("", ":8080")]
    assert [url for url in urls if sites.at(f"{url}/x").headers] == signed_in
    assert {url for url in urls if sites.at(url).delay == 2} == {*signed_in, *only_delayed}


def test_a_cookie_header_from_a_browser_is_taken_apart(monkeypatch):
    monkeypatch.setenv("KEY", f"lang=English; me={SECRET};")
    site = read(SITE + 'headers.Cookie = "$KEY"').at("https://a.test")
    assert site.cookies == {"lang": "English", "me": SECRET}
    assert site.secrets.hide_text(f"English {SECRET}").startswith("English REDACTED")


def test_a_table_for_https_outranks_the_upgrade():
    sites = read(f'{SITE}delay = 1\n["http://a.test"]\ndelay = 2')
    assert (sites.at("https://a.test").delay, sites.at("http://a.test").delay) == (1, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SITE + "dealy = 1", '"https://a.test".dealy: unknown key. Did you mean delay?'),
        (SITE + 'basic_auth = "$KEY"', "Did you mean auth?"),
        (SITE + 'auth = {user = "a", password = "$KEY"}', "auth.user: unknown key. Did you"),
        (SITE + 'auth = {username = "a"}', "auth: it needs both"),
        (SITE + f'auth = {{username = "a", password = "{SECRET}"}}', "auth.password: keep the"),
        (SITE + f'headers.Authorization = "Bearer {SECRET}"', "headers.Authorization: keep the"),
        (SITE + f'cookies.sessionid = "{SECRET}"', "cookies.sessionid: keep the"),
        (SITE + f'proxy = "http://me:{SECRET}@proxy:1"', "proxy: keep the password"),
        (SITE + 'proxy = "socks5://me:$KEY@proxy:1"', "proxy: it must be an HTTP proxy"),
        (SITE + 'headers.X = "${UNSET}"', "headers.X: the environment variable UNSET is not set"),
        (SITE + f'headers.X = {{env = "{SECRET}"}}', "variable that it names is not set"),
        (SITE + 'headers.X = "$BROKEN"', "headers.X: it holds a line break"),
        (SITE + 'headers.X = "5$"', "headers.X: write a variable as"),
        (SITE + "headers.X = 1", "headers.X: it must be text"),
        (SITE + f'headers."X: {SECRET}" = "a"', "headers.X...: the name may hold no"),
        (SITE + 'headers = {X = "a", x = "b"}', "header is given twice"),
        (SITE + 'headers.Host = "b.test"', "headers.Host: this header cannot be set"),
        (SITE + 'headers.X-HTTP-Method-Override = "DELETE"', "this header cannot be set"),
        (SITE + f'headers = ["X: {SECRET}"]', "headers: it must be a table"),
        (SITE + 'cookies.a = "b; c=d"', "cookies.a: a cookie's value cannot"),
        (SITE + 'delay = "2"', "delay: it must be a number"),
        (SITE + "delay = nan", "delay: it must be a number"),
        (SITE + 'ignore_robots = "false"', "ignore_robots: it must be true or false"),
        (SITE + 'ca_file = "gone.pem"', "ca_file: cannot read"),
        (SITE + 'ca_file = "sites.toml"', "holds no certificate"),
        (SITE + f"password = {SECRET}", "at the key password"),
        (SITE + '["A.test/"]', '"A.test/": it is the same site as "https://a.test"'),
        (SITE + SITE, "twice"),
        ('["localhost"]\nproxy = "proxy:3128"', "proxy: a proxy on another machine"),
        (f'["https://me:{SECRET}@a.test"]', '"https://a.test": give the user name'),
        (f'["https://a.test/x?key={SECRET}"]', "leave the path out"),
        ('["*.a.test"]', "not one host"),
        ('["ftp://a.test"]', "not one host"),
        ("[a.test]\ndelay = 1", "A host needs quotes"),
        ("[https://a.test]\ndelay = 1", "Write a site's heading as"),
        ("delay = 1", "put it under a site's heading"),
    ],
)
def test_a_fault_names_the_file_and_the_key_but_no_secret(text, message):
    with pytest.raises(InputError) as caught:
        read(text)
    assert str(caught.value).startswith("sites.toml")
    assert message in str(caught.value)
    assert SECRET not in str(caught.value)


def test_the_command_line_outranks_the_variable_which_outranks_the_project(monkeypatch):
    for number in (1, 2, 3):
        Path(f"{number}.toml").write_text(f"{SITE}delay = {number}")
    options = Settings({"FORMHUNTER_SITES": Path("1.toml")})
    assert chosen_sites(options).at("https://a.test").delay == 1
    monkeypatch.setenv("FORMHUNTER_SITES", "2.toml")
    assert chosen_sites(options).at("https://a.test").delay == 2
    options.set("FORMHUNTER_SITES", "3.toml", "cmdline")
    assert chosen_sites(options).at("https://a.test").delay == 3


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("abZ09 +/=&<>\"'\\é€😀", min_size=6, max_size=20))
def test_a_secret_is_hidden_however_a_page_escapes_it(secret):
    secrets = Secrets([secret])
    (stand_in,) = secrets.stand_ins
    assert looks_random(stand_in)
    in_json = json.dumps(secret)[1:-1].replace("/", "\\/")
    for shown in (secret, escape(secret), quote_plus(secret), quote(quote(secret)), in_json):
        assert secrets.hide_text(f"[{shown}]") == f"[{stand_in}]"
    assert secrets.hide(f"[{secret}]".encode("utf-16")).decode("utf-16") == f"[{stand_in}]"
    assert secrets.restore(stand_in.encode()) == secret.encode()


def test_a_short_secret_is_not_found_inside_a_word():
    assert Secrets(["secret", "de"]).hide_text("de secretary") == "de secretary"
