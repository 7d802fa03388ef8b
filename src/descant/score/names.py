"""What a part's name says about who sings it."""

import re
import unicodedata

_TYPES = {
    "Soprano": r"s|sop|sopr|sopran[oi]?e?s?|trebles?|cantus|canto|superius|descant|dessus|mezzo"
    r"|mezzosopran[oi]?|ms|女高音?",
    "Alto": r"a|alt|alt[oi]s?|altus|contralt[oi]s?|countertenors?|contratenor|女[低中]音?",
    "Tenor": r"t|ten|tenor[eis]?|tenores|男高音?",
    "Baritone": r"bar|bari|bar[iy]ton[eoi]?s?|男中音?",
    "Bass": r"b|bass[eoi]?s?|bassus|bajos?|男低音?",
}
_CHOIRS = {
    r"women|womens|ladies|female|frauen|femmes|女声": ["Soprano", "Alto"],
    r"men|mens|male|manner|hommes|男声": ["Tenor", "Bass"],
    r"choir|chorus|\w*chor|choeur|chœur|coro|koor|congregation|voices|tutti|合唱": [],
}
_VOICE = (
    r"voice|vocals?|vox|voix|voce|voz|(?:sing)?stimme|gesang|chant|singer|cantor|quintus|sextus"
    r"|人声|独唱|主唱|歌"
)
_FILLER = (
    r"i+|iv|st|nd|rd|th|first|second|and|or|und|oder|et|ou|e|o|solo|part|lead|backing|high|low"
    r"|upper|lower|medium|div|mixed"
)


def _tokens(name: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    tokens: list[str] = []
    for token in re.findall(r"[^\W\d_]+", re.sub(r"['’]s\b", "", plain.lower())):
        initials = re.fullmatch("s*a*t*b*", token) and token != "at"
        tokens += list(token) if initials else [token]
    return [token for token in tokens if not re.fullmatch(_FILLER, token)]


def voice_types(name: str) -> list[str]:
    """The kinds of voice in a name, in its order: two for "Soprano/Alto" and four for "SATB"."""
    found: list[str] = []
    tokens = _tokens(re.sub(r"(?i)mezzo[\s-]*sopran", "sopran", name))
    for token in tokens:
        kinds = [kind for kind, pattern in _TYPES.items() if re.fullmatch(pattern, token)]
        if len(token) > 1 or all(len(other) == 1 for other in tokens):  # not "Clarinet in A"
            found += kinds
    for pattern, kinds in _CHOIRS.items():
        if not found and any(re.fullmatch(pattern, token) for token in tokens):
            found = list(kinds)
    return found


def is_vocal(name: str) -> bool:
    """Whether a name is a singer's: "Alto 2" and "Lead vocal" are, and "Alto Sax" is not."""
    tokens = _tokens(re.sub(r"\(.*", "", name))
    singers = "|".join([*_TYPES.values(), *_CHOIRS, _VOICE])
    named = [re.fullmatch(singers, token) for token in tokens]
    return any(re.fullmatch(_VOICE, token) for token in tokens) or (bool(named) and all(named))


def is_choir(name: str) -> bool:
    """Whether a name stands for several kinds of voice at once."""
    if any(re.fullmatch("|".join(_CHOIRS), token) for token in _tokens(name)):
        return True
    either = re.search(r"(?i)\b(or|oder|ou|o)\b|bass?[\s-]*bar[iy]ton", name)
    return is_vocal(name) and len(voice_types(name)) > 1 and not either


def name_lines(name: str, count: int, choir: bool) -> list[str]:
    """Names for the lines that one part divides into, from the top."""
    if count == 1:
        return [name]
    kinds = voice_types(name)
    if choir and not kinds and count == 4:
        kinds = voice_types("SATB")
    if len(kinds) == count:
        return kinds
    if len(kinds) > 1 and count > len(kinds):  # the extra lines divide the lowest voice
        return kinds + [kinds[-1]] * (count - len(kinds))
    return [f"{name} {number}" for number in range(1, count + 1)]
