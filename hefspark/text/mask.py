"""The one mask for handles, e-mail addresses and links: before quoting, sending or tokenizing.

`LINK` and `MENTION` mean the same to Python, Java and Arrow. The other patterns are for Arrow,
whose matching takes linear time on any text.
"""

import html
import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

LINK_MARK, HANDLE_MARK = "[link]", "@…"

# A scraper may copy a link as the page shows it: "https://www. example.org/road-clo sures …".
_BROKEN_LINK = r"https?://(?:www\.)? [a-z0-9-]+\.[!-~]+(?:(?: [!-~]+)?[ \xa0]?(?:…|\.\.\.))?"
LINK = rf"(?i:{_BROKEN_LINK}|(?:https?://|\bwww\.[a-z0-9]|pic\.(?:twitter|x)\.com/|\bt\.co/)[!-~]*)"
MENTION = r"@[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*"
"""With a Mastodon server or a Bluesky domain."""

# Without its scheme, a link is known by a path, a subdomain of a host of personal pages, or both.
_PERSONAL_HOSTS = r"bsky\.social|github\.io|(?:hatenablog|tumblr|blogspot|wordpress|substack)\.com"
_TOP_DOMAIN = "[a-z]{3,}|[a-ik-z][a-z]|jp"  # not "js"
_BARE_LINK = rf"(?:[A-Za-z0-9-]+\.)+(?:(?i:{_TOP_DOMAIN})/[!-~]*|{_PERSONAL_HOSTS})"

_ASCII_NAME = "[A-Za-z0-9_Ａ-Ｚａ-ｚ０-９＿]+"
_NAME = r"[0-9_０-９＿\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}]+"
_MAILBOX = rf"{_NAME}(?:[.．+%'&=-]+{_NAME})*"
_MAIL_HOST = r"(?i:gmail|yahoo|hotmail|outlook|icloud|proton(?:mail)?|docomo|ezweb|qq|example)"
_HANDLE = "|".join(
    (
        # Only a mail host tells "ann @gmail.com" from a word before a Bluesky handle.
        rf"(?:{_MAILBOX}|\p{{Han}}{{1,4}}) ?[@＠] ?{_MAIL_HOST}(?:[.．]{_ASCII_NAME})+",
        r"\p{Han}{1,4}[@＠](?:[a-z0-9-]+\.)+(?:com|net|org|jp|cn)\b",
        rf"(?:{_MAILBOX})?[@＠﹫]{_NAME}(?:[.．@＠-]{_NAME})*",
        rf"{_MAILBOX}(?: ?[\[(](?i:at?)[\])] ?|[★☆●◎]|あっと){_ASCII_NAME}(?:\.[a-z]{{2,}})+",
        rf"\b[RQM]T:? {_ASCII_NAME}[:：]",
        rf"\b(?:id:|u/){_ASCII_NAME}(?:-{_ASCII_NAME})*",  # Hatena's and Reddit's
        r"[@＠][\pL\pM\pN_-]+[:：]",
    )
)
# "@渋谷" is far more often a place than an account, so it is hidden from readers only.
_SHOWN_HANDLE = rf"{_HANDLE}|(?:{_MAILBOX})?[@＠][\pL\pM\pN_]+"
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_text_array(texts: Iterable[str | None]) -> pa.Array:
    """Python strings as Arrow's, which cannot hold half a surrogate pair."""
    return pa.array([text and _SURROGATE.sub("\ufffd", text) for text in texts], pa.string())


def unescape(texts: pa.Array) -> pa.Array:
    """Decode HTML entities, which tables made from API output often keep."""
    escaped = pc.match_substring_regex(texts, r"&#?\w+;").fill_null(False)
    decoded = as_text_array(map(html.unescape, texts.filter(escaped).to_pylist()))
    return pc.replace_with_mask(texts, escaped, decoded)


def mask(texts: pa.Array) -> pa.Array:
    """Texts fit to show or send: a link becomes [link], and a handle or an address @…."""
    return _replace(unescape(texts.cast(pa.string())), _SHOWN_HANDLE, LINK_MARK, HANDLE_MARK)


def mask_text(text: str, author: str | None = None) -> str:
    """Mask one text. The screen name of its `author` goes even where it has no @."""
    return without_author(mask(as_text_array([text]))[0].as_py(), author)


def without_author(text: str, author: str | None) -> str:
    """Mask the author's screen name, written without its @, in a text that `mask` has seen."""
    if not author:
        return text
    own_name = rf"(?<![A-Za-z0-9_\[]){re.escape(author.lstrip('@'))}(?![A-Za-z0-9_])"
    return re.sub(own_name, HANDLE_MARK, text, flags=re.IGNORECASE)


def without_links_or_handles(texts: pa.Array) -> pa.Array:
    """Texts with a space for each link, handle and address, to take terms from."""
    return _replace(texts, _HANDLE, " ", " ")


def _replace(texts: pa.Array, handle: str, link_mark: str, handle_mark: str) -> pa.Array:
    """Bare links go last, or they would take a glued word or a handle for a subdomain."""
    for pattern, mark in ((LINK, link_mark), (handle, handle_mark), (_BARE_LINK, link_mark)):
        texts = pc.replace_substring_regex(texts, pattern, mark)
    return texts
