"""The options that `sing` and `inspect` share. Their names are those of `singing.Options`."""

from typing import Annotated, Any

import typer


def option(metavar: str, text: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, show_default=False)


ScoreFile = Annotated[
    str,
    typer.Argument(
        metavar="SCORE",
        help="MusicXML, MIDI, UST, USTX, JSON or a typed score; or example:amazing-grace, "
        "example:doxology or example:molihua.",
    ),
]
Lyrics = Annotated[str | None, option("WORDS|FILE", "Sing these words to the melody.")]
Vocalise = Annotated[str | None, option("SYLLABLE", "Sing everything on one syllable, such as la.")]
Language = Annotated[str | None, option("en|zh|la", "Sing the words as this language.")]
Lexicon = Annotated[str | None, option("FILE", "Your own pronunciations.")]
Encoding = Annotated[str | None, option("NAME", "Of text that isn't UTF-8, such as gbk.")]
Item = Annotated[str | None, option("NAME|N", "One item of a JSON list.")]
Part = Annotated[list[str] | None, option("NAME|N", "Only these parts. Repeat, or use commas.")]
Verse = Annotated[list[str] | None, option("NAME|N", "Only these verses. Repeat, or use commas.")]
Bars = Annotated[str | None, option("RANGE", "Only these bars, such as 5-12.")]
Tempo = Annotated[str | None, option("BPM|N%", "Quarter notes a minute, or a percentage.")]
Transpose = Annotated[int, option("SEMITONES", "Move voices and instruments up or down.")]
Octave = Annotated[list[str] | None, option("[PART=]N", "Move all parts, or one, by octaves.")]
Voice = Annotated[list[str] | None, option("[PART=]NAME|DIR", "The voice of all parts, or of one.")]
LeadIn = Annotated[int, option("BARS", "Empty bars before the music.")]
Rubato = Annotated[bool, typer.Option("--rubato", help="Perform fermatas, rit. and accel.")]
