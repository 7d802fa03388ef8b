"""Digits to English words and Chinese characters."""

import re

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_DIGITS = "零一二三四五六七八九"
_PLACES = {10**8: "亿", 10**4: "万", 1000: "千", 100: "百", 10: "十"}

NUMBER = re.compile(
    r"(?P<currency>[$£€])?(?P<whole>\d+(?:,\d{3})*)(?:\.(?P<fraction>\d+))?"
    r"(?P<ending>%|(?:st|nd|rd|th|'?s)(?![a-z]))?"
)


def _is_code(digits: str) -> bool:
    return digits.startswith("0") or len(digits) > 12


def _cardinal(number: int) -> list[str]:
    if number < 20:
        return [_SMALL[number]]
    scale = next((scale for scale in _SCALES if number >= scale), 10)
    head, rest = divmod(number, scale)
    words = [_TENS[head - 2]] if scale == 10 else [*_cardinal(head), _SCALES[scale]]
    return words + (_cardinal(rest) if rest else [])


def in_english(number: re.Match[str]) -> str:
    """A match of `NUMBER` in words. 1100 to 1999 and 2010 to 2099 are read as years."""
    digits, ending = number["whole"].replace(",", ""), number["ending"]
    if _is_code(digits):
        words = [_SMALL[int(digit)] for digit in digits]
    elif re.fullmatch(r"(1[1-9]\d\d|20[1-9]\d)('?s)?", number[0]):
        century, year = divmod(int(digits), 100)
        words = _cardinal(century) + ["oh"] * (0 < year < 10)
        words += _cardinal(year) if year else ["hundred"]
    else:
        words = _cardinal(int(digits))
    if number["fraction"]:
        words += ["point", *(_SMALL[int(digit)] for digit in number["fraction"])]
    if number["currency"]:
        words.append(_CURRENCIES[number["currency"]] + "s" * (words != ["one"]))
    if ending == "%":
        words.append("percent")
    elif ending in ("s", "'s"):
        words[-1] += "'s"
    elif ending:
        words[-1] = _ORDINALS.get(words[-1], re.sub("y$", "ie", words[-1]) + "th")
    return f" {' '.join(words)} "


def _characters(number: int) -> str:
    if number < 10:
        return _DIGITS[number]
    scale = next(scale for scale in _PLACES if number >= scale)
    head, rest = divmod(number, scale)
    gap = "零" if rest < scale // 10 else ""
    return _characters(head) + _PLACES[scale] + (gap + _characters(rest) if rest else "")


def in_chinese(number: re.Match[str], after: str = "") -> str:
    """A match of `NUMBER` in characters. A year, before 年, is read digit by digit."""
    digits = number["whole"].replace(",", "")
    if _is_code(digits) or (len(digits) == 4 and after == "年"):
        text = "".join(_DIGITS[int(digit)] for digit in digits)
    else:
        text = re.sub("^一十", "十", _characters(int(digits)))
    if number["fraction"]:
        text += "点" + "".join(_DIGITS[int(digit)] for digit in number["fraction"])
    return "百分之" + text if number["ending"] == "%" else text
