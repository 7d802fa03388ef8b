"""Speech on one flat pitch from Kokoro-82M, the raw material of synthetic singing."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download

from descant.files import atomic
from descant.lyrics.phonemes import VOWELS, Syllable

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
SAMPLE_RATE = 24_000
SPEED = 0.85  # slower speech gains stray sounds
VOICED_ABOVE = 55.0  # Hz; the prosody network marks unvoiced frames with a low F0

_DURATIONS = "/encoder/Gather_output_0"
_PROSODY, _PROSODY_FRAMES = "/encoder/Transpose_output_0", "/encoder/MatMul_output_0"
_TEXT, _TEXT_FRAMES = "/encoder/text_encoder/Transpose_2_output_0", "/encoder/MatMul_1_output_0"
_F0, _ENERGY = "/encoder/Reshape_output_0", "/encoder/Reshape_1_output_0"
_GRAPHS = {
    "text": (["input_ids", "style", "speed"], [_DURATIONS, _PROSODY, _TEXT]),
    "prosody": ([_PROSODY_FRAMES, "style"], [_F0, _ENERGY]),
    "decoder": ([_TEXT_FRAMES, _F0, _ENERGY, "style"], ["waveform"]),
}


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in pairs.split())


# Phonemes that are missing here are spelled the same by Kokoro.
_SYMBOLS = _table(
    "aa:ɑ ae:æ ah:ʌ ao:ɔ ax:ə eh:ɛ er:ɜɹ ih:ɪ iy:i uh:ʊ uw:u aw:W ay:I ey:A ow:O oy:Y y:j r:ɹ "
    "dx:ɾ ng:ŋ g:ɡ ch:ʧ jh:ʤ dh:ð hh:h sh:ʃ th:θ zh:ʒ dz:ʣ ts:ʦ"
)
_MANDARIN = _SYMBOLS | _table(
    "b:p p:pʰ d:t t:tʰ g:k k:kʰ hx:x jy:ʨ qy:ʨʰ xy:ɕ zr:ꭧ cr:ꭧʰ sr:ʂ rz:ɻ dz:ʦ ts:ʦʰ "
    "yv:ɥ ue:y eo:ɤ ii:ɨ ir:ɨ ay:ai ey:ei aw:au ow:ou er:ɚ"
)


def spell(syllables: Sequence[Syllable]) -> str:
    """Kokoro's symbols for a line. Mandarin is all in the level tone, as a held note is."""
    text = ""
    for index, syllable in enumerate(syllables):
        mandarin = syllable.language == "zh"
        # Mandarin words mostly have two syllables, and Kokoro pauses if they all have one.
        if syllable.starts_word and not (mandarin and index % 2):
            text += " "
        for name in syllable.phonemes:
            symbol = (_MANDARIN if mandarin else _SYMBOLS).get(name, name)
            if name in VOWELS and mandarin:
                symbol = ("ʊ" if name == "u" and "ng" in syllable.phonemes else symbol) + "→"
            elif name == "er" and not syllable.stress:
                symbol = "əɹ"
            elif name in VOWELS and name != "ax":
                # A sung vowel is never swallowed, so weak ones get a secondary stress.
                symbol = ("ˈ" if syllable.stress == 1 else "ˌ") + symbol
            text += symbol
    return text.strip() + "."


class Kokoro:
    """The published graph, cut in three so that its pitch can be replaced."""

    def __init__(self, voices: Path, cache: Path, threads: int = 0) -> None:
        self.voices = voices
        tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_text("utf-8")
        self.vocabulary: dict[str, int] = json.loads(tokenizer)["model"]["vocab"]
        paths = {name: cache / f"kokoro-{name}.onnx" for name in _GRAPHS}
        if not all(path.exists() for path in paths.values()):
            model = onnx.load(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
            extractor = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(model))
            for name, (inputs, outputs) in _GRAPHS.items():
                with atomic(paths[name]) as partial:
                    onnx.save(extractor.extract_model(inputs, outputs), partial)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.graphs = {
            name: onnxruntime.InferenceSession(path, options) for name, path in paths.items()
        }

    def _style(self, voice: str, tokens: int) -> np.ndarray:
        """A voice's style vector; `a+b` is halfway between two voices."""
        tables = [np.fromfile(self.voices / f"{name}.bin", "<f4") for name in voice.split("+")]
        return np.mean([table.reshape(-1, 1, 256)[tokens] for table in tables], axis=0)

    def speak(self, syllables: Sequence[Syllable], voice: str, shift: float = 0.0) -> np.ndarray:
        """Speak a line, `shift` semitones above the voice's own middle pitch."""
        tokens = [self.vocabulary[symbol] for symbol in spell(syllables)]
        style = self._style(voice, len(tokens))
        inputs = {"input_ids": np.array([[0, *tokens, 0]]), "speed": np.array([SPEED], np.float32)}
        durations, prosody, text = self.graphs["text"].run(None, inputs | {"style": style})
        repeats = durations.reshape(-1).astype(int)
        f0, energy = self.graphs["prosody"].run(
            None, {_PROSODY_FRAMES: prosody.repeat(repeats, axis=-1), "style": style}
        )
        voiced = f0 > VOICED_ABOVE
        flat = max(np.median(f0[voiced]) * 2 ** (shift / 12), 95.0)
        # The decoder is the slow part, so it is spared most of the silence at each end.
        # F0 and energy have two values for each of its frames.
        features = {
            _TEXT_FRAMES: text.repeat(repeats, axis=-1)[..., 5:-10],
            _F0: np.where(voiced, flat, f0).astype(np.float32)[..., 10:-20],
            _ENERGY: energy[..., 10:-20],
        }
        return self.graphs["decoder"].run(None, features | {"style": style})[0].reshape(-1)
