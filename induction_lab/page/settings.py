"""The parameters of the lab_page node."""

import re
from typing import Self

from pydantic import Field, model_validator

from lab_common.settings import Settings

LOCAL_HOSTS = ("127.0.0.1", "::1", "localhost")
TOKEN_PATTERN = r"[!-~]{16,200}"  # what fits in an HTTP header
MAKE_TOKEN = "`openssl rand -hex 16` makes one"


class PageSettings(Settings):
    host: str = Field(
        "127.0.0.1", min_length=1, description="The address to listen on. Any other than this needs a token"
    )
    port: int = Field(8080, ge=0, le=65535, description="The port to listen on; 0 for any free one")
    token: str = Field("", description="A secret of 16 characters or more, which the page then asks for")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.token and not re.fullmatch(TOKEN_PATTERN, self.token):
            raise ValueError(f"token must be 16 to 200 ASCII characters with no space; {MAKE_TOKEN}")
        if not self.token and self.host not in LOCAL_HOSTS:
            raise ValueError(f"host {self.host} needs a token, since the page can move the arm; {MAKE_TOKEN}")
        return self
