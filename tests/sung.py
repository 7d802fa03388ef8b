"""What the tests of the score readers compare: a line as short text."""

from hypothesis import strategies as st

from descant.errors import DescantError


def lyrics(score, line=0):
    return " ".join(note.lyric or "_" for note in score.lines[line].notes)


def words(score, line=0):
    return " ".join(note.word for note in score.lines[line].notes if note.starts_word and note.word)


def melody(score, line=0):
    return [(note.onset, note.length, note.pitch) for note in score.lines[line].notes]


def names(score):
    return [line.name for line in score.lines]


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@st.composite
def damaged(draw, data):
    """The bytes with a few stretches cut, doubled or overwritten."""
    odd = [b"-1", b"0", b"9" * 30, b"1e999", b"nan", b"null", b"[]", b"{}", b"\n", b"\xff", b"+"]
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        stop = start + draw(st.sampled_from([0, 1, 1, 2, 3, 8, 40, len(data)]))
        patch = draw(st.binary(max_size=2) | st.sampled_from([*odd, data[start:stop] * 2]))
        data = data[:start] + patch + data[stop:]
    return data


def assert_read_or_refused(read, path):
    try:
        score = read(path)
    except DescantError as error:
        assert path.name in str(error)
        assert "\n" not in str(error)
        return
    assert score.lines
    for line in score.lines:
        assert line.notes
        assert all(note.onset >= 0 and note.length > 0 for note in line.notes)
        assert all(a.end <= b.onset for a, b in zip(line.notes, line.notes[1:], strict=False))
        assert score.tempo.seconds(line.notes[-1].end) > 0
