"""What the HTTP API takes and gives. A work's state is also how it is stored."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from descant.editing.api import MAX_TAKES
from descant.editing.diff import MAX_CHARACTERS
from descant.lyrics import Language
from descant.score.limits import MAX_LYRIC
from descant.singing.outputs import file_names
from descant.studio.jobs import Job, State
from descant.studio.store import Kind, Work

Lyrics = Annotated[str, Field(max_length=MAX_CHARACTERS, description="Words, never a file's name")]
Encoding = Literal["cp1252", "gbk", "big5", "shift_jis"]
Short = Annotated[str, Field(max_length=MAX_LYRIC)]


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NoteFix(Given):
    part: Short
    note: int = Field(description="Its index in the part, from 0")
    pitch: int | None = Field(default=None, description="MIDI, before transposition")
    length: float | None = Field(default=None, description="In quarter notes")
    lyric: Short | None = Field(
        default=None, description='As in "-maz-"; "" holds the syllable before'
    )
    sounds: Short | None = Field(default=None, description="The whole word, respelt or in ARPAbet")
    take: int = Field(
        default=0, ge=0, le=9999, description="Another performance of the note's phrase"
    )


class PartSettings(Given):
    voice: Short | None = Field(default=None, description="The id of one of the song's voices")
    level: float = Field(default=0, ge=-40, le=12, description="dB")
    mute: bool = False
    solo: bool = False


class SongState(Given):
    tempo: float | None = Field(
        default=None, description="Quarter notes a minute at the first note"
    )
    transpose: int = 0
    model: Short = "priorsinger"
    encoding: Encoding | None = Field(default=None, description="Of text that isn't UTF-8")
    language: Language | None = None
    lyrics: Lyrics | None = None
    parts: dict[str, PartSettings] = Field(default={}, description="By name")
    fixes: list[NoteFix] = []


class EdgeFix(Given):
    word: int = Field(description="Its index in the lyrics, from 0")
    side: Literal["start", "end"]
    time: float = Field(ge=0, le=86_400, description="Seconds")


class TakeState(Given):
    old: Lyrics = ""
    new: Lyrics | None = None
    language: Language | None = None
    place: int = Field(default=0, description="Which of the places where `old` is sung")
    edges: list[EdgeFix] = Field(default=[], description="Applied in turn")
    takes: int = Field(
        default=0, ge=0, le=MAX_TAKES, description="Alternatives; 0 until they are sung"
    )
    chosen: int = Field(
        default=0, ge=0, lt=MAX_TAKES, description="The alternative to keep: its seed"
    )


class SongExport(Given):
    what: Literal["mix", "stems", "practice", "score"]
    format: Literal["wav", "flac", "mp3", "ogg", "musicxml", "mid"] | None = Field(
        default=None, description="wav for sound and musicxml for a score, if left out"
    )


class TakeExport(Given):
    format: Literal["wav", "flac", "aiff", "mp3", "ogg"] | None = Field(
        default=None, description="If left out, the take's own where that is lossless, or else wav"
    )


class Problem(BaseModel):
    error: str = Field(description="One line: the file, the place and the cure")


class WorkView(BaseModel):
    id: str
    kind: Kind
    name: str
    changed: float = Field(description="Unix time")
    can_undo: bool
    can_redo: bool

    @classmethod
    def of(cls, work: Work, **more: Any) -> Self:
        known = {"id": work.id, "kind": work.kind, "name": work.upload.name}
        steps = {"can_undo": work.position > 0, "can_redo": work.position < len(work.history) - 1}
        return cls.model_validate(known | steps | more | {"changed": work.changed})


class NoteView(BaseModel):
    onset: float = Field(description="Quarter notes from the start")
    length: float
    pitch: int = Field(description="MIDI, as it is sung")
    lyric: str
    sounds: str = Field(description="The phonemes that start on it")


class PhraseView(BaseModel):
    key: str = Field(description="Changes only when the sound does")
    start: float = Field(description="Seconds")
    end: float
    first: int = Field(description="The index of its first note")
    last: int
    take: int


class PartView(BaseModel):
    name: str
    voice: str = Field(description="The name of the voice that sings it")
    gain: float = Field(description="In the mix, after level, mute and solo")
    notes: list[NoteView]
    phrases: list[PhraseView]


class BarView(BaseModel):
    name: str
    onset: float
    length: float
    beat: float


class TempoView(BaseModel):
    onset: float
    seconds: float
    bpm: float


class VoiceView(BaseModel):
    id: str
    name: str


class SongView(WorkView):
    state: SongState
    title: str
    duration: float
    tempo: list[TempoView]
    bars: list[BarView]
    parts: list[PartView]
    voices: list[VoiceView]
    notices: list[str]


class WordView(BaseModel):
    text: str
    start: float = Field(description="Seconds")
    end: float


class SpanView(BaseModel):
    start: float
    end: float
    old: str
    new: str
    syllables: int


class TakeView(WorkView):
    state: TakeState
    duration: float
    words: list[WordView] | None = Field(
        default=None, description="Null until a listen job has run"
    )
    places: list[float] = Field(
        default=[], description="When each place where `old` is sung starts"
    )
    spans: list[SpanView] = Field(default=[], description="What would be sung again")
    problem: str | None = Field(default=None, description="Why the new words don't fit")


class Alternative(BaseModel):
    seed: int
    words: list[WordView]


class FileView(BaseModel):
    name: str
    url: str


class JobView(BaseModel):
    id: str
    kind: str
    work: str
    state: State
    progress: float = Field(description="From 0 to 1")
    error: str | None
    result: list[Alternative] | None = Field(description="Of a sing job: one for each file")
    notices: list[str] = Field(description="Of a song's sound: what was assumed, or may be wrong")
    files: list[FileView]

    @classmethod
    def of(cls, job: Job) -> Self:
        known = {name: getattr(job, name) for name in cls.model_fields}
        files = enumerate(job.files if known["state"] == "done" else ())
        views = [FileView(name=name, url=f"/api/jobs/{job.id}/files/{n}") for n, (_, name) in files]
        return cls.model_validate(known | {"files": views})


class StoredWork(BaseModel):
    id: str
    kind: Kind | None = Field(description="Null if it can't be opened, and `name` says why")
    name: str
    changed: float


class StudioView(BaseModel):
    models: list[str]
    examples: list[str]
    used: int = Field(description="Bytes")
    limit: int
    works: list[StoredWork] = Field(description="The last changed first")


def download_name(work: Work, ending: str = "") -> str:
    """A name that is safe in a header and on every file system."""
    return file_names([work.upload.stem])[0] + ending
