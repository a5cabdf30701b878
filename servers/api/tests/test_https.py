"""A request goes to a checked address, while the certificate must fit the name in the URL."""

import ssl

import pytest
import trustme

from workcrib_testkit.loopback import serving


@pytest.fixture
def site(crib):
    """Serves shop.localhost. Gives its port, its authority's file, and the names asked for."""
    authority, tls, names = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    authority.issue_cert("shop.localhost").configure_cert(tls)
    tls.sni_callback = lambda _socket, name, _context: names.append(name)
    url = crib.enter_context(serving(lambda got: (200, got.headers["Host"], {}), tls))
    authority.cert_pem.write_to_path(file := crib.folder / "authority.pem")
    return url.rpartition(":")[2], str(file), names


def test_the_name_goes_into_the_handshake_and_the_host_header(crib, site):
    port, crib.env["SSL_CERT_FILE"], names = site
    result = crib.call("send-request", method="GET", url=f"https://shop.localhost:{port}/")
    assert (result["body"], names) == (f"shop.localhost:{port}", ["shop.localhost"])


@pytest.mark.parametrize("host", ["other.localhost", "127.0.0.1"])
def test_a_certificate_for_another_name_is_refused(crib, site, host):
    port, crib.env["SSL_CERT_FILE"], _ = site
    assert "mismatch" in crib.error("send-request", method="GET", url=f"https://{host}:{port}/")


def test_an_unknown_authority_is_refused_with_the_cure(crib, site):
    url = f"https://shop.localhost:{site[0]}/"
    assert "SSL_CERT_FILE" in crib.error("send-request", method="GET", url=url)
