"""The encoding of text that does not state one."""

import codecs
import re
from itertools import islice

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
}
CODE_PAGES = ("cp1252", "cp1250", "cp1251")
LINES = 1000  # that are judged, of those that are not ASCII
# In the detector's confidence. A word or two may fit any code page, and this one is the commonest.
WESTERN_LEAD = 0.05
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")


def detect_encoding(sample: bytes) -> str:
    """Judged on the words that are not ASCII, which a table's numbers and codes would drown."""
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    if _is_utf8(sample):
        return "utf_8"
    lines = islice((line for line in sample.splitlines() if not line.isascii()), LINES)
    words = [word for word in dict.fromkeys(_WORD.findall(b" ".join(lines))) if not word.isascii()]
    if 2 * sum(map(_is_utf8, words)) >= len(words):  # with a stray byte
        return "utf_8"
    # A letter alone tells nothing: the Italian è is the Russian и.
    if not (telling := b" ".join(word for word in words if len(word) > 1)):
        return "cp1252"
    import chardet

    guesses = chardet.detect_all(telling, ignore_threshold=True, include_encodings=CODE_PAGES)
    fits = {codecs.lookup(g["encoding"]).name: g["confidence"] for g in guesses if g["encoding"]}
    fits["cp1252"] = fits.get("cp1252", 0) + WESTERN_LEAD
    return max(fits, key=fits.__getitem__)


def _is_utf8(text: bytes) -> bool:
    try:
        text.decode()
    except UnicodeError:
        return False
    return True
