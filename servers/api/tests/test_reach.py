"""The resolver and the connector here are stand-ins, so nothing is looked up or connected to."""

from dataclasses import replace

import httpx2
import pytest

from workcrib_api.web.reach import Reach
from workcrib_api.web.requests import prepare
from workcrib_api.web.sending import Sender
from workcrib_core import Call, UserError
from workcrib_core.access import Caller
from workcrib_core.errors import RefusedError
from workcrib_core.web import Answer, UnreachableError

PUBLIC = "203.0.113.7"


class Network:
    def __init__(self, crib):
        self.crib, self.names, self.redirects, self.down = crib, {}, {}, set()
        self.looked_up, self.connected = [], []

    def resolve(self, host):
        self.looked_up.append(host)
        return self.names.get(host, [PUBLIC])

    def connect(self, method, url, *, to, headers, **_):
        if to in self.down:
            raise UnreachableError("down")
        self.connected.append((to, headers))
        target = self.redirects.get(url.host)
        moved = httpx2.Headers({"Location": target} if target else {})
        return Answer(url, 302 if target else 200, moved, b"")

    def get(self, url, allowed="", team=None, **headers):
        env = {"WORKCRIB_ALLOWED_HOSTS": allowed, "WORKCRIB_TEAM_ALLOWED_HOSTS": team or ""}
        caller = None if team is None else Caller("ana", "admin")
        context = replace(self.crib.context, env=self.crib.env | env, caller=caller)
        sender = Sender(Reach.of(Call(context)), self.resolve, self.connect)
        return sender.send(prepare("GET", url, headers, None, None), 30).answer.status


@pytest.fixture
def network(crib):
    return Network(crib)


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("http://api.example/", ""),
        ("http://203.0.113.7/", ""),
        ("http://localhost.example/", ""),
        ("http://localhost@other.example/", ""),
        ("http://2130706433/", ""),
        ("http://api.example.other.example/", "api.example"),
        ("http://notapi.example/", "*.api.example"),
        ("http://api.example:81/", "api.example:80"),
        ("http://api.example/", "https://api.example"),
    ],
)
def test_an_unlisted_host_is_not_even_looked_up(network, url, allowed):
    with pytest.raises(RefusedError, match="workcrib config add allowed_hosts"):
        network.get(url, allowed)
    assert network.looked_up == network.connected == []


@pytest.mark.parametrize("allowed", ["API.example", "*.example", "a.test,https://api.example:443/"])
def test_a_listed_host_is_reached_at_the_address_that_was_checked(network, allowed):
    assert network.get("https://api.example./x", allowed) == 200
    assert [to for to, _ in network.connected] == [PUBLIC]
    assert len(network.looked_up) == 1


@pytest.mark.parametrize(
    "found", ["169.254.1.1", "::ffff:169.254.1.1", "64:ff9b::a9fe:101", "fe80::1", "0.0.0.0", "::"]
)
def test_a_listed_name_may_not_lead_to_a_special_address(network, found):
    network.names["api.example"] = [PUBLIC, found]
    with pytest.raises(RefusedError, match="reserved address"):
        network.get("http://api.example/", "api.example")
    assert network.connected == []


def test_localhost_must_really_be_loopback(network):
    with pytest.raises(RefusedError, match="not to loopback"):
        network.get("http://localhost/")
    assert network.connected == []


def test_the_next_address_is_tried_when_one_is_down(network):
    network.names["localhost"], network.down = ["::1", "127.0.0.1"], {"::1"}
    assert network.get("http://localhost/") == 200


def test_each_redirect_is_checked_and_credentials_stay_behind(network):
    network.redirects["a.example"] = "http://b.example/"
    with pytest.raises(RefusedError, match=r"was sent, and its redirect \(302\) refused"):
        network.get("http://a.example/", "a.example")
    assert network.looked_up == ["a.example"]
    network.get("http://a.example/", "*.example", Authorization="a", Custom="b", Accept="c")
    assert dict(network.connected[-1][1]) == {"accept": "c"}


@pytest.mark.parametrize(
    "url", ["http://localhost:81/", "http://[::1]:81/", "http://a.example:81/"]
)
def test_a_personal_token_gets_only_the_loopback_ports_that_the_team_lists(network, url):
    network.names = {host: ["::1"] for host in ("localhost", "::1", "a.example")}
    with pytest.raises(RefusedError, match="add team_allowed_hosts localhost:81"):
        network.get(url, "localhost", team="a.example,localhost:82")
    assert network.connected == []
    assert network.get(url, team="a.example,localhost:81") == 200


def test_a_host_header_cannot_name_another_site(network):
    with pytest.raises(RefusedError, match="Host header"):
        network.get("http://a.example/", "a.example", Host="b.example")


@pytest.mark.parametrize("entry", ["*", "a.example/path", "user@a.example"])
def test_an_entry_that_is_no_host_is_an_error(network, entry):
    with pytest.raises(UserError, match="is not a host"):
        network.get("http://a.example/", entry)
