"""Barlines and jump signs from all parts, put on the one row of bars that they share."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from xml.etree.ElementTree import Element

from descant.score.musicxml.directions import ending_numbers, read_barline, read_signs
from descant.score.sheet import Measure, Sheet

Found = list[tuple[Fraction, Element, int]]  # position, element, and the bar that holds it


def place_signs(sheet: Sheet, found: Found) -> None:
    written = sheet.measures
    _cut_bars(sheet, found)
    measures = sheet.measures
    onsets = [measure.onset for measure in measures]
    spare = Measure("")  # takes what stands before the first bar or after the last

    def starting(position: Fraction) -> Measure:
        inside = position < measures[-1].end
        return measures[bisect_right(onsets, position) - 1] if inside else spare

    def ending(position: Fraction) -> Measure:
        return measures[bisect_left(onsets, position) - 1] if position > 0 else spare

    typed: list[tuple[Measure, str]] = []
    coda_signs: list[Fraction] = []
    for position, element, index in found:
        bar = written[index]
        if element.tag == "barline":
            side = element.get("location", "right")
            position = position if side == "middle" else bar.onset if side == "left" else bar.end
            # Some programs leave out the location of a barline that opens a bar.
            opens = "location" not in element.attrib and position == bar.end
            read_barline(element, ending(position), starting(bar.onset if opens else position))
            for bracket in element.findall("ending"):
                if bracket.get("type") == "start":
                    starting(position if side == "middle" else bar.onset).ending = ending_numbers(
                        bracket
                    )
                else:
                    ending(position).ending_stops = True
        signs = read_signs(element)
        if not signs:
            continue
        # A jump is printed anywhere in the last bar to be played.
        last = ending(position) if position > bar.onset else starting(bar.onset)
        here = starting(position)
        here.segno = signs.get("segno", here.segno)
        here.coda = signs.get("coda", here.coda)
        here.forward |= "forward-repeat" in signs
        last.to_coda = signs.get("tocoda", last.to_coda)
        last.dal_segno = signs.get("dalsegno", last.dal_segno)
        last.da_capo |= "dacapo" in signs
        last.fine |= "fine" in signs
        typed += [(last, name) for name in signs if "typed" in signs]
        coda_signs += [position] if "coda" in signs else []

    # Of two coda signs with no "To Coda", the first is where to leave.
    targets = [measure for measure in measures if measure.coda is not None]
    if len(targets) > 1 and all(measure.to_coda is None for measure in measures):
        ending(min(coda_signs)).to_coda, targets[0].coda = targets[-1].coda, None
    _drop_idle_words(sheet, typed)


def _drop_idle_words(sheet: Sheet, typed: list[tuple[Measure, str]]) -> None:
    """Words that look like a jump, in a score with no sign to jump to, are only words."""
    segno = any(measure.segno is not None for measure in sheet.measures)
    coda = any(measure.coda is not None for measure in sheet.measures)
    for measure, name in typed:
        if name == "dalsegno" and not segno:
            measure.dal_segno = None
        elif name == "tocoda" and not coda:
            measure.to_coda = None
        else:
            continue
        sheet.notices.append(
            f"the jump in bar {measure.name} is not taken: it has no sign to go to"
        )


def _cut_bars(sheet: Sheet, found: Found) -> None:
    """Make two bars of one that has a repeat sign or a double bar in its middle."""
    cuts: dict[int, set[Fraction]] = {}
    for position, element, index in found:
        bar = sheet.measures[index]
        style = element.findtext("bar-style") or ""
        parts = element.find("repeat") is not None or style.startswith("light-")
        if element.get("location") == "middle" and parts and bar.onset < position < bar.end:
            cuts.setdefault(index, set()).add(position)
    measures = []
    for index, bar in enumerate(sheet.measures):
        edges = [bar.onset, *sorted(cuts.get(index, ())), bar.end]
        measures += [replace(bar, onset=a, length=b - a) for a, b in pairwise(edges)]
    sheet.measures = measures
