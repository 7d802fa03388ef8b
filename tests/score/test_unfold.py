import pytest
from hypothesis import given
from hypothesis import strategies as st
from score.engrave import direction, read, sung, words

from descant.errors import DescantError


def order(folder, signs):
    """The bars played, for a score with these signs in its bars and a note after the first sign."""
    bars = [bar.replace(".", "C4:la", 1) if bar.strip()[0] == "." else bar.replace(" . ", " C4:la ")
            for bar in f" {signs} ".split("|")]  # fmt: skip
    return " ".join(bar.name for bar in read(folder, "|".join(bars)).bars)


SEGNO, CODA = direction("<segno/>"), direction("<coda/>")


@pytest.mark.parametrize(
    ("signs", "played"),
    [
        (". | [: . | . :]x3 | .", "1 2 3 2 3 2 3 4"),
        (". :] | . :] | .", "1 1 2 2 3"),
        ("[: . | [: . :] | . :]", "1 2 2 3 1 2 2 3"),
        ("[: . | .", "1 2"),
        (". | [1,2 . stop :] | [3 . stop | .", "1 2 1 2 1 3 4"),
        (". | [1 . stop :] | [2 . stop :] | [3 . stop", "1 2 1 3 1 4"),
        (". | [1 . stop :] | .", "1 2 1 3"),
        (". | [1 . stop | . :] | [2 . stop", "1 2 3 1 4"),
        (". | [1 . stop | [2 . stop", "1 2 1 3"),
        (". | [1 . stop :] | [2 . stop | . :]", "1 2 1 3 4 4"),
        (". | [1 . stop :] | [2 [: . stop | . :]", "1 2 1 3 4 3 4"),
        (". :] | . fine | . D.C.", "1 1 2 3 1 2"),
        (". | [1 . stop :] | [2 . stop fine | . D.C.", "1 2 1 3 4 1 3"),
        (". fine | [: . :] D.C.", "1 2 2 1"),
        ("[: . | . fine :] | . D.C.", "1 2 1 2 3 1 2"),
        (". | segno . | [1 . D.S. stop | [2 . stop", "1 2 3 2 4"),
        (". | [1,3 . stop :] | [2,4 . stop fine | . D.C.", "1 2 1 3 4 1 2 1 3"),
        (". tocoda | . D.C. | coda [: . :]", "1 2 1 3 3"),
        (". | . D.C. | .", "1 2 1 2 3"),
        (f". {words('Fine.')} | . {words('D. C. al Fine')}", "1 2 1"),
        (f". | {SEGNO} . {CODA} | . {words('D.S. al Coda')} | {CODA} .", "1 2 3 2 4"),
        (f". {words('dim. al fine')} | . D.C.", "1 2 1 2"),
        (f". | . {words('dal segno')}", "1 2"),
    ],
)
def test_order_of_bars(tmp_path, signs, played):
    assert order(tmp_path, signs) == played


def test_a_repeat_sign_in_the_middle_of_a_bar(tmp_path):
    middle = '<barline¦location="middle"><repeat¦direction="backward"/></barline>'
    score = read(tmp_path, f"C4:one | D4:two {middle} E4:three")
    assert sung(score.lines[0]) == "one two one two three"


@pytest.mark.parametrize(
    ("signs", "message"),
    [
        (". | . D.S. | segno .", "bar 2: this D.S. has no segno before it"),
        ("coda . | . tocoda | . D.C.", "bar 2: this To Coda leads back, so it would never end"),
        (". | . :]x999999999", "bar 2: more than 20,000 passes"),
        ("[: . | [: . :]x200 | . :]x200", "bar 2: more than 20,000 bars"),
    ],
)
def test_jumps_that_never_end_name_their_bar(tmp_path, signs, message):
    with pytest.raises(DescantError, match=f"^song.musicxml, {message}"):
        order(tmp_path, signs)


OPENING = st.sampled_from(["", "", "[:", "[1", "[2", "[1,2", "[3", "segno", "coda"])
CLOSING = st.sampled_from(
    ["", "", ":]", ":]x3", "stop", "stop :]", "D.C.", "D.S.", "fine", "tocoda"]
)


@given(
    st.lists(st.tuples(OPENING, st.sampled_from(["la", "la/lo", "la/lo/lu"]), CLOSING), min_size=1)
)
def test_any_signs_end_with_a_note_in_every_bar(tmp_path_factory, bars):
    music = "|".join(f"{before} C4*2:{lyric} {after}" for before, lyric, after in bars)
    try:
        score = read(tmp_path_factory.getbasetemp(), music)
    except DescantError as error:
        assert "song.musicxml" in str(error)
    else:
        assert [note.onset / 2 for note in score.lines[0].notes] == list(range(len(score.bars)))
