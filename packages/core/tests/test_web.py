import gzip
import time

import pytest

from workcrib_core import UserError
from workcrib_core.web import Web, address, proxy_for
from workcrib_testkit.loopback import serving


def ask(answer, **options):
    with serving(answer) as url, Web({}) as web:
        return web.request("POST", url, **options)


def test_json_goes_there_and_back():
    assert ask(lambda request: (200, request.body, {}), json={"a": 1}).json() == {"a": 1}


def test_a_pinned_request_keeps_its_host_and_passes_by_the_proxy():
    with (
        serving(lambda request: (200, request.headers["Host"], {})) as url,
        serving(lambda _: (502, b"", {})) as proxy,
        Web({"http_proxy": proxy}) as web,
    ):
        host = f"shop.localhost:{address(url).port}"
        assert web.request("GET", f"http://{host}/", to="127.0.0.1").json() == host


def test_a_redirect_is_reported_and_not_followed():
    answer = ask(lambda _: (302, b"", {"Location": "/next"}))
    assert (answer.status, answer.location.path) == (302, "/next")


def test_the_size_limit_counts_unpacked_bytes():
    def packed(_):
        return 200, gzip.compress(b"x" * 5000), {"Content-Encoding": "gzip"}

    with pytest.raises(UserError, match="limit of 1,000 bytes"):
        ask(packed, max_bytes=1000)
    answer = ask(packed, max_bytes=1000, cut=True)
    assert (answer.body, answer.cut) == (b"x" * 1000, True)


def test_a_slow_or_broken_answer_is_a_clear_error():
    with pytest.raises(UserError, match=r"did not answer in 0\.05 seconds"):
        ask(lambda _: time.sleep(0.3) or (200, b"", {}), seconds=0.05)
    with pytest.raises(UserError, match=r"Cannot reach http://127\.0\.0\.1"):
        ask(lambda _: (200, b"half", {"Content-Length": "9", "Connection": "close"}))
    with pytest.raises(UserError, match="other than JSON"):
        ask(lambda _: (200, b"<html>", {})).json()


def test_a_header_that_cannot_be_sent_is_not_quoted():
    with pytest.raises(UserError, match="line break") as raised:
        ask(lambda _: (200, b"", {}), headers={"Authorization": "hush\nhush"})
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "env", "proxy"),
    [
        ("https://ci.example", {}, None),
        ("https://ci.example", {"HTTPS_PROXY": "proxy.example:3128"}, "http://proxy.example:3128"),
        ("https://ci.example", {"http_proxy": "http://proxy.example"}, None),
        (
            "https://a.ci.example",
            {"all_proxy": "http://p.example", "NO_PROXY": ".ci.example"},
            None,
        ),
        ("http://localhost:8000", {"http_proxy": "http://proxy.example"}, None),
    ],
)
def test_the_proxy_comes_from_the_given_environment_alone(url, env, proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://other.example")
    assert proxy_for(address(url), env) == proxy


@pytest.mark.parametrize("url", ["ci.example", "ftp://ci.example", "http://", "http://a:99999"])
def test_only_web_addresses_are_taken(url):
    with pytest.raises(UserError, match="not a valid URL"):
        address(url)
