"""The one phoneme set for every language, and the syllable built from it."""

from dataclasses import dataclass
from typing import Literal, get_args

Language = Literal["en", "zh", "la"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

SILENCE = "SP"
BREATH = "AP"

# English is lower-case ARPAbet with `ax` (schwa) and `dx` (a tap, also Latin's r). Latin and
# Mandarin add the pure vowels `a e i o u`. Mandarin adds, with their pinyin:
#   ue ü    eo e    ii zi's i    ir zhi's i    yv ü as a glide    hx h    rz r
#   jy j    qy q    xy x         zr zh         cr ch    sr sh     dz z    ts c
# Trained weights depend on the order of everything below.
MANNERS: dict[str, tuple[str, ...]] = {
    manner: tuple(names.split())
    for manner, names in {
        "pause": "SP AP",
        "vowel": "aa ae ah ao ax eh er ih iy uh uw a e i o u ue eo ii ir",
        "diphthong": "aw ay ey ow oy",
        "glide": "w y yv",
        "liquid": "l r rz dx",
        "nasal": "m n ng",
        "stop": "b d g p t k",
        "affricate": "ch jh jy qy zr cr dz ts",
        "fricative": "dh f hh s sh th v z zh hx xy sr",
    }.items()
}
MANNER: dict[str, str] = {name: manner for manner, names in MANNERS.items() for name in names}
PHONEMES: tuple[str, ...] = tuple(MANNER)
PHONEME_IDS: dict[str, int] = {name: index for index, name in enumerate(PHONEMES)}
VOWELS = frozenset(MANNERS["vowel"] + MANNERS["diphthong"])
SONORANTS = VOWELS | frozenset(MANNERS["glide"] + MANNERS["liquid"] + MANNERS["nasal"])


@dataclass(frozen=True)
class Syllable:
    """Consonants around exactly one vowel, the sound that a note holds."""

    phonemes: tuple[str, ...]
    language: Language = "en"
    stress: int | None = None  # 0 none, 1 primary, 2 secondary; None where unknown
    starts_word: bool = True

    @property
    def nucleus(self) -> int:
        """The index of the vowel."""
        return next(index for index, name in enumerate(self.phonemes) if name in VOWELS)
