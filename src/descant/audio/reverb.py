"""A room, as convolution with noise that dies away."""

import numpy as np

from descant.audio.tape import BLOCK, Tape

TAIL = 1.8  # seconds
_PRE_DELAY = 0.02  # keeps consonants clear of their own echo
_DECAYS = ((0, 1.7), (1500, 1.3), (4000, 0.8), (9000, 0.35))  # from Hz: seconds to fall by 60 dB


def _response(rate: int, channels: int) -> np.ndarray:
    """(samples, channels): different on each side, and duller as it fades."""
    time = np.arange(round((TAIL - _PRE_DELAY) * rate))[:, None] / rate
    noise = np.fft.rfft(np.random.default_rng(0).standard_normal((len(time), channels)), axis=0)
    hertz = np.fft.rfftfreq(len(time), 1 / rate)
    band = np.searchsorted([low for low, _ in _DECAYS], hertz, "right")[:, None] - 1
    response = np.zeros((len(time), channels))
    for index, (_, seconds) in enumerate(_DECAYS):
        response += np.fft.irfft(noise * (band == index), len(time), 0) * 1e-3 ** (time / seconds)
    # Scaled by the band that holds most of a voice, so that the echo is as loud as the singer.
    gain = np.abs(np.fft.rfft(response, axis=0))[band[:, 0] == 0]
    response /= np.sqrt(np.square(gain).mean(axis=0))
    return np.pad(response, ((round(_PRE_DELAY * rate), 0), (0, 0))).astype(np.float32)


def reverberate(tape: Tape) -> Tape:
    """The room's sound alone, about as loud as the tape and up to TAIL seconds longer."""
    response = _response(tape.rate, tape.channels)
    size = 1 << (BLOCK + len(response)).bit_length()
    spectrum = np.fft.rfft(response, size, axis=0)
    room = Tape(tape.rate, tape.channels)
    for index, block in enumerate(tape.blocks()):
        echo = np.fft.irfft(np.fft.rfft(block, size, axis=0) * spectrum, size, axis=0)
        room.add(index * BLOCK, echo[: len(block) + len(response) - 1])
    return room
