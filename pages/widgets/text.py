"""Show text that may hold a user's words, with none of it taken for markup."""

import re

from metrics.formatting import printable

# A word that Markdown leaves alone: no emphasis, link, tag, emoji code or formula can start in it.
_PLAIN = re.compile(r'[("“]*(?:[^\W_]+(?:[-\'@=/][^\W_]+|[.,]\d+)*|[×…≥→+])?%?[\')"”]*[.,;:?]?')
_LIST_MARKER = re.compile(r"\d+[.)]|\+")


def literal(text: str) -> str:
    """Markdown that shows the text as it is. Backslashes would not do: Streamlit sees past them."""
    words = printable(text).split(" ")
    plain = [bool(_PLAIN.fullmatch(word)) for word in words]
    plain[0] &= not _LIST_MARKER.fullmatch(words[0])
    return " ".join(
        word if is_plain else _code(word) for word, is_plain in zip(words, plain, strict=True)
    )


def _code(word: str) -> str:
    body = word.rstrip(".,;:") or word
    fence = "`" * (1 + max(map(len, re.findall("`+", body)), default=0))
    return f"{fence} {body} {fence}{word[len(body) :]}"
