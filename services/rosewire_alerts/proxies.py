"""Which proxy a request goes through. aiohttp's own `trust_env` would also send what .netrc holds."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from rosewire_shared.settings.root import SettingsError


def proxy_for(address: str) -> str | None:
    """Chooses an address's proxy by HTTPS_PROXY, HTTP_PROXY and NO_PROXY.

    Its error does not quote the proxy, which can hold a password.
    """
    url = urlsplit(address)
    proxy = getproxies().get(url.scheme)
    if not proxy or proxy_bypass(url.netloc.rpartition("@")[2]):
        return None
    scheme, separator, _ = proxy.partition("://")
    if separator and scheme.lower() not in ("http", "https"):
        raise SettingsError(
            f"{url.scheme.upper()}_PROXY must be an http:// or https:// address for Rosewire to use it"
        )
    return proxy if separator else f"http://{proxy}"
