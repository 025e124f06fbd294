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
MOST_WORDS = 5000
# In the detector's confidence. A word or two may fit any code page, and this one is the commonest.
HEAD_START = {"cp1252": 0.05}
_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*")


def detect_encoding(sample: bytes) -> str:
    """Judged on the words that are not ASCII, which a table's numbers and codes would drown."""
    import chardet

    words = b" ".join(word[0] for word in islice(_WORD.finditer(sample), MOST_WORDS))
    guesses = chardet.detect_all(words, ignore_threshold=True, include_encodings=ENCODINGS)
    fits = {codecs.lookup(g["encoding"] or "utf-8").name: g["confidence"] for g in guesses}
    best = max(fits, key=lambda name: fits[name] + HEAD_START.get(name, 0))
    return best.removesuffix("-sig").replace("-", "_")
