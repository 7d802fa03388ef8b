import struct
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import descant
from descant.audio.soundfont import SoundFont
from descant.score import Instrument, Note
from descant.score.build import build_score

pytest.importorskip("symusic")
RATE = 44_100


def chunk(name, *content):
    body = b"".join(content)
    return name + struct.pack("<I", len(body)) + body


@pytest.fixture
def font(tmp_path):
    """One preset, which loops a sine whose root is A4."""
    sine = (16_000 * np.sin(2 * np.pi * np.arange(1000) / 100)).astype("<i2").tobytes()
    loop, sample, instrument = 54, 53, 41
    tables = {
        b"phdr": ("<20s3H3I", [(b"Sine", 0, 0, 0, 0, 0, 0), (b"EOP", 0, 0, 1, 0, 0, 0)]),
        b"pbag": ("<2H", [(0, 0), (1, 0)]),
        b"pmod": ("<5H", [(0,) * 5]),
        b"pgen": ("<2H", [(instrument, 0), (0, 0)]),
        b"inst": ("<20sH", [(b"Sine", 0), (b"EOI", 1)]),
        b"ibag": ("<2H", [(0, 0), (2, 0)]),
        b"imod": ("<5H", [(0,) * 5]),
        b"igen": ("<2H", [(loop, 1), (sample, 0), (0, 0)]),
        b"shdr": (
            "<20s5IBbHH",
            [(b"Sine", 0, 1000, 100, 900, 44_000, 69, 0, 0, 1), (b"EOS", *(0,) * 9)],
        ),
    }
    presets = [
        chunk(name, *(struct.pack(layout, *row) for row in rows))
        for name, (layout, rows) in tables.items()
    ]
    path = tmp_path / "sine.sf2"
    path.write_bytes(
        chunk(
            b"RIFF",
            b"sfbk",
            chunk(b"LIST", b"INFO", chunk(b"ifil", struct.pack("<2H", 2, 1))),
            chunk(b"LIST", b"sdta", chunk(b"smpl", sine, bytes(92))),
            chunk(b"LIST", b"pdta", *presets),
        )
    )
    return path


def accompanied(**instrument):
    notes = (Note(Fraction(4), Fraction(2), 69),)
    score = build_score([("C4", 2, "la")])
    return replace(score, instruments=(Instrument("Organ", notes, **instrument),))


def test_instruments_play_in_time_and_move_with_the_voices(font):
    song = descant.sing(accompanied(program=19), soundfont=font, transpose=12, tempo=60)
    assert song.notices == ("the SoundFont lacks the sound of Organ, so its first one is used",)
    left = song.samples[:, 0]
    assert 3 + np.flatnonzero(left[3 * RATE :])[0] / RATE == pytest.approx(4, abs=0.005)
    held = left[round(4.5 * RATE) : round(5.5 * RATE)]
    assert np.abs(np.fft.rfft(held)).argmax() == pytest.approx(880, abs=2)
    assert 0.3 < held.std() / song.stem(1)[: 2 * RATE].std() < 0.9
    assert np.abs(left[-200:]).max() < 0.01 * held.max()


def test_what_can_t_be_played_is_refused(font):
    with pytest.raises(descant.DescantError, match="no sound for Organ"):
        descant.sing(accompanied(drums=True), soundfont=font)
    with pytest.raises(descant.DescantError, match="no instrument plays"):
        descant.sing("example:doxology", soundfont=font)
    font.write_bytes(font.read_bytes()[:500])
    with pytest.raises(descant.DescantError, match="can't be read as a SoundFont"):
        SoundFont(font)
