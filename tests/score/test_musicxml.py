"""The file itself: its forms, its limits, and what damage does."""

import contextlib
import io
import re
import zipfile
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from score.engrave import document, part, pitches, read, rhythm, sung

from descant.errors import DescantError
from descant.score import limits, read_score, timeline

CASES = sorted((Path(__file__).parent / "cases").glob("*.musicxml"))
SONG = document(
    part("@60 p C4:ca-/小 D4,grace E4+G4:fé/河,slur | [1 C4,unslur,fermata stop :] | [2 r", "S A"),
    part("C3*2,tie < E3 F3,cue | C3,end | crescendo G3 ! D.C.", "Piano"),
)


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def load(folder, content, name="song.xml", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_score(folder / name, **options)


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{SONG}'


def timewise(text):
    root = ElementTree.fromstring(text)
    turned = ElementTree.Element("score-timewise")
    turned.append(root.find("part-list"))
    for index, first in enumerate(root.find("part")):
        measure = ElementTree.SubElement(turned, "measure", first.attrib)
        for one in root.findall("part"):
            ElementTree.SubElement(measure, "part", one.attrib).extend(one[index])
    return ElementTree.tostring(turned)


FORMS = {
    "timewise": timewise(SONG),
    "byte order mark": declared("UTF-8").encode("utf-8-sig"),
    "utf-16": declared("UTF-16").encode("utf-16"),
    "saved again as utf-16": declared("UTF-8").encode("utf-16"),
    "saved again as utf-8": declared("UTF-16").encode(),
    "gbk": declared("GBK").encode("gbk"),
    "blank lines first": "\r\n\n" + declared("UTF-8"),
    "namespace": SONG.replace("<score-partwise>", '<score-partwise xmlns="urn:music">'),
    "padded": re.sub(r">([^<>\n]+)<", r">\n  \1\n<", SONG),
    "zip with no container": zipped({"__MACOSX/._a.xml": "x", "a.musicxml": SONG}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(tmp_path, form):
    assert load(tmp_path, FORMS[form]) == load(tmp_path, SONG)


def test_an_undeclared_encoding(tmp_path):
    with pytest.raises(DescantError, match="--encoding"):
        load(tmp_path, SONG.encode("gbk"))
    assert load(tmp_path, SONG.encode("gbk"), encoding="gbk") == load(tmp_path, SONG)


def test_transposition_counts(tmp_path):
    down = "<chromatic>-2</chromatic><octave-change>-1</octave-change>"
    score = read(tmp_path, f"<attributes><transpose>{down}</transpose></attributes> D5:la")
    assert pitches(score.lines[0]) == [60]


def test_bars_last_as_long_as_their_notes(tmp_path):
    metre = "<attributes><time><beats>6</beats><beat-type>8</beat-type></time></attributes>"
    rest = '<note><rest¦measure="yes"/><duration>96</duration></note>'
    score = read(tmp_path, f"{metre} C4*.5:up | | C4*3:down", part(f"{rest}||{rest}", "Flute"))
    assert rhythm(score.lines[0]) == [(0, 0.5), (3.5, 3)]
    assert [(bar.length, bar.beat) for bar in score.bars] == [(0.5, 1.5), (3, 1.5), (3, 1.5)]


def test_notes_before_the_first_word_are_left_out_with_a_notice(tmp_path):
    score = read(tmp_path, "@60 C5 | C4:sing")
    assert sung(score.lines[0]) == "sing"
    assert score.notices == ("Voice has notes before any word, from bar 1; they are not sung",)


REFUSED = {
    "the file is empty": b"",
    "not well-formed XML": "just some words",
    "holds <html>, not a MusicXML score": "<html/>",
    "bar 2: the file is cut short": SONG[: SONG.index('measure number="2"') + 40],
    "cut short, damaged or locked": zipped({"a.xml": SONG})[:200],
    "holds no MusicXML": zipped({"a.txt": "x"}),
    "defines XML entities": '<!DOCTYPE a [<!ENTITY e SYSTEM "words.txt">]><a>&e;</a>',
    "nested more than 64 deep": "<score-partwise>" + "<a>" * 100_000,
    "bar 2: a tempo of 0": document("C4:la | @0 C4:la"),
    "bar 2: no voice can sing MIDI note 120": document("C4:la | C9:la"),
    "bar 1: a beat can't have '0' divisions": document("C4:la").replace(">24</div", ">0</div"),
    "bar 1: '-24' is not a duration": document("C4:la").replace(">24</dur", ">-24</dur"),
    "bar 1: more than 14,400 seconds": document("C4*100000:la"),
    "bar 1: more than 1,000 letters": document("C4:" + "la" * 600),
    "more than 200,000 notes": document("C4:la " * 50 + ":]x5000"),
    "more than 32 voices": document("C4:la < " * 40),
    "more than 200 parts": document(*["C4:la"] * 201),
    "no notes to sing": document("r"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_file_and_the_cause(tmp_path, message):
    with pytest.raises(DescantError, match=re.escape(message)) as caught:
        load(tmp_path, REFUSED[message])
    assert re.fullmatch(r"song\.xml[,:] .+; .+", str(caught.value))


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_FILE_BYTES", " " * 2000, "1,000 bytes,"),
        ("MAX_FILE_BYTES", zipped({"a.xml": " " * 2000}), "1,000 bytes once unpacked"),
        ("MAX_TAGS", "<a/>" * 2000, "1,000 XML tags"),
    ],
    ids=["file", "unpacked", "tags"],
)
def test_sizes_are_checked_before_parsing(tmp_path, monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(DescantError, match=message):
        load(tmp_path, content)


def test_a_dtd_is_never_read(tmp_path):
    (tmp_path / "score.dtd").write_text("this is no DTD")
    doctype = f'<!DOCTYPE score-partwise SYSTEM "{(tmp_path / "score.dtd").as_uri()}">'
    assert load(tmp_path, doctype + SONG) == load(tmp_path, SONG)


def test_paths_that_are_no_score(tmp_path):
    with pytest.raises(DescantError, match=r"missing\.mxl: No such file"):
        read_score(tmp_path / "missing.mxl")
    with pytest.raises(DescantError, match="not a file"):
        read_score(tmp_path)
    with pytest.raises(DescantError, match=r"song\.pdf: .*export it as MusicXML"):
        load(tmp_path, "%PDF", "song.pdf")


def survives(folder, content, **options):
    """Either a refusal of one line, or notes in order that never overlap."""
    try:
        score = load(folder, content, **options)
    except DescantError as error:
        return str(error).startswith("song.xml") and "\n" not in str(error)
    return bool(timeline(score)["parts"]) and all(
        all(note.length > 0 for note in line.notes)
        and all(one.end <= two.onset for one, two in pairwise(line.notes))
        for line in score.lines
    )


SOURCES = st.sampled_from([SONG.encode(), *(path.read_bytes() for path in CASES)])
ODD = st.sampled_from(["", "0", "-1", "1.5", "99999999999", "1e9", "nan", "yes", "x", "2", "²"])


@given(SOURCES | st.just(zipped({"a.xml": SONG})), st.data())
def test_damaged_bytes(tmp_path_factory, content, data):
    start = data.draw(st.integers(0, len(content)))
    damaged = (
        content[:start]
        + data.draw(st.binary(max_size=4))
        + content[start:][data.draw(st.integers(0, 40)) :]
    )
    assert survives(tmp_path_factory.getbasetemp(), damaged)


@settings(max_examples=150)
@given(
    SOURCES, st.randoms(use_true_random=True), st.lists(ODD, min_size=1, max_size=8), st.booleans()
)
def test_damaged_elements(tmp_path_factory, content, random, values, rubato):
    root = ElementTree.fromstring(content)
    for value in values:
        element, other = random.choice(list(root.iter())), random.choice(list(root.iter()))
        change = random.randrange(4)
        if change == 0:
            element.text = value
        elif change == 1:
            element.attrib = dict.fromkeys(element.attrib, value)
        elif change == 2:
            element.append(ElementTree.fromstring(ElementTree.tostring(other)))
        else:
            with contextlib.suppress(IndexError):
                element.remove(random.choice(element))
    assert survives(tmp_path_factory.getbasetemp(), ElementTree.tostring(root), rubato=rubato)


def test_public_test_suite(data):
    folder = data / "musicxml-test-suite"
    score = read_score(folder / "45b-RepeatWithAlternatives.xml", wordless=True)
    assert [bar.name for bar in score.bars] == ["1", "2", "1", "3", "4"]
    assert sung(read_score(folder / "61j-Lyrics-Elisions.xml").lines[0]) == "a b c d e f g h"


def test_an_art_song_with_cue_notes_for_its_second_verse(data):
    (line,) = read_score(next((data / "lieder").glob("gray-yes-and-no-*"))).lines
    assert "’Twas ear ly in the Spring time That Don ald cour ted me" in sung(line)
    assert "And still the birds sang blithe ly, Al though the haw thorn died," in sung(line)
