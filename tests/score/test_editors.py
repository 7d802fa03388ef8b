"""UST, USTX and the JSON scores."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sung import assert_read_or_refused, damaged, lyrics, melody, names, saved, words

from descant.errors import DescantError
from descant.score.ust import read_ust
from descant.score.ustx import read_ustx
from descant.score.vocalrender_json import read_json


def ust(*typed, setting="Tempo=100.00"):
    blocks = [f"[#{at:04}]\nLength=480\nNoteNum=60\nLyric={text}" for at, text in enumerate(typed)]
    return "\r\n".join(["[#SETTING]", setting, *blocks, "[#TRACKEND]"])


@pytest.mark.parametrize(
    ("typed", "sung", "whole"),
    [
        ("amazing,+,+~,+2,-,grace", "amazing + _ + _ grace", "amazing grace"),
        ("hel-,-,lo,R,r,,you", "hel _ lo you", "hello you"),
        ("- ni_C4,i haoC#4,ao R,?ma,a -", "ni hao ma", "ni hao ma"),
        ("- ni,i h,hao,息,ma", "ni _ hao ma", "ni hao ma"),
        ("have,a dream,a,breath", "have a dream a breath", "have a dream a breath"),
        ("休,息,呼,吸", "休 息 呼 吸", "休 息 呼 吸"),
        ("read[r eh d],[l ah v],.m iy", "read [l ah v] [m iy]", "[r eh d] [l ah v] [m iy]"),
    ],
)
def test_lyric_signs(tmp_path, typed, sung, whole):
    score = read_ust(saved(tmp_path, "a.ust", ust(*typed.split(","))))
    assert (lyrics(score), words(score)) == (sung, whole)


def test_a_breath_is_a_rest_and_a_mark(tmp_path):
    score = read_ust(saved(tmp_path, "a.ust", ust("go", "br1", "on")))
    assert melody(score) == [(0, 1, 60), (2, 1, 60)]
    assert score.lines[0].notes[0].marks == {"breath"}


def test_ust_tempo_and_meter(tmp_path):
    text = ust("a", "R\nTempo=60", "b", setting="Tempo=120,50\nTimeSignatures=(1/4/0),(3/4/1),")
    score = read_ust(saved(tmp_path, "a.ust", text))
    assert score.tempo.changes == ((0, 120.5), (1, 60))
    assert [bar.length for bar in score.bars] == [1, 3]


def test_ust_version_two_places_notes_by_delta(tmp_path):
    text = ust("a\nDelta=960\nDuration=240", "b\nDelta=480\nDuration=480")
    assert melody(read_ust(saved(tmp_path, "a.ust", text))) == [(2, 0.5, 60), (3, 1, 60)]


def test_ust_encodings(tmp_path):
    path = saved(tmp_path, "a.ust", ust("你", "好").encode("gbk"))
    with pytest.raises(DescantError, match=r"a.ust, note \[#0000\]: .*--encoding"):
        read_ust(path)
    assert lyrics(read_ust(path, "gbk")) == "你 好"
    for data in (ust("你", setting="Charset=GBK").encode("gbk"), ust("你").encode("utf-16")):
        assert lyrics(read_ust(saved(tmp_path, "a.ust", data))) == "你"


USTX = """\
name: Duet
bpm: 120
tempos: [{position: 0, bpm: 90}, {position: 960, bpm: 60.5}]
time_signatures: [{bar_position: 0, beat_per_bar: 3, beat_unit: 4}]
tracks:
- {track_name: High, mute: false}
- {track_name: Sketch, mute: true}
- {track_name: Low}
- {track_name: Backing}
voice_parts:
- track_no: 2
  position: 0
  notes:
  - {position: 0, duration: 480, tone: 48, lyric: null}
- track_no: 0
  position: 1440
  notes:
  - {position: 0, duration: 480, tone: 64, lyric: true}
- track_no: 0
  position: 480
  notes:
  - {position: 0, duration: 500, tone: 60, lyric: no}
  - {position: 480, duration: 480, tone: 62, lyric: on}
- track_no: 1
  notes:
  - {position: 0, duration: 480, tone: 70, lyric: la}
