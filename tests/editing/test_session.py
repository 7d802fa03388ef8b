import numpy as np

import descant
from descant.editing.adaptation import AdaptedPrior
from descant.editing.session import Session

OLD = "how sweet the sound"


def test_new_words_for_the_same_lesson_do_not_learn_the_voice_again(tmp_path, monkeypatch):
    (score := tmp_path / "line.txt").write_text(
        f"tempo: 130\nnotes: r A4 G4:2 E4 D4:2 r\nwords: {OLD}"
    )
    descant.sing(score).save(take := tmp_path / "take.wav")
    lessons = []
    monkeypatch.setattr(AdaptedPrior, "learn", lambda *lesson: lessons.append(lesson))
    session = Session(take)
    first, second = (session.plan(OLD, OLD.replace("sweet", w)).sing(0) for w in ("soft", "low"))
    assert len(lessons) == 1
    assert not np.array_equal(first.samples, second.samples)
