"""One take, kept open to try many wordings on. Each slow step is done once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from descant.analysis.alignment import AlignedWord
from descant.editing.diff import compare, line_ends, read_lyrics
from descant.editing.edges import Edge, move_edges
from descant.editing.editor import Edit, Editor
from descant.editing.listening import Analysis, words_of
from descant.editing.take import read_take
from descant.errors import DescantError
from descant.files import PathLike
from descant.lyrics import Language


class Session:
    """Lyrics are always the words themselves here, never the name of a file."""

    def __init__(self, take: PathLike) -> None:
        self.take = read_take(take)
        self._found: dict[tuple[str, Language | None], list[list[AlignedWord]]] = {}
        self._editor = Editor(self.take)

    @cached_property
    def analysis(self) -> Analysis:
        analysis = Analysis.of(self.take)
        analysis.refuse_band()
        return analysis

    def has_found(self, lyrics: str, language: Language | None = None) -> bool:
        """Whether the other methods are quick for these lyrics."""
        return (lyrics, language) in self._found

    def find(self, lyrics: str, language: Language | None = None) -> list[list[AlignedWord]]:
        """Every place where the take sings the lyrics."""
        if (places := self._found.get((lyrics, language))) is None:
            wanted = words_of(lyrics, "the lyrics", language)
            places = self.analysis.find(wanted)[1]
            self._found = {(lyrics, language): places}
        return places

    def words(
        self,
        lyrics: str,
        place: int = 0,
        edges: Sequence[Edge] = (),
        language: Language | None = None,
    ) -> list[AlignedWord]:
        """The words at one of those places, with their edges corrected."""
        places = self.find(lyrics, language)
        if not 0 <= place < len(places):
            raise DescantError(
                f"{self.take.path}: the lyrics are sung in {len(places)} place(s); "
                f"choose one from 0 to {len(places) - 1}"
            )
        return move_edges(places[place], edges, self.take.frames)

    def plan(
        self,
        old: str,
        new: str,
        place: int = 0,
        edges: Sequence[Edge] = (),
        language: Language | None = None,
    ) -> Editor:
        """An editor whose `budgets` are the spans to change, and whose `sing(seed)` edits them.

        Nothing is sung yet. If the new words don't fit, the error says how many syllables would.
        """
        after = read_lyrics(new, "the new lyrics", language)
        changes = compare(words_of(old, "the lyrics", language), after, (), line_ends(new))
        last = self._editor
        editor = Editor(self.take, [self.take.path], last_singer=last.last_singer)
        editor.plan(self.analysis, self.words(old, place, edges, language), changes)
        if (editor.words, editor.budgets) == (last.words, last.budgets):
            return last  # it may have learnt the voice already
        self._editor = editor
        return editor

    def preview(self, edit: Edit | None = None) -> np.ndarray:
        """The voice's channel at 44.1 kHz, before or after an edit."""
        if edit is None:
            return self.take.voice()
        return replace(self.take, stored=self.take.patched(edit.patches)).voice()
