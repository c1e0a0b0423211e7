"""Who may use the page. Any site that the operator's browser visits can send requests to this machine."""

import hmac
import ipaddress
import re
import socket

from induction_lab.page.settings import LOCAL_HOSTS, PageSettings

HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?")

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Access:
    def __init__(self, settings: PageSettings) -> None:
        self._token = settings.token
        self._names = {*LOCAL_HOSTS, settings.host.lower()}
        if settings.token:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine}.local"}

    def refusal(self, host: str, origin: str | None, needs_origin: bool) -> str | None:
        """Why a request with these headers is refused, or None. The port is free, to allow an SSH tunnel."""
        host = host.lower()
        if not self._is_ours(host):
            return "The page is not served under this name. Use its address, or set `host` to the name."
        if origin is None:
            return "The request has no Origin." if needs_origin else None
        if origin.lower() not in (f"http://{host}", f"https://{host}"):
            return "Requests from other sites are refused."
        return None

    def accepts(self, token: str) -> bool:
        return not self._token or (token.isascii() and hmac.compare_digest(token, self._token))

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine (DNS rebinding), but not an address."""
        if not (match := HOST_HEADER.fullmatch(host)):
            return False
        name = match["ipv6"] or match["name"]
        return name in self._names or (bool(self._token) and _is_address(name))


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
