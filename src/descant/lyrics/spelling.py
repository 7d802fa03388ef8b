"""Cuts a written word into one piece for each syllable that is sung."""

import re
from itertools import pairwise

from descant.lyrics.lexicon import Lexicon
from descant.lyrics.line import read_tokens
from descant.lyrics.phonemes import Language
from descant.lyrics.words import Word, letters, tokenize

NEXT_SYLLABLE = "+"


def spell_syllables(
    word: str, language: Language | None = None, lexicon: Lexicon | None = None
) -> tuple[str, ...]:
    """A word's written pieces: ("hap", "py").

    Where letters can't be shared out, as in "21" or a bracket of phonemes, the first piece is the
    whole word and the others are "+".
    """
    tokens = tokenize([Word(word)])
    starts, offset = [], 0
    for token, placed in zip(tokens, read_tokens(tokens, language, lexicon), strict=True):
        spelling = letters(token.written)
        cuts = [0] + [
            _cut(spelling, one.vowel, two.start, two.vowel) for one, two in pairwise(placed)
        ]
        starts += [offset + cut for cut in cuts]
        offset += len(spelling)
    places = [at for at, character in enumerate(word) for _ in letters(character)]
    if len(places) == offset and all(start < offset for start in starts):
        ends = [0, *(places[start] for start in starts[1:]), len(word)]
        pieces = tuple(word[start:end].strip().rstrip("-") for start, end in pairwise(ends))
        if all(map(letters, pieces)) and starts:
            return pieces
    return (word, *[NEXT_SYLLABLE] * len(starts))[: len(starts)]


def _cut(spelling: str, last_vowel: int, start: int, vowel: int) -> int:
    """Move a cut from where the sounds part to where print does: hap-py, pock-et, fa-ther."""
    joined = "[cpstw]h|gn|qu|sc|wr|kn|[cgst]i[aeou]" if start < vowel else "[aeiou][rl]"
    if start > last_vowel + 1 and re.match(joined, spelling[start - 1 :]):
        return start - 1
    if start < vowel and (pair := re.match(r"ck|x|([^aeiou])\1", spelling[start:])):
        return min(start + (2 if pair[0] == "ck" else 1), vowel)
    return start
