import pytest
from score.engrave import direction, part, read, rhythm, sung, words

from descant.score import timeline


def starts(score, line=0):
    return [note["start"] for note in timeline(score)["parts"][line]["notes"]]


def metronome(content):
    return direction(f"<metronome>{content}</metronome>").replace(" ", "¦")


@pytest.mark.parametrize(
    ("mark", "bpm"),
    [
        (metronome("<beat-unit>half</beat-unit><per-minute>c. 40-44</per-minute>"), 80),
        (metronome("<beat-unit>eighth</beat-unit><per-minute>90</per-minute>"), 45),
        (words("Andante (♩. = 50)"), 75),
        (words("Andante"), 120),
        ("@72.5", 72.5),
    ],
)
def test_tempo_marks(tmp_path, mark, bpm):
    assert float(read(tmp_path, f"{mark} C4:la").tempo.bpm(0)) == bpm


def test_a_change_of_beat(tmp_path):
    same = metronome("<beat-unit>quarter</beat-unit><beat-unit>half</beat-unit>")
    assert starts(read(tmp_path, f"@60 C4:la | {same} C4:la C4:la")) == [0, 1, 1.5]


def test_a_repeat_returns_to_its_tempo_and_any_part_may_set_one(tmp_path):
    score = read(tmp_path, "C4:la | C4:la :]", part("@60 C3 | @30 C3", "Piano"))
    assert starts(score) == [0, 1, 3, 4]


def test_fermatas_hold_all_parts_only_when_asked(tmp_path):
    parts = "@60 C5*2:hold,fermata C5:on", part("E4:we E4:hold,fermata E4:on", "Alto")
    assert starts(read(tmp_path, *parts)) == [0, 2]
    score = read(tmp_path, *parts, rubato=True)
    assert (starts(score), starts(score, 1)) == ([0, 3], [0, 1, 3])


@pytest.mark.parametrize(("word", "goal"), [("poco rit.", 45), ("accel.", 75)])
def test_gradual_changes_last_until_a_tempo(tmp_path, word, goal):
    music = f"@60 C4:la {words(word)} C4*2:la C4*2:la {words('a tempo')} C4:la"
    assert read(tmp_path, music).tempo.changes == ((0, 60),)
    tempos = [bpm for _, bpm in read(tmp_path, music, rubato=True).tempo.changes]
    assert (tempos[0], tempos[-2:]) == (60, [goal, 60])
    assert tempos[:-1] == sorted(tempos[:-1], reverse=goal < 60)


def test_dynamics_and_hairpins(tmp_path):
    music = "C4:la p C4:la crescendo C4:la C4*2:la ! f C4:la diminuendo C4:la ! sfz C4:la"
    notes = read(tmp_path, music).lines[0].notes
    assert [note.dynamics for note in notes] == [
        (0.6, 0.6), (0.3, 0.3), (0.3, 0.45), (0.45, 0.75), (0.75, 0.75), (0.75, 0.6), (0.6, 0.6)
    ]  # fmt: skip
    assert [note.marks for note in notes[-2:]] == [set(), {"accent"}]


def test_cresc_leads_to_the_next_mark(tmp_path):
    notes = read(tmp_path, f"p {words('cresc.')} C4:la C4:la ff C4:la").lines[0].notes
    assert [note.dynamics for note in notes] == [(0.3, 0.59), (0.59, 0.88), (0.88, 0.88)]


def test_marks(tmp_path):
    music = (
        "C4:la,slur,accent D4 E4,unslur,staccato C4:la,tie C4,end,breath-mark C4:la,glissando G4"
    )
    assert [note.marks for note in read(tmp_path, music).lines[0].notes] == [
        {"slur", "accent"}, {"slur"}, {"staccato"}, {"breath"}, {"glissando"}, set()
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("music", "times", "lyrics"),
    [
        ("D4,grace C4*2:one C4:two", [(0, 0.5), (0.5, 1.5), (2, 1)], "one _ two"),
        ("C4:one D4:two,crush C4", [(0, 1), (1, 0.125), (1.125, 0.875)], "one two _"),
        ("D4,grace E4,grace C4*.5:one", [(0, 0.125), (0.125, 0.125), (0.25, 0.25)], "one _ _"),
        ("C4*2:one D4,grace | C4:two", [(0, 1.5), (1.5, 0.5), (2, 1)], "one _ two"),
    ],
)
def test_grace_notes_borrow_from_their_main_note(tmp_path, music, times, lyrics):
    (line,) = read(tmp_path, music).lines
    assert (rhythm(line), sung(line)) == (times, lyrics)
