import io
import struct
from fractions import Fraction

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sung import assert_read_or_refused, damaged, lyrics, melody, names, saved, words

from descant.errors import DescantError
from descant.score.midi import read_midi

Q = 480


def notes(*pitches, start=0, step=Q, length=None, channel=0, velocity=80):
    """One pitch or chord on each step; None rests."""
    events = []
    for index, chord in enumerate(pitches):
        tick = start + index * step
        for pitch in [chord] if isinstance(chord, int) else chord or ():
            key = {"note": pitch, "channel": channel}
            events.append((tick, mido.Message("note_on", velocity=velocity, **key)))
            events.append((tick + (length or step), mido.Message("note_on", velocity=0, **key)))
    return events


def texts(*items, kind="lyrics", start=0, step=Q, encoding="utf-8"):
    return [
        (start + index * step, mido.MetaMessage(kind, text=text.encode(encoding).decode("latin1")))
        for index, text in enumerate(items)
        if text is not None
    ]


def named(name):
    return [(0, mido.MetaMessage("track_name", name=name))]


def program(number, channel=0):
    return [(0, mido.Message("program_change", program=number, channel=channel))]


def smf(*tracks, kind=1, resolution=Q):
    file = mido.MidiFile(type=kind, ticks_per_beat=resolution)
    for events in tracks:
        track, now = file.add_track(), 0
        for tick, message in sorted(events, key=lambda event: event[0]):
            track.append(message.copy(time=tick - now))
            now = tick
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def raw(body, division=Q):
    return b"MThd" + struct.pack(">LHHH4sL", 6, 0, 1, division, b"MTrk", len(body)) + body


@pytest.fixture
def read(tmp_path):
    def read(*tracks, encoding=None, **options):
        data = tracks[0] if isinstance(tracks[0], bytes) else smf(*tracks, **options)
        return read_midi(saved(tmp_path, "song.mid", data), encoding)

    return read


TUNE = notes(60, 62, 64, 65, 67)


@pytest.mark.parametrize(
    "typed",
    [
        ["Hel-", "lo", "old", "riv-", "er"],
        ["Hel", "-lo", "old", "riv", "-er"],
        ["Hel- ", "lo ", "old ", "riv- ", "er "],
        ["Hel", "lo ", "old ", "riv", "er"],
        ["\\Hel", "lo", " old", "/riv", "er"],
        ["<Hel", "lo^", "old/", "riv", "er"],
        ["Hel", "lo\r\n", "old ", "riv", "er\0"],
        ["{@LATIN}{#Title=Song}{#}Hel", "lo\\r", "old ", "riv", "er"],
        ["Hel-", "lo", "old ", "riv-", "er"],
        ["[Chorus]Hel-", "lo", "old", "riv-", "er"],
    ],
)
@pytest.mark.parametrize("kind", ["lyrics", "text"])
def test_each_way_to_mark_words(read, typed, kind):
    score = read(TUNE + texts(*typed, kind=kind))
    assert (lyrics(score), words(score)) == ("Hel lo old riv er", "Hello old river")


def test_editor_signs(read):
    score = read(TUNE + texts("river", "+", "-", "flows", "_"))
    assert (lyrics(score), words(score)) == ("river + _ flows _", "river flows")


def test_a_space_or_a_comma_in_an_event_of_its_own(read):
    score = read(TUNE + texts("Hel", "lo", "old", "riv", "er") + texts(", ", " ", start=Q + 9))
    assert (lyrics(score), words(score)) == ("Hel lo, old riv er", "Hello old river")


def test_whole_lines_are_spread_over_the_notes(read):
    assert words(read(TUNE + texts("Hello old river"))) == "Hello old river"


