"""A line of words to the syllables of its notes."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from descant.lyrics.english import fit, read_english
from descant.lyrics.fitting import Notes, Placed, deal, place
from descant.lyrics.languages import choose_languages
from descant.lyrics.latin import read_latin
from descant.lyrics.lexicon import Lexicon, key, parse_phones
from descant.lyrics.mandarin import pinyin_syllable, split_pinyin
from descant.lyrics.numbers import NUMBER, in_chinese
from descant.lyrics.phonemes import LANGUAGES, Language, Syllable
from descant.lyrics.polyphones import read_characters
from descant.lyrics.syllables import syllabify
from descant.lyrics.words import (
    LyricError,
    Token,
    Word,
    fold,
    is_han,
    letters,
    split_words,
    tokenize,
)


def pronounce(
    words: Sequence[Word], language: Language | None = None, lexicon: Lexicon | None = None
) -> list[Notes]:
    """For each word of a line, for each of its pieces, the syllables that the note sings.

    A note usually has one. It has several where they must share it, and none where it holds the
    vowel before. A word without pieces gets an entry for each of its natural syllables.
    """
    tokens = tokenize(words)
    by_word: list[list[tuple[Token, list[Placed]]]] = [[] for _ in words]
    for token, placed in zip(tokens, read_tokens(tokens, language, lexicon), strict=True):
        by_word[token.index].append((token, placed))
    return [_notes(word, read) for word, read in zip(words, by_word, strict=True)]


def syllables_of(
    text: str, language: Language | None = None, lexicon: Lexicon | None = None
) -> list[Syllable]:
    """Every syllable of pasted lyrics, in order."""
    words = pronounce([Word(word) for word in split_words(text)], language, lexicon)
    return [syllable for notes in words for note in notes for syllable in note]


def _notes(word: Word, read: list[tuple[Token, list[Placed]]]) -> Notes:
    if not all(token.pieces for token, _ in read):
        return deal([one for _, placed in read for one in placed], [""] * len(word.pieces))
    notes: list[list[Syllable]] = [[] for _ in word.pieces]
    for token, placed in read:
        for at, syllables in enumerate(deal(placed, token.pieces), token.first_piece):
            notes[at] += syllables
    return tuple(map(tuple, notes))


def read_tokens(
    tokens: Sequence[Token], language: Language | None, lexicon: Lexicon | None
) -> Iterator[list[Placed]]:
    """The syllables of each token: from its bracket, the lexicon or its language's rules."""
    if language and language not in LANGUAGES:
        raise LyricError(f"Descant can't sing the language {language!r}; choose en, zh or la")
    lexicon = lexicon or {}
    given = [
        "[" in token.text or (key(token.text) in lexicon and not is_han(token.text))
        for token in tokens
    ]
    others = [token for token, known in zip(tokens, given, strict=True) if not known]
    languages = iter(choose_languages(others, language))
    pinyin = _read_clauses(tokens, lexicon)
    for at, token in enumerate(tokens):
        before = fold(tokens[at - 1].text) if at and not tokens[at - 1].pause else ""
        after = fold(tokens[at + 1].text) if at + 1 < len(tokens) and not token.pause else ""
        if given[at]:
            yield _read_given(token, lexicon, "la" if language == "la" else "en")
        elif (code := next(languages)) == "en":
            yield read_english(token, before, after)
        elif code == "la":
            yield read_latin(token)
        elif is_han(token.text):
            yield _read_pinyin(token, [next(pinyin)])
        elif number := NUMBER.fullmatch(token.text):
            yield _read_pinyin(token, read_characters(in_chinese(number, after)))
        else:
            yield _read_pinyin(token, split_pinyin(token.text))


def _read_given(token: Token, lexicon: Lexicon, language: Language) -> list[Placed]:
    if "[" not in token.text:
        readings = list(lexicon[key(token.text)])
        return place(fit(letters(token.text), readings, token.pieces), language)
    syllables = syllabify(parse_phones(token.text.partition("[")[2][:-1].split()))
    if not syllables:
        raise token.refuse("it has no vowel for a note to hold; add one, such as ax")
    return [Placed(syllable) for syllable in syllables]


def _read_pinyin(token: Token, pinyin: list[str]) -> list[Placed]:
    placed = []
    for one, start in zip(pinyin, accumulate(map(len, pinyin), initial=0), strict=False):
        if not (syllable := pinyin_syllable(one)):
            raise token.refuse("it has no known Mandarin reading; write it in pinyin")
        placed.append(Placed(syllable, start, start))
    return placed


def _read_clauses(tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[str]:
    """The pinyin of each Chinese character, read with the others of its clause."""
    text = "".join(
        token.text + " " * token.pause if is_han(token.text) else " " for token in tokens
    )
    sizes = sorted({len(word) for word in lexicon if is_han(word)})
    for clause in text.split():
        pinyin = read_characters(clause)
        for size in sizes:  # the longer entry wins
            for at in range(len(clause) - size + 1):
                if own := lexicon.get(clause[at : at + size]):
                    pinyin[at : at + size] = own[0]
        yield from pinyin
