"""English words whose sound depends on their neighbours: the wind, to wind."""

import re

from descant.lyrics.syllables import Phones

_ARTICLE = "(?:a|an|the|my|your|thy|his|its|our|their|every|each|no|of|in)"
_SUBJECT = (
    "(?:i|you|we|they|thou|ye|who|to|will|shall|would|should|could|can|cannot|may|might|must|do|"
    r"did|never|let's|gonna|wanna|please|\w+'ll|\w+n't)"
)
_OBJECT = "(?:me|us|him|them|it|thee|the|a|my|your|thy|his|its|our|their)"
_PARTICLE = "(?:up|down|apart|away|out|off|open)"
# Each pattern is matched against "before_after", the words on either side.
_NOUN = f"{_ARTICLE}_.*"
_VERB = f"{_SUBJECT}_.*"
_VERB_WITH_OBJECT = f"{_VERB}|_{_OBJECT}"
_WINDING = (
    f"{_VERB_WITH_OBJECT}|(?:road|river|path|way|stream|that|which|it|slowly)_.*|_{_PARTICLE}"
)
_TEARING = (
    f"{_VERB_WITH_OBJECT}|(?!{_ARTICLE}_).*_(?:me|us|him|them|it|apart|open)"
    f"|(?:and|it|she|he|that|love|just)?_(?:{_OBJECT}|{_PARTICLE})"
)
_CLOSING = (
    f"(?!to_){_VERB}|to_(?!to).*|(?:at|the|its)_(?:of)?|(?:eyes|eyelids|doors|flowers)_(?!to).*"
    f"|(?!(?:so|too|me|you|{_ARTICLE})_).*_(?:{_OBJECT}|her|thine|mine|those|these)"
)

# Word: its usual sound in songs, its other sound, and when that one is meant.
_HETERONYMS = {
    "wind": ("w ih1 n d", "w ay1 n d", _WINDING),
    "winds": ("w ih1 n d z", "w ay1 n d z", _WINDING),
    "tear": ("t ih1 r", "t eh1 r", _TEARING),
    "tears": (
        "t ih1 r z",
        "t eh1 r z",
        f"(?:it|he|she|that|who)_.*|(?!{_ARTICLE}_).*_(?:me|us|him|them|apart)",
    ),
    "live": ("l ih1 v", "l ay1 v", "(?:a|the|go|going)_.*|.*_(?:music|band|show|wire)"),
    "lives": (
        "l ih1 v z",
        "l ay1 v z",
        r"(?:our|their|your|the|of|all|many|two|nine|whose|these|those|other|save|young|men's)_.*"
        "|.*_(?:are|were|have)",
    ),
    "read": ("r iy1 d", "r eh1 d", r"(?:have|has|had|was|were|been|be|is|he|she|\w+'ve)_.*"),
    "lead": ("l iy1 d", "l eh1 d", "(?:of|as|like|into)_.*"),
    "close": ("k l ow1 s", "k l ow1 z", _CLOSING),
    "bow": ("b aw1", "b ow1", "(?:his|my|her|thy|your|cupid's|and)_(?:of|and)?|.*_(?:tie|string)"),
    "dove": ("d ah1 v", "d ow1 v", "(?:i|he|she|we|they|you)_.*"),
    "bass": ("b ey1 s", "b ae1 s", "(?:sea|striped)_.*"),
    "wound": ("w uw1 n d", "w aw1 n d", f"(?!{_ARTICLE}_).*_(?:up|down|round|around|its|their)"),
    "sow": ("s ow1", "s aw1", _NOUN),
    "use": ("y uw1 z", "y uw1 s", f"{_NOUN}|(?:what|any)_.*"),
    "used": ("y uw1 z d", "y uw1 s t", ".*_to"),
    "excuse": ("ih0 k s k y uw1 s", "ih0 k s k y uw1 z", f"{_VERB}|.*_me"),
    "desert": ("d eh1 z er0 t", "d ih0 z er1 t", _VERB_WITH_OBJECT),
    "present": ("p r eh1 z ax0 n t", "p r iy0 z eh1 n t", _VERB_WITH_OBJECT),
    "record": ("r eh1 k er0 d", "r ih0 k ao1 r d", _VERB_WITH_OBJECT),
    "object": ("aa1 b jh eh0 k t", "ax0 b jh eh1 k t", _VERB),
    "subject": ("s ah1 b jh ih0 k t", "s ax0 b jh eh1 k t", _VERB),
    "rebel": ("r eh1 b ax0 l", "r ih0 b eh1 l", _VERB),
    "perfect": ("p er1 f ih0 k t", "p er0 f eh1 k t", f"(?!to_){_VERB}"),
    "content": ("k ax0 n t eh1 n t", "k aa1 n t eh0 n t", "(?:the|its)_.*"),
    "the": (
        "dh ax0",
        "dh iy0",
        ".*_(?!one|once|u[nst][aei]|eu|ewe)(?:[aeiou]|hour|hon[eo]|heir).*",
    ),
}


def in_context(word: str, before: str, after: str) -> Phones | None:
    """The reading of a heteronym between two words, either of which may be empty."""
    if word not in _HETERONYMS:
        return None
    usual, other, when = _HETERONYMS[word]
    return tuple((other if re.fullmatch(when, f"{before}_{after}") else usual).split())