def test_karaoke_words_find_the_melody_in_a_band(read):
    tune = notes(67, None, 69, 71, None, 72, start=4 * Q, channel=3, velocity=1)
    early = texts("\\Sail", None, " a", "way", None, " now", kind="text", start=4 * Q - 100)
    score = read(
        texts("@KMIDI KARAOKE FILE", "Copyright \xa9", kind="text", step=0, encoding="latin1"),
        texts("@TSail", "@TNobody", kind="text", step=0) + early,
        named("Piano") + notes(*[(60, 64, 79)] * 24, step=Q // 2),
        named("Bass") + program(33, 1) + notes(*[36] * 12, channel=1),
        named("Pad") + program(52, 2) + notes(*[(60, 67)] * 3, step=4 * Q, channel=2),
        named("Flute") + program(73, 3) + tune,
        notes(*[42] * 24, step=Q // 2, channel=9),
    )
    assert (names(score), words(score), score.title) == (["Flute"], "Sail away now", "Sail")
    assert [note.dynamics[0] for note in score.lines[0].notes] == [0.6] * 4
    assert [(part.name, part.program, part.drums) for part in score.instruments] == [
        ("Piano", 0, False),
        ("Bass", 33, False),
        ("Pad", 52, False),
        ("Drums", 0, True),
    ]


def test_early_words_among_quick_notes(read):
    tune = notes(60, 62, 64, 65, start=Q, step=Q // 4) + notes(67, start=3 * Q)
    early = texts("a", "b", "c", "d", start=Q - 90, step=Q // 4) + texts("e", start=3 * Q - 90)
    assert lyrics(read(early, tune)) == "a b c d e"


def test_words_given_twice_are_sung_once(read):
    typed = ["one ", "two ", "three ", "four ", "five"]
    score = read(texts("@K", kind="text") + texts(*typed, kind="text"), TUNE + texts(*typed))
    assert (names(score), words(score)) == (["Voice"], "one two three four five")


@pytest.mark.parametrize(
    "remarks",
    [["C", "Am", "F", "G7/B"], ["Intro", "Verse 1", "Chorus"], ["Made with a sequencer"]],
)
def test_remarks_are_not_words(read, remarks):
    assert lyrics(read(TUNE + texts(*remarks, kind="text"))) == "_ _ _ _ _"


def test_a_syllable_inside_a_long_note_divides_it(read):
    score = read(notes(60, 62, step=2 * Q) + texts("one ", "more ", "time "))
    assert melody(score) == [(0, 1, 60), (1, 1, 60), (2, 2, 62)]
    assert lyrics(score) == "one more time"


def test_words_with_no_note_are_reported(read):
    score = read(notes(60, 62, 64) + texts("we ", "sing ", "on ", None, None, None, "hey "))
    assert lyrics(score) == "we sing on"
    assert "'hey' in bar" in score.notices[-1]


def test_a_played_introduction_is_not_sung(read):
    score = read(notes(*range(60, 70)) + texts("go ", "on ", start=8 * Q))
    assert melody(score) == [(8, 1, 68), (9, 1, 69)]
    assert len(score.instruments[0].notes) == 8


def test_a_choir_with_the_words_once(read):
    score = read(
        named("Hymn"),
        named("Soprano") + notes(72, 74) + texts("A-", "men"),
        named("Alto") + notes(67, 67),
        named("Tenor") + notes(64, 62),
        named("Bass") + notes(48, 43),
        named("Alto Sax") + notes(60, 60),
    )
    assert (names(score), score.title) == (["Soprano", "Alto", "Tenor", "Bass"], "Hymn")
    assert (lyrics(score), lyrics(score, 3)) == ("A men", "_ _")


def test_each_voice_keeps_its_own_words(read):
    score = read(notes(72, 74) + texts("high ", "up"), notes(48, 50) + texts("low ", "down"))
    assert (names(score), words(score, 1)) == (["Voice", "Voice"], "low down")


def test_a_choir_staff_divides(read):
    upper = notes(72, step=2 * Q) + notes(64, 65) + notes((74, 67), 69, start=2 * Q)
    score = read(named("Soprano/Alto") + upper)
    assert names(score) == ["Soprano", "Alto"]
    assert melody(score, 0) == [(0, 2, 72), (2, 1, 74), (3, 1, 69)]
    assert melody(score, 1) == [(0, 1, 64), (1, 1, 65), (2, 1, 67), (3, 1, 69)]


def test_a_soloist_sings_the_top_of_a_ragged_chord(read):
    score = read(notes(60, 62) + notes(67, start=5) + texts("one ", "two"))
    assert melody(score) == [(0, 1, 67), (1, 1, 62)]


def test_without_words_or_names_the_highest_tune_is_sung(read):
    score = read(notes(36, 38, 40), notes(*[(60, 64, 84)] * 3), notes(67, 69, 71))
    assert [pitch for *_, pitch in melody(score)] == [67, 69, 71]
    assert "taken as the melody" in score.notices[-1]


def test_a_repeated_pitch_that_overlaps_and_a_note_never_released(read):
    score = read(notes(60, 60, length=Q + 3) + notes(62, start=2 * Q)[:1] + notes(64, start=3 * Q))
    assert melody(score) == [(0, 1, 60), (1, 1, 60), (2, 1, 62), (3, 1, 64)]


def test_the_pedal_holds_an_instrument(read):
    pedal = [
        (t, mido.Message("control_change", control=64, value=v)) for t, v in [(9, 127), (2 * Q, 0)]
    ]
    score = read(named("Voice") + TUNE, notes(48, 52, 55) + pedal)
    assert [note.end for note in score.instruments[0].notes] == [2, 2, 3]


def test_bars_follow_the_time_signatures(read):
    meters = [
        (tick, mido.MetaMessage("time_signature", numerator=count, denominator=unit))
        for tick, count, unit in [(0, 1, 4), (Q, 6, 8)]
    ]
    score = read(meters, TUNE)
    assert [(bar.onset, bar.length, bar.beat) for bar in score.bars] == [
        (0, 1, 1),
        (1, 3, 1.5),
        (4, 3, 1.5),
    ]
    assert [note.bar for note in score.lines[0].notes] == list("12223")


def test_legacy_text_needs_its_encoding(read):
    track = notes(60, 62) + texts("风", "吹", encoding="gbk")
    with pytest.raises(DescantError, match=r"song.mid, bar 1: .*--encoding"):
        read(track)
    assert lyrics(read(track, encoding="gbk")) == "风 吹"
    with pytest.raises(DescantError, match="no known encoding"):
        read(track, encoding="klingon")


def test_a_file_may_declare_its_encoding(read):
    assert lyrics(read(notes(60, 62) + texts("{@LATIN}ca", "fé ", encoding="cp1252"))) == "ca fé"


def test_an_unreadable_name_does_not_stop_plain_words(read):
    assert names(read(named("\xd2\xf4\xb9\xec") + TUNE + texts("la"))) == ["Voice"]


ONE_NOTE = b"\x00\x90\x3c\x40\x83\x60\x3c\x00"


def test_unknown_events_keep_their_time(read):
    odd = b"\x83\x60\xff\x4b\x01x" + b"\x00\xff\x59\x02\x14\xff"
    assert melody(read(raw(odd + ONE_NOTE))) == [(1, 1, 60)]


def test_wrappers_and_foreign_chunks_are_passed_over(read):
    data = raw(ONE_NOTE)
    wrapped = b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + data[:14] + b"XFIH\0\0\0\1x" + data[14:]
    assert melody(read(wrapped)) == [(0, 1, 60)]


def test_time_code(read):
    score = read(raw(ONE_NOTE, division=(256 - 25) << 8 | 40))
    assert score.tempo.seconds(score.lines[0].notes[0].end) == pytest.approx(0.48)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a MIDI file"),
        (smf(TUNE)[:-9], "track 1: cut short"),
        (smf(TUNE, TUNE, kind=2), "type 2"),
        (smf(notes(36, channel=9)), "no pitched notes"),
        (raw(b"\x00\xff\x51\x03\0\0\0" + ONE_NOTE), "bar 1: a tempo of 0"),
        (raw(b"\xff\xff\xff\x7f" + ONE_NOTE[1:], division=1), "more than 20,000 bars"),
        (raw(b"\xff" * 100_000), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, data, message):
    with pytest.raises(DescantError, match=message):
        read(data)


@given(
    st.lists(st.tuples(st.integers(0, 900), st.integers(60, 900), st.integers(40, 90)), min_size=1)
)
def test_any_melody_comes_back_with_its_words(tmp_path_factory, played):
    events, expected, tick = [], [], 0
    for rest, length, pitch in played:
        tick += rest
        events += notes(pitch, start=tick, step=length) + texts(f"n{pitch} ", start=tick)
        expected.append((Fraction(tick, Q), Fraction(length, Q), pitch))
        tick += length
    score = read_midi(saved(tmp_path_factory.getbasetemp(), "any.mid", smf(events)))
    assert melody(score) == expected
    assert lyrics(score) == " ".join(f"n{pitch}" for *_, pitch in played)


WHOLE = smf(
    [(0, mido.MetaMessage("set_tempo")), (0, mido.MetaMessage("time_signature"))],
    texts("Hel", "lo ", "old ", "riv", "er", kind="text"),
    named("Choir") + program(52) + TUNE + notes(55, 55) + texts("oh ", "my"),
)


@settings(max_examples=300)
@given(
    damaged(WHOLE)
    | st.builds(
        lambda at, byte: WHOLE[:at] + bytes([byte]) + WHOLE[at + 1 :],
        st.integers(0, len(WHOLE)),
        st.integers(0, 255),
    )
)
def test_damage_raises_only_descant_errors(tmp_path_factory, data):
    assert_read_or_refused(read_midi, saved(tmp_path_factory.getbasetemp(), "bad.mid", data))
