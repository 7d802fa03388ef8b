import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from descant.analysis.alignment import Lyric
from descant.editing.rhythm import keep_rhythm
from descant.lyrics import syllables_of

WORDS = ["a", "strengths", "river", "oh", "beautiful", "光"]


def phones_of(text):
    return Lyric.of(text, syllables_of(text)).phones


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=4),
    st.integers(0, 400),
    st.integers(0, 5),
    st.integers(0, 999),
)
def test_whole_frames_sum_exactly_to_the_budget(words, spare, old_syllables, seed):
    phones, random = phones_of(" ".join(words)), np.random.default_rng(seed)
    budget = len(phones) + spare
    old, onsets = (sorted(random.integers(0, budget, n).tolist()) for n in (old_syllables, 6))
    durations = keep_rhythm(phones, budget * random.dirichlet(np.ones(len(phones))), old, onsets)
    assert len(durations) == len(phones)
    assert sum(durations) == budget
    assert min(durations) >= 1


def test_as_many_syllables_keep_the_old_beats_and_others_find_a_note():
    phones, wanted = phones_of("river"), np.array([10.0, 40, 10, 40])
    assert np.cumsum(keep_rhythm(phones, wanted, [10, 35], []))[[0, 2]].tolist() == [10, 35]
    assert np.cumsum(keep_rhythm(phones, wanted, [10], [10, 67]))[[0, 2]].tolist() == [10, 67]
