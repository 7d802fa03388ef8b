"""MusicXML from a short notation, for tests.

Bars are parted by |, and < starts the next voice of a bar. A note is `C4`, a chord `C4+E4`, a
rest `r` and a gap `s`, followed by any of: `*2` (quarter notes), `:one/two` (a syllable for each
verse, with a hyphen where its word goes on and _ for an extension line), and `,flag` as in FLAGS.
Any other token is a key of SIGNS or raw XML, with ¦ for a space.
"""

import re
from fractions import Fraction

from descant.score import read_score

DIVISIONS = 24
FLAGS = {
    "tie": '<tie type="start"/>',
    "end": '<tie type="stop"/>',
    "cue": "<cue/>",
    "small": '<type size="cue">quarter</type>',
    "grace": "<grace/><type>eighth</type>",
    "crush": '<grace slash="yes"/><type>eighth</type>',
    "low": "<staff>2</staff>",
    "slur": '<notations><slur type="start"/></notations>',
    "unslur": '<notations><slur type="stop"/></notations>',
    "glissando": '<notations><glissando type="start"/></notations>',
    "fermata": "<notations><fermata/></notations>",
    **{
        name: f"<notations><articulations><{name}/></articulations></notations>"
        for name in ("accent", "staccato", "breath-mark")
    },
}


def direction(content):
    return f"<direction><direction-type>{content}</direction-type></direction>"


def words(text):
    return direction(f"<words>{text}</words>").replace(" ", "¦")


SIGNS = {
    "[:": '<barline location="left"><repeat direction="forward"/></barline>',
    ":]": '<barline><repeat direction="backward"/></barline>',
    "==": "<barline><bar-style>light-light</bar-style></barline>",
    "stop": '<barline><ending number="1" type="stop"/></barline>',
    "segno": '<sound segno="a"/>',
    "coda": '<sound coda="b"/>',
    "tocoda": '<sound tocoda="b"/>',
    "D.C.": '<sound dacapo="yes"/>',
    "D.S.": '<sound dalsegno="a"/>',
    "fine": '<sound fine="yes"/>',
    "ossia": '<attributes><staff-details number="2"><staff-type>ossia</staff-type>'
    "</staff-details></attributes>",
    **{name: direction(f"<dynamics><{name}/></dynamics>") for name in ("p", "f", "ff", "sfz")},
    **{name: direction(f'<wedge type="{name}"/>') for name in ("crescendo", "diminuendo")},
    "!": direction('<wedge type="stop"/>'),
}
NOTE = re.compile(r"([A-G]\d(?:\+[A-G]\d)*|r|s)(?:\*([\d./]+))?(?::(.*?))?((?:,[a-z-]+)*)")


def part(music, name="Voice", sound=None):
    """A part's header and its bars."""
    header = f"<part-name>{name}</part-name>"
    if sound:
        header += (
            f"<score-instrument><instrument-sound>{sound}</instrument-sound></score-instrument>"
        )
    open_words = set()
    return header, [_bar(bar, open_words) for bar in music.split("|")]


def document(*parts):
    parts = [part(one) if isinstance(one, str) else one for one in parts]
    headers = "".join(
        f'<score-part id="P{index}">{header}</score-part>'
        for index, (header, _) in enumerate(parts)
    )
    start = f"<attributes><divisions>{DIVISIONS}</divisions></attributes>"
    body = ""
    for index, (_, bars) in enumerate(parts):
        measures = "".join(
            f'<measure number="{number}">{start * (number == 1)}{bar}</measure>\n'
            for number, bar in enumerate(bars, 1)
        )
        body += f'<part id="P{index}">{measures}</part>'
    return f"<score-partwise><part-list>{headers}</part-list>\n{body}</score-partwise>"


def read(folder, *parts, **options):
    path = folder / "song.musicxml"
    path.write_text(document(*parts), "utf-8")
    return read_score(path, **options)


def sung(line):
    """A line's lyrics, with _ for a melisma."""
    return " ".join(note.lyric or "_" for note in line.notes)


def pitches(line):
    return [note.pitch for note in line.notes]


def rhythm(line):
    return [(float(note.onset), float(note.length)) for note in line.notes]


def _bar(text, open_words):
    xml, voice, elapsed = "", 1, 0
    for token in text.split():
        if token == "<":
            xml += f"<backup><duration>{elapsed}</duration></backup>"
            voice, elapsed = voice + 1, 0
        elif note := NOTE.fullmatch(token):
            flags = note[4].split(",")[1:]
            graced = {"grace", "crush"} & set(flags)
            duration = 0 if graced else int(Fraction(note[2] or 1) * DIVISIONS)
            elapsed += duration
            inside = "".join(FLAGS[flag] for flag in flags) + f"<voice>{voice}</voice>"
            inside += f"<duration>{duration}</duration>" * (not graced)
            xml += _note(note[1], inside, _lyrics(note[3] or "", voice, open_words))
        elif token[0] == "@":
            xml += f'<sound tempo="{token[1:]}"/>'
        elif re.fullmatch(r"\[[\d,]+", token):
            xml += f'<barline location="left"><ending number="{token[1:]}" type="start"/></barline>'
        elif token.startswith(":]x"):
            xml += SIGNS[":]"].replace("/>", f' times="{token[3:]}"/>')
        else:
            xml += SIGNS.get(token) or token.replace("¦", " ")
    return xml


def _note(heads, inside, lyrics):
    if heads in ("r", "s"):
        return f"<note><rest/>{inside}</note>" if heads == "r" else f"<forward>{inside}</forward>"
    return "".join(
        f"<note>{'<chord/>' * bool(index)}<pitch><step>{head[0]}</step><octave>{head[1]}</octave>"
        f"</pitch>{inside}{lyrics * (not index)}</note>"
        for index, head in enumerate(heads.split("+"))
    )


def _lyrics(texts, voice, open_words):
    xml = ""
    for verse, text in enumerate(texts.split("/"), 1):
        if text == "_":
            xml += f'<lyric number="{verse}"><text>___</text></lyric>'
        elif text:
            was_open, is_open = (voice, verse) in open_words, text.endswith("-")
            (open_words.add if is_open else open_words.discard)((voice, verse))
            syllabic = [["single", "begin"], ["end", "middle"]][was_open][is_open]
            xml += (
                f'<lyric number="{verse}"><syllabic>{syllabic}</syllabic>'
                f"<text>{text.rstrip('-_').replace('¦', ' ')}</text>"
                f"{'<extend/>' * text.endswith('_')}</lyric>"
            )
    return xml
