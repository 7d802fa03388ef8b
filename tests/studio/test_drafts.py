"""The library under the song page: fixes, drafts and the shelf."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studio_sounds import DUET
from sung import lyrics, melody, words

import descant
from descant.errors import Cancelled, DescantError
from descant.models.vocalrender.generation import Generated
from descant.score import pronounce_line
from descant.score.build import build_score
from descant.score.text import parse_text
from descant.singing import phrasing
from descant.singing.draft import plan_draft
from descant.singing.fixes import Fix, apply_fixes, hyphenated
from descant.singing.render import render_phrase
from descant.singing.shelf import Shelf

SCORE = parse_text(DUET)


def fixed(note, **changes):
    return apply_fixes(SCORE, [Fix("High", note, **changes)])


def sounds(score):
    sung = pronounce_line(score, score.lines[0])
    return [" ".join(name for one in note for name in one.phonemes) for note in sung]


@pytest.mark.parametrize(
    ("note", "typed", "syllables", "whole"),
    [
        (0, "Shin-", "Shin ing light read on", "Shining light read on"),
        (1, "is", "Morn is light read on", "Morn is light read on"),
        (1, "", "Morn _ light read on", "Morn light read on"),
        (4, "-ing", "Morn ing light read ing", "Morning light reading"),
    ],
)
def test_hyphens_say_which_word_a_syllable_is_in(note, typed, syllables, whole):
    score = fixed(note, lyric=typed)
    assert (lyrics(score), words(score)) == (syllables, whole)
    assert score.lines[1] is SCORE.lines[1]


def test_an_editors_sign_for_the_next_syllable_survives_a_fix_beside_it():
    score = build_score([("C4", 1, "music"), ("C4", 1, "+"), ("D4", 1, "fills")])
    score = apply_fixes(score, [Fix(score.lines[0].name, 2, lyric="calls")])
    assert sounds(score) == ["m y uw", "z ih k", "k ao l z"]


def test_syllables_are_shown_as_they_would_be_typed():
    assert hyphenated(SCORE.lines[0].notes) == ["Morn-", "-ing", "light", "read", "on"]


@pytest.mark.parametrize("typed", ["r ay d", "[R AY1 D]", "ride"])
def test_a_pronunciation_leaves_the_spelling(typed):
    score = fixed(3, sounds=typed)
    assert sounds(score)[3] == "r ay d"
    assert lyrics(score) == lyrics(SCORE)


def test_a_pronunciation_covers_the_whole_word_and_may_be_pinyin():
    assert sounds(fixed(1, sounds="m uw n iy"))[:3] == ["m uw", "n iy", "l ay t"]
    chinese = build_score([("C4", 1, "我"), ("D4", 1, "行")])
    fix = Fix(chinese.lines[0].name, 1, sounds="hang2")
    assert sounds(apply_fixes(chinese, [fix])) == ["w o", "hx a ng"]


def test_a_longer_note_takes_its_time_from_the_next():
    assert melody(fixed(0, length=2.5))[:3] == [(1, 2.5, 69), (3.5, 0.5, 69), (4, 1, 67)]
    assert melody(fixed(0, length=1))[:2] == [(1, 1, 69), (3, 1, 69)]


@pytest.mark.parametrize(
    ("note", "changes", "message"),
    [
        (0, {"length": 3}, "bar 1: this note would cover the next"),
        (4, {"length": 3}, "outlast the last bar"),
        (0, {"length": 0}, "needs some length"),
        (0, {"pitch": 120}, "no voice can sing MIDI note 120"),
        (0, {"sounds": "m oo n"}, "isn't a pronunciation"),
        (0, {"lyric": ""}, "the first note has nothing to hold"),
        (5, {"pitch": 60}, "there is no note 5"),
    ],
)
def test_impossible_fixes_are_refused(note, changes, message):
    with pytest.raises(DescantError, match=message):
        fixed(note, **changes)


FIXES = st.builds(
    Fix,
    st.just("High"),
    st.integers(0, 4),
    st.none() | st.integers(50, 80),
    st.none() | st.sampled_from([0.01, 1 / 3, 0.5, 1, 2.25]),
    st.none() | st.text("ab- '[]+我", max_size=5),
    st.none() | st.text("ahm []", max_size=5),
    st.integers(0, 2),
)


@given(st.lists(FIXES, max_size=3))
def test_any_fixes_give_phrases_that_cover_the_line_or_a_message(fixes):
    try:
        part = plan_draft(SCORE, fixes).parts[0]
    except DescantError as error:
        assert "\n" not in str(error)
        return
    notes = part.plan.score.lines[0].notes
    assert all(a.end <= b.onset for a, b in pairwise(notes))
    assert {at for phrase in part.phrases for at in phrase.notes} == set(range(5))


@pytest.mark.parametrize(
    "changes", [{"pitch": 65}, {"length": 2.5}, {"lyric": "sing"}, {"sounds": "rod"}, {"take": 1}]
)
def test_a_fix_changes_one_phrase(changes):
    before = plan_draft(SCORE)
    after = plan_draft(SCORE, [Fix("High", 3, **changes)], earlier=before)
    assert after.phrases.keys() - before.phrases.keys() == {after.parts[0].phrases[1].key}
    assert after.parts[1] is before.parts[1]


def test_a_draft_sounds_as_the_command_does_even_from_a_small_shelf():
    draft = plan_draft(SCORE, tempo=150, transpose=-2)
    shelf = Shelf(limit=500_000)
    shelf.fill(draft)
    assert 0 < sum(key in shelf for key in draft.phrases) < 4
    expected = descant.sing(SCORE, tempo=150, transpose=-2).samples
    assert np.array_equal(shelf.song(draft).samples, expected)


def test_filling_reports_progress_and_can_be_cancelled():
    draft, shelf, shares = plan_draft(SCORE), Shelf(), []
    with pytest.raises(Cancelled):
        shelf.fill(draft, shares.append, lambda: len(shares) == 2)
    assert shares == [0, 0.25]
    assert not all(key in shelf for key in draft.phrases)


def test_vocalrender_is_given_each_voices_phrases_together(monkeypatch):
    batches = []

    def sample(passages, options):
        batches.append([one.voice.name for one in passages])
        return [Generated(render_phrase(one.phrase, one.voice, 0).frames, True) for one in passages]

    monkeypatch.setattr(phrasing, "sample", sample)
    monkeypatch.setattr(phrasing, "TRIES", 1)
    draft = plan_draft(SCORE, model="vocalrender")
    (shelf := Shelf()).fill(draft)
    assert [(len(names), len(set(names))) for names in batches] == [(2, 1), (2, 1)]
    assert all(key in shelf for key in draft.phrases)
    shelf.close()
