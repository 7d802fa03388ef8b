"""What would be sung, in seconds, as plain data."""

from typing import Any

from descant.score.model import Note, Score


def timeline(score: Score) -> dict[str, Any]:
    """The JSON of `descant inspect --json`."""

    def entry(note: Note) -> dict[str, Any]:
        start = score.tempo.seconds(note.onset)
        return {
            "start": round(start, 6),
            "duration": round(score.tempo.seconds(note.end) - start, 6),
            "pitch": note.pitch,
            "lyric": note.lyric,
            "word": note.word,
            "bar": note.bar,
            "dynamics": list(note.dynamics),
            "marks": sorted(note.marks),
        }

    ends = [line.notes[-1].end for line in score.lines if line.notes]
    ends += [bar.onset + bar.length for bar in score.bars[-1:]]
    return {
        "title": score.title,
        "duration": round(max(map(score.tempo.seconds, ends), default=0.0), 6),
        "notices": list(score.notices),
        "parts": [
            {"name": line.name, "notes": list(map(entry, line.notes))} for line in score.lines
        ],
    }
