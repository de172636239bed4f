"""Reading what a board has published."""

import base64
import gzip
import re


def page_and_downloads(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    packed = re.findall('data-packed="(.*?)"', page)
    table, results = (gzip.decompress(base64.b64decode(each)).decode() for each in packed)
    return page, table, results


def everything_in(folder):
    """The text of all its files, with the page's downloads unpacked."""
    texts = [path.read_bytes().decode(errors="replace") for path in folder.iterdir()]
    downloads = page_and_downloads(folder)[1:] if (folder / "index.html").exists() else ()
    return re.sub('data-packed=".*?"', "", "\n".join([*texts, *downloads]))
