"""Prints the absolute address of each link on a web page."""

import sys
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit
from urllib.request import urlopen


class LinkPrinter(HTMLParser):
    def __init__(self, base):
        super().__init__()
        self.base = base

    def handle_starttag(self, tag, attrs):
        if tag == "a" and (target := dict(attrs).get("href")):
            print(urljoin(self.base, target))


url = sys.argv[1]
if urlsplit(url).scheme not in ("http", "https"):
    sys.exit(f"expected an http or https address, found {url!r}")
try:
    with urlopen(url, timeout=30) as page:
        text = page.read().decode(page.headers.get_content_charset("utf-8"), "replace")
        LinkPrinter(page.url).feed(text)
except OSError as error:
    sys.exit(f"cannot fetch {url}: {error}")