"""


def test_ustx_tracks_parts_and_words_that_yaml_likes_to_convert(tmp_path):
    score = read_ustx(saved(tmp_path, "a.ustx", "\ufeff" + USTX))
    assert (names(score), lyrics(score), lyrics(score, 1)) == (
        ["High", "Low"],
        "no on true",
        "null",
    )
    assert melody(score) == [(1, 1, 60), (2, 1, 62), (3, 1, 64)]
    assert score.tempo.changes == ((0, 90), (2, 60.5))
    assert [note.bar for note in score.lines[0].notes] == ["1", "1", "2"]
    assert "Sketch is muted" in score.notices[0]


def test_early_ustx_has_one_tempo(tmp_path):
    text = USTX.replace("tempos:", "unused:").replace("bpm: 120", "bpm: 77")
    assert read_ustx(saved(tmp_path, "a.ustx", text)).tempo.changes == ((0, 77),)


ITEM = {
    "item_name": "first",
    "word": ["river", "AP", "flows"],
    "pitch": [60, 62, 64, 0, 65, 67],
    "note": ["<NOTE_4>", "<NOTE_DOT_8>", "<NOTE_16>", "<NOTE_4>", "<NOTE_2>", "<NOTE_1>"],
    "pitch2word": [0, 0, 0, 1, 2, 2],
    "bpm": 90,
}


def test_a_json_word_spreads_its_syllables(tmp_path):
    score = read_json(saved(tmp_path, "a.json", json.dumps(ITEM)))
    assert lyrics(score) == "river + _ flows _"
    assert melody(score) == [(0, 1, 60), (1, 0.75, 62), (1.75, 0.25, 64), (3, 2, 65), (5, 4, 67)]


def test_choosing_an_item(tmp_path):
    path = saved(tmp_path, "a.json", json.dumps([ITEM, ITEM | {"item_name": "second"}]))
    assert [read_json(path, item).title for item in (None, "second", 2, "1")] == [
        "first",
        "second",
        "second",
        "first",
    ]
    assert "--item" in read_json(path).notices[0]
    with pytest.raises(DescantError, match="from 1 to 2 or a name such as 'first'"):
        read_json(path, 0)


READERS = {"ust": read_ust, "ustx": read_ustx, "json": read_json}


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("ust", "hello", "not a UST file"),
        ("ust", ust("R"), "no notes to sing"),
        ("ust", ust("a", setting="Tempo=0"), "bar 1: a tempo of 0"),
        ("ust", ust("a", "b")[:-35], r"note \[#0001\]: Length"),
        ("ust", ust("a").replace("480", "9" * 5000), "at most 12 digits"),
        ("ust", ust("a").replace("480", "9" * 11), "more than 20,000 bars"),
        ("ustx", "a: &a [x, x]\nb: [*a, *a]", "line 2: a YAML alias"),
        ("ustx", "a: " + "[" * 99 + "]" * 99, "more than 64 levels"),
        ("ustx", USTX.replace("500", "1e999999999"), "part 3, note 1: duration"),
        ("ustx", USTX.replace("track_no: 2", "track_no: 9"), "no track 9"),
        ("ustx", USTX[:-5], "not valid YAML"),
        ("json", "[" * 100_000, "nested too deeply"),
        ("json", '{"a": 1}', "no 'word' list"),
        ("json", json.dumps(ITEM)[:-9], "line 1: this is not valid JSON"),
        ("json", json.dumps(ITEM).replace("90", "9" * 5000), "bpm"),
        ("json", json.dumps(ITEM | {"pitch": [60]}), "pitch has 1 entries, note 6"),
        ("json", json.dumps(ITEM).replace("_16", "_5"), "note 3: '<NOTE_5>' is no note value"),
        ("json", json.dumps(ITEM | {"pitch2word": [0] * 6}), "'flows' has no note"),
        ("json", json.dumps(ITEM | {"pitch2word": [0, 1, 0, 1, 2, 2]}), "note 3: pitch2word"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(tmp_path, suffix, text, message):
    with pytest.raises(DescantError, match=message):
        READERS[suffix](saved(tmp_path, f"a.{suffix}", text))


WHOLE = {"ust": ust("- ni", "+", "R\nTempo=60", "好"), "ustx": USTX, "json": json.dumps([ITEM])}


@pytest.mark.parametrize("suffix", READERS)
@settings(max_examples=200)
@given(st.data())
def test_damage_raises_only_descant_errors(tmp_path_factory, suffix, data):
    content = data.draw(damaged(WHOLE[suffix].encode()))
    path = saved(tmp_path_factory.getbasetemp(), f"bad.{suffix}", content)
    assert_read_or_refused(READERS[suffix], path)
