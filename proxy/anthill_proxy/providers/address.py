"""A model server's URL, split into a public address and its credentials, and the Authorization header to send."""

from base64 import b64encode

from yarl import URL

from anthill.base.errors import AnthillError


class Address:
    def __init__(self, given: str) -> None:
        try:
            url = URL(given)
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise AnthillError("A model server's address must be like http://HOST:PORT/v1. Correct it.")
        self.host = url.host
        self.public = str(url.origin()) + (url.raw_path.rstrip("/") or "/v1")
        self._query = f"?{url.raw_query_string}" if url.raw_query_string else ""
        login = f"{url.user or ''}:{url.password or ''}"
        self._basic = b64encode(login.encode()).decode() if login != ":" else ""
        self.is_bare = not (self._basic or self._query)
        self.secrets = (url.password or url.user or "", self._basic, *url.query.values())

    def of(self, template: str) -> URL:
        address = template.format(api=self.public, root=self.public.removesuffix("/v1"))
        return URL(address + self._query, encoded=True)

    def authorization(self, key: str) -> dict[str, str]:
        if self._basic:
            return {"Authorization": f"Basic {self._basic}"}
        return {"Authorization": f"Bearer {key}"} if key else {}
