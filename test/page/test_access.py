"""The rules alone: nothing here opens a socket."""

import socket

import pytest

from induction_lab.page.access import Access
from induction_lab.page.settings import PageSettings
from lab_common.errors import InputError
from lab_common.settings import validated

TOKEN = "0123456789abcdef"


def test_the_default_is_loopback():
    assert PageSettings().host == "127.0.0.1"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.7", "lab.example", "127.0.0.2"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(InputError, match=f"host {host} needs a token"):
        validated(PageSettings, {"host": host}, "lab_page")
    assert validated(PageSettings, {"host": host, "token": TOKEN}, "lab_page").host == host


@pytest.mark.parametrize("token", ["secret", " " * 16, "é" * 16])
def test_a_weak_token_is_refused_without_being_shown(token):
    with pytest.raises(InputError, match="token must be 16 to 200") as error:
        validated(PageSettings, {"token": token}, "lab_page")
    assert token not in str(error.value)


@pytest.mark.parametrize("host", ["127.0.0.1:8080", "LOCALHOST:9000", "[::1]:8080", "localhost"])
def test_the_page_answers_under_its_own_names(host):
    assert Access(PageSettings()).refusal(host, f"http://{host}", needs_origin=True) is None


@pytest.mark.parametrize("token", ["", TOKEN])
@pytest.mark.parametrize(
    "host", ["", "other.example:8080", "localhost.other.example", "127.0.0.1.other.example", "localhost:80@x"]
)
def test_another_sites_name_for_this_machine_is_refused(host, token):
    assert "name" in Access(PageSettings(token=token)).refusal(host, f"http://{host}", needs_origin=False)


@pytest.mark.parametrize("origin", [None, "null", "", "http://other.example", "http://127.0.0.1:8081"])
def test_another_origin_is_refused(origin):
    assert Access(PageSettings()).refusal("127.0.0.1:8080", origin, needs_origin=True)


@pytest.mark.parametrize(
    "host", ["192.0.2.7:8080", "[2001:db8::7]:8080", "lab.example", socket.gethostname()]
)
def test_with_a_token_the_page_answers_under_the_machines_addresses_and_names(host):
    access = Access(PageSettings(host="lab.example", token=TOKEN))
    assert access.refusal(host, f"http://{host}", needs_origin=True) is None
    assert access.accepts(TOKEN)
    assert not any(map(access.accepts, ["", TOKEN[:-1], TOKEN + "0", "é\udc80"]))
