import pytest
from hypothesis import given
from hypothesis import strategies as st

from descant import DescantError
from descant.examples import EXAMPLES
from descant.score.build import build_score
from descant.singing.arrangement import arrange_score
from descant.singing.options import Options
from descant.singing.outputs import file_names
from descant.singing.plan import plan_song
from descant.singing.words import read_words

HYMN = "example:doxology"


def cast(score, **options):
    return [voice.name for voice in arrange_score(score, Options(**options)).voices]


def line(*pitches):
    return [(pitch, 1, "la") for pitch in pitches]


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_are_planned_without_notices(name):
    plan = plan_song(f"example:{name}", Options())
    assert plan.notices == ()
    assert 25 < plan.score.tempo.seconds(plan.score.lines[0].notes[-1].end) < 40


@pytest.mark.parametrize(
    ("name", "pitches", "voice"),
    [
        ("Soprano", ("C4", "E4"), "soprano"),
        ("T.", ("C4", "G4"), "tenor"),
        ("Alto 2", ("C5", "E5"), "alto"),
        ("Soprano", ("F2", "C3"), "bass"),
        ("Baritone", ("A2", "C4"), "bass"),
        ("Voice", ("C5", "A5"), "soprano"),
    ],
)
def test_a_name_picks_the_voice_when_the_notes_fit(name, pitches, voice):
    assert cast(build_score({name: line(*pitches)})) == [voice]


def test_voices_and_octaves_go_by_part():
    assert cast(HYMN) == ["soprano", "alto", "tenor", "bass"]
    assert cast(HYMN, voice=["Tenor=bass", "alto"]) == ["alto", "alto", "bass", "alto"]
    assert cast(HYMN, voice={3: "alto"}, part="3,4") == ["alto", "bass"]
    score = arrange_score(HYMN, Options(octave="sop=-1", transpose=2)).score
    assert [line.notes[0].pitch for line in score.lines] == [57, 64, 61, 57]


def test_a_voice_far_from_its_notes_gets_a_notice():
    (notice,) = arrange_score(HYMN, Options(part="Soprano", voice="bass")).score.notices
    assert "D4-D5" in notice and "--octave" in notice


def test_lead_in_counts_at_the_new_tempo_and_delays_the_backing():
    plan = plan_song(HYMN, Options(bars="4-6", tempo=60, lead_in=2))
    assert plan.score.tempo.seconds(plan.score.lines[0].notes[0].onset) == 8
    assert plan.backing_start == 8


def test_seeds_follow_the_music_and_the_singer():
    tune = [(None, 2), ("C4", 1, "la"), ("D4", 1, "la")] * 2
    score = build_score({"One": tune, "Two": tune})
    one, two = plan_song(score, Options(singers=3)).parts
    first, again = one.singers[0]
    assert (first.seed, first.phrase, again.start - first.start) == (again.seed, again.phrase, 2)
    openings = [singer[0] for part in (one, two) for singer in part.singers]
    assert len({passage.seed for passage in openings}) == 6
    assert len({passage.voice.vector for passage in openings[:3]}) == 3
    assert sum(passage.phrase.notes[0].pitch for passage in openings[:3]) == pytest.approx(180)
    assert plan_song(score, Options(singers=3, part="Two")).parts == (two,)
    assert plan_song(score, Options(seed=1)).parts[0].singers[0][0].seed != first.seed


def test_lyrics_are_words_or_a_file(tmp_path):
    path = tmp_path / "words.txt"
    for content, encoding in [
        ("utf-8-sig", None),
        ("utf-16", None),
        ("gbk",) * 2,
        ("utf-8", "gbk"),
    ]:
        path.write_bytes("你好".encode(content))
        assert read_words(str(path), encoding) == "你好"
    path.write_bytes("你好".encode("gbk"))
    with pytest.raises(DescantError, match="--encoding"):
        read_words(path)
    for words in ("Mr. Blue", "this/that", "la " * 500, "...and so on"):
        assert read_words(words) == words
    for name in ("wrods.txt", "my words.TXT", "./words", r"C:\words"):
        with pytest.raises(DescantError, match="no such file"):
            read_words(name)


def test_part_names_become_file_names():
    names = ["Alto 1", "alto/1", "../../etc", "CON", "", "女高音"]
    assert file_names(names) == ["Alto-1", "alto-1-2", "etc", "CON-part", "part", "女高音"]


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a-2", "..", "nul"])))
def test_file_names_are_safe_and_distinct(parts):
    names = file_names(parts)
    assert len({name.casefold() for name in names}) == len(parts)
    for name in names:
        assert 0 < len(name.encode()) < 220
        assert name.isprintable() and not set(name) & set('/\\:*?"<>|. ')


def test_reading_options_are_refused_for_a_score_already_read():
    with pytest.raises(DescantError, match="read_score"):
        plan_song(build_score(line("C4")), Options(rubato=True))


def test_a_note_too_long_to_render_is_refused():
    with pytest.raises(DescantError, match="bar 2: a note lasts over 300 seconds"):
        plan_song(build_score([("C4", 4, "la"), ("C4", 601, "la")]), Options())
