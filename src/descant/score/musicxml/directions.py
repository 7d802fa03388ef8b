"""Tempo marks, dynamics, barlines and jumps, whether encoded for playback or only printed."""

import re
from collections.abc import Iterator
from fractions import Fraction
from xml.etree.ElementTree import Element

from descant.score import limits
from descant.score.musicxml.document import number
from descant.score.musicxml.notes import note_value
from descant.score.sheet import Direction, Measure

LEVELS = {
    "ppp": 0, "pp": 15, "p": 30, "mp": 45, "mf": 60, "pf": 60, "f": 75, "ff": 88, "fff": 100
}  # fmt: skip
_BEATS = {"♩": "quarter", "♪": "eighth", "\ueca3": "half", "\ueca5": "quarter", "\ueca7": "eighth"}
_TYPED_TEMPO = re.compile(rf"([{''.join(_BEATS)}]) ?([.\uecb7]?) ?= ?\D{{0,7}}(\d+(?:\.\d+)?)")
_SLOWER = re.compile(r"\b(rit|riten\w*|ritard\w*|rall\w*|allarg\w*|slentando|calando|slower)\b")
_FASTER = re.compile(r"\b(accel\w*|string(endo|\.)|affrett\w*|faster|pressez)")
_A_TEMPO = re.compile(r"\b(a tempo|in tempo|tempo (i|1|primo)|im takt|au mouv)")
_LOUDER = re.compile(r"\bcres(c|cendo)?\b")
_SOFTER = re.compile(r"\b(dim|dimin\w*|decres\w*|morendo|smorz\w*)\b")
_SEGNO, _CODA = "\U0001d10b\ue047", "\U0001d10c\ue048"


def words_of(direction: Element) -> str:
    texts = [words.text or "" for words in direction.iter("words")]
    return " ".join(" ".join(texts)[:200].lower().split())


def read_tempo(element: Element, onset: Fraction, place: str) -> Direction | None:
    """The tempo of a <direction> or a <sound>. What is played counts before what is printed."""
    played = [number(sound.get("tempo")) for sound in element.iter("sound")]
    bpm = next((tempo for tempo in played if tempo is not None), None)
    for metronome in element.iter("metronome") if bpm is None else ():
        units = _beat_units(metronome)
        rate = re.search(r"\d+(?:[.,]\d+)?", metronome.findtext("per-minute") or "")
        if units and rate and (beats := number(rate.group())) is not None:
            bpm = units[0] * beats
        elif len(units) == 2:
            return Direction(onset, "tempo ratio", units[1] / units[0])
    if bpm is None and (typed := _TYPED_TEMPO.search(words_of(element))):
        bpm = (note_value(_BEATS[typed[1]], len(typed[2])) or 1) * (number(typed[3]) or Fraction(0))
    if bpm is None:
        return None
    limits.check_tempo(bpm, place)
    return Direction(onset, "tempo", bpm)


def _beat_units(metronome: Element) -> list[Fraction]:
    units: list[Fraction] = []
    dot = Fraction(0)
    for child in metronome:
        if child.tag == "beat-unit" and (value := note_value(child.text, 0)):
            units.append(value)
            dot = value / 2
        elif child.tag == "beat-unit-dot" and units and dot > Fraction(1, 1024):
            units[-1] += dot
            dot /= 2
        elif child.tag == "beat-unit-tied" and units:
            dots = len(child.findall("beat-unit-dot"))
            units[-1] += note_value(child.findtext("beat-unit"), dots) or 0
    return units


def read_dynamics(element: Element, onset: Fraction) -> Iterator[Direction]:
    for dynamics in element.iter("dynamics"):
        for mark in dynamics:
            yield from _dynamic(
                mark.text or "" if mark.tag == "other-dynamics" else mark.tag, onset
            )


def _dynamic(name: str, onset: Fraction) -> Iterator[Direction]:
    found = re.fullmatch(r"(s?f(?=p)|sf+z?|f+z|rfz?)?(p+|f+|mp|mf|pf)?", name.strip())
    if found and found[1]:
        yield Direction(onset, "accent")
    if found and found[2]:
        yield Direction(onset, "level", Fraction(LEVELS[found[2][:3]], 100))


def read_expression(direction: Element, onset: Fraction) -> Iterator[Direction]:
    yield from read_dynamics(direction, onset)
    for wedge in direction.iter("wedge"):
        if wedge.get("type") == "stop":
            yield Direction(onset, "stop")
        elif wedge.get("type") != "continue":
            louder = wedge.get("type") == "crescendo"
            yield Direction(onset, "louder" if louder else "softer", Fraction(1))
    if not (words := words_of(direction)):
        return
    yield from _dynamic(words, onset)
    if re.search(r"\b(non|senza|no|without|nicht|ohne|sans) (rit|rall|accel)", words):
        return
    if _A_TEMPO.search(words):
        yield Direction(onset, "a tempo")
    elif _SLOWER.search(words):
        yield Direction(onset, "slower")
    elif _FASTER.search(words):
        yield Direction(onset, "faster")
    if _LOUDER.search(words):
        yield Direction(onset, "louder")
    elif _SOFTER.search(words):
        yield Direction(onset, "softer")


def read_signs(element: Element) -> dict[str, str]:
    """The jumps and their targets in a <direction>, <sound> or <barline>, named as <sound> does."""
    signs = {}
    for holder in (element, *element.findall("sound")):
        for name in ("segno", "coda", "tocoda", "dacapo", "dalsegno", "fine", "forward-repeat"):
            if holder.get(name, "no") != "no":
                signs[name] = holder.get(name, "")
    if signs:
        return signs
    words = words_of(element).strip("() ")
    if re.match(r"(d\. ?c\b|dc\b|da capo)", words):
        return {"dacapo": ""}
    if re.match(r"(d\. ?s\b|ds\b|dal? segno)", words):
        return {"dalsegno": "", "typed": ""}
    if re.match(rf"(to|al|alla) (coda|[{_CODA}])", words):
        return {"tocoda": "", "typed": ""}
    if re.fullmatch(r"fine\W*", words):
        return {"fine": ""}
    if next(element.iter("segno"), None) is not None or words in list(_SEGNO):
        return {"segno": ""}
    if next(element.iter("coda"), None) is not None or re.fullmatch(
        rf"[{_CODA} ]*(coda\W*|[{_CODA}])", words
    ):
        return {"coda": ""}
    return {}


def read_barline(barline: Element, before: Measure, after: Measure) -> None:
    """Put a barline's signs on the bars that it stands between."""
    if (barline.findtext("bar-style") or "").strip() in ("light-light", "light-heavy"):
        before.double_bar = True
    for repeat in barline.findall("repeat"):
        if repeat.get("direction") == "forward":
            after.forward = True
        elif repeat.get("direction") == "backward":
            times = number(repeat.get("times"))
            before.times = max(before.times or 0, 2 if times is None else int(times))
            before.repeats_after_jump |= repeat.get("after-jump") == "yes"


def ending_numbers(ending: Element) -> frozenset[int]:
    """The passes of an ending, from "1, 2" or "1.-3."."""

    def passes(text: str) -> set[int]:
        found: set[int] = set()
        for low, high in re.findall(r"(\d{1,2})(?:\.? ?[-–] ?(\d{1,2}))?", text[:200]):
            found.update(range(int(low), int(high or low) + 1))
        return found - {0}

    return frozenset(passes(ending.get("number", "")) or passes(ending.text or ""))
