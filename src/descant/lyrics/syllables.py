"""Phones, as a dictionary writes them, to syllables."""

from itertools import pairwise

from descant.lyrics.phonemes import VOWELS, Language, Syllable

# Phoneme names whose vowels may end in a stress digit: ("hh", "ax0", "l", "ow1").
Phones = tuple[str, ...]

_ENGLISH_CLUSTERS = (
    "p r,t r,k r,b r,d r,g r,f r,th r,sh r,p l,k l,b l,g l,f l,s l,t w,k w,d w,g w,s w,th w,hh w,"
    "s p,s t,s k,s m,s n,s f,p y,k y,b y,g y,f y,v y,m y,hh y,"
    "s p r,s t r,s k r,s p l,s k l,s k w,s p y,s k y"
)
_LATIN_CLUSTERS = "p dx,t dx,k dx,b dx,d dx,g dx,f dx,s p dx,s t dx,s k dx,n y,ts y,l y,dx y,d y"
_ENGLISH_ONSETS = {tuple(cluster.split()) for cluster in _ENGLISH_CLUSTERS.split(",")}
_LATIN_ONSETS = _ENGLISH_ONSETS | {tuple(cluster.split()) for cluster in _LATIN_CLUSTERS.split(",")}


def parse_table(text: str) -> dict[str, Phones]:
    """Rows parted by commas, each a spelling and then its phones."""
    return {name: tuple(phones) for name, *phones in map(str.split, text.split(","))}


def bare(phone: str) -> str:
    """A phone without its stress."""
    return phone.rstrip("012")


def vowel_places(phones: Phones) -> list[int]:
    return [index for index, phone in enumerate(phones) if bare(phone) in VOWELS]


def count(phones: Phones) -> int:
    """The number of syllables."""
    return len(vowel_places(phones))


def syllabify(phones: Phones, language: Language = "en") -> tuple[Syllable, ...]:
    """Split one word, giving each syllable the longest onset that could start a word."""
    onsets = _LATIN_ONSETS if language == "la" else _ENGLISH_ONSETS
    vowels = vowel_places(phones)
    cuts = [0]
    for before, vowel in pairwise(vowels):
        cut = max(before + 1, vowel - 3)
        while cut < vowel and phones[cut:vowel] not in onsets:
            if cut == vowel - 1 and phones[cut] != "ng":
                break
            cut += 1
        cuts.append(cut)
    cuts.append(len(phones))
    return tuple(
        Syllable(
            tuple(map(bare, phones[start:end])),
            language,
            int(phones[vowel][-1]) if phones[vowel][-1].isdigit() else None,
            starts_word=start == 0,
        )
        for vowel, start, end in zip(vowels, cuts, cuts[1:], strict=False)
    )
