"""Stored songs as drafts, and what is made from them."""

import threading
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from descant.errors import DescantError
from descant.lyrics import Language
from descant.phrase import FRAME_RATE
from descant.score import Score, read_score, timeline
from descant.score.setting import set_lyrics, vocalise
from descant.score.values import quoted
from descant.score.words import set_words
from descant.score.write import to_musicxml, write_score
from descant.score.write.metres import metred_bars
from descant.singing.draft import Draft, DraftPart, plan_draft
from descant.singing.fixes import Fix, hyphenated
from descant.singing.options import Options
from descant.singing.outputs import plan_outputs
from descant.singing.shelf import Shelf
from descant.studio import schemas
from descant.studio.jobs import Job
from descant.studio.schemas import PartSettings, SongExport, SongState, SongView
from descant.studio.store import Upload, Work, new_id
from descant.voices import Voice, find_voice, shipped_voices, voice_from_clip

MAX_CLIPS = 20
_OPEN = 4  # songs whose scores and plans stay in memory
_WORDLESS = 'the score has no lyrics, so it is sung on "la"; give it words under New words'


def _read(
    upload: Upload, encoding: str | None, lyrics: str | None, language: Language | None
) -> Score:
    score = read_score(upload.path, encoding=encoding, wordless=True)
    notices = tuple(map(upload.reword, score.notices))
    title = upload.stem if score.title in ("", upload.path.stem) else score.title
    score = replace(score, source=upload.name, title=title, notices=notices)
    if lyrics:
        return set_lyrics(score, lyrics, language)
    if any(note.lyric for line in score.lines for note in line.notes):
        return score
    return replace(vocalise(score, "la"), notices=(*notices, _WORDLESS))


def gains(state: SongState, names: Sequence[str]) -> dict[str, float]:
    parts = {name: state.parts.get(name, PartSettings()) for name in names}
    solo = any(part.solo for part in parts.values())
    return {
        name: 10 ** (part.level / 20) if (part.solo if solo else not part.mute) else 0.0
        for name, part in parts.items()
    }


class Songs:
    def __init__(self, voices: Sequence[Voice] = ()) -> None:
        self.shelf = Shelf()
        self._voices = {voice.name: voice for voice in shipped_voices()}
        self._voices |= {f"own:{voice.name}": voice for voice in voices}
        self._read = lru_cache(_OPEN)(_read)
        self._drafts: dict[str, tuple[SongState, Draft]] = {}
        self._lock = threading.Lock()

    def voices(self, work: Work) -> dict[str, Voice]:
        clips = sorted(work.upload.folder.glob("clip-*/voice.json"))
        return self._voices | {path.parent.name: find_voice(path.parent) for path in clips}

    def add_clip(self, work: Work, clip: Upload) -> schemas.VoiceView:
        """Keep the voice that is heard in a clip, for this song's parts to sing with."""
        if len(self.voices(work)) - len(self._voices) >= MAX_CLIPS:
            raise DescantError(f"{clip.name}: a song may have {MAX_CLIPS} clips; use one of them")
        voice, id = voice_from_clip(clip.path), f"clip-{new_id()}"
        replace(voice, name=clip.name, credit=clip.reword(voice.credit)).save(
            work.upload.folder / id
        )
        return schemas.VoiceView(id=id, name=clip.name)

    def draft(self, work: Work, state: SongState | None = None) -> Draft:
        """The work as it is stored, or as it would be in another state."""
        state = state or SongState(**work.state)
        last_state, last = self._drafts.get(work.id, (None, None))
        if last and last_state == state:
            return last
        voices = self.voices(work)
        with work.upload.named():
            draft = plan_draft(
                self._read(work.upload, state.encoding, state.lyrics, state.language),
                [Fix(**dict(fix)) for fix in state.fixes],
                voices={
                    name: voices[p.voice] for name, p in state.parts.items() if p.voice in voices
                },
                tempo=state.tempo,
                transpose=state.transpose,
                language=state.language,
                model=state.model,
                earlier=last,
            )
        with self._lock:
            self._drafts.pop(work.id, None)
            self._drafts[work.id] = state, draft
            for id in list(self._drafts)[:-_OPEN]:
                del self._drafts[id]
        return draft

    def check(self, work: Work, state: SongState) -> None:
        """Raise unless the song can be sung in this state."""
        names = [part.line.name for part in self.draft(work, state).plan.parts]
        voices, before = self.voices(work), SongState(**work.state).parts
        for name, part in state.parts.items():
            if name not in names:
                raise DescantError(f"there is no part {quoted(name)}; choose {', '.join(names)}")
            # A voice that an earlier run was given must not block other changes.
            if part.voice not in (None, *voices, before.get(name, PartSettings()).voice):
                known = ", ".join(voices)
                raise DescantError(f"there is no voice {quoted(part.voice)}; choose {known}")

    def notices(self, work: Work) -> list[str]:
        state, draft, voices = SongState(**work.state), self.draft(work), self.voices(work)
        faults = [notice for part in draft.parts for notice in self.shelf.notices(part)]
        lost = [
            f"the voice of {name} isn't loaded, so another sings it; start with --voice"
            for name, part in state.parts.items()
            if part.voice not in (None, *voices)
        ]
        return [*draft.plan.notices, *lost, *faults]

    def view(self, work: Work) -> SongView:
        state, draft, voices = SongState(**work.state), self.draft(work), self.voices(work)
        score = draft.plan.score
        levels = gains(state, [line.name for line in score.lines])
        ends = replace(score, lines=tuple(replace(x, notes=x.notes[-1:]) for x in score.lines))
        return SongView.of(
            work,
            state=state,
            title=score.title,
            duration=timeline(ends)["duration"],
            tempo=[
                {"onset": float(at), "seconds": score.tempo.seconds(at), "bpm": float(bpm)}
                for at, bpm in score.tempo.changes
            ],
            bars=[
                vars(bar)
                | {name: float(getattr(bar, name)) for name in ("onset", "length", "beat")}
                for bar, _ in metred_bars(replace(score, instruments=()))
            ],
            parts=[_part_view(*pair) for pair in zip(draft.parts, levels.values(), strict=True)],
            voices=[{"id": id, "name": voice.name} for id, voice in voices.items()],
            notices=self.notices(work),
        )

    def notation(self, work: Work) -> str:
        score = self.draft(work).plan.score
        # A singer reads the syllables, whatever pronunciation their word was given.
        respelt = {fix.part for fix in SongState(**work.state).fixes if fix.sounds}
        lines = tuple(
            replace(line, notes=set_words(line.notes, hyphenated(line.notes)))
            if line.name in respelt
            else line
            for line in score.lines
        )
        return to_musicxml(replace(score, lines=lines, instruments=()))

    def render(self, work: Work, job: Job) -> None:
        self.shelf.fill(self.draft(work), job.advance)

    def export(self, work: Work, wanted: SongExport, job: Job) -> None:
        draft, cancel = self.draft(work), job.stopping.is_set
        name = schemas.download_name(work, "" if wanted.what == "mix" else f"-{wanted.what}")
        if wanted.what == "score":
            write_score(draft.plan.score, job.file(name, f".{wanted.format or 'musicxml'}"))
            return
        names, suffix = [part.line.name for part in draft.plan.parts], f".{wanted.format or 'wav'}"
        levels = gains(SongState(**work.state), names) if wanted.what == "mix" else None
        if levels and not any(levels.values()):
            raise DescantError(f"{work.upload.name}: every part is muted; unmute one for the mix")
        if suffix in (".musicxml", ".mid"):
            raise DescantError(f"{suffix} holds no sound; choose wav, flac, mp3 or ogg")
        path, folder = job.file(name, suffix if levels else ".zip"), job.folder / "parts"
        files = {"stems": Options(stems=folder), "practice": Options(practice=folder)}
        outputs = plan_outputs(files.get(wanted.what, Options(output=path)), names, (), suffix)
        self.shelf.fill(draft, lambda share: job.advance(0.7 * share))
        job.advance(0.7)
        song = self.shelf.song(draft, levels, cancel)
        job.notices = song.notices
        job.advance(0.8)
        song.write(outputs, cancel)
        if not levels:
            with zipfile.ZipFile(path, "w") as archive:
                for part in outputs.paths:
                    job.advance(0.95)
                    archive.write(part, part.name)
                    part.unlink()


def _part_view(planned: DraftPart, gain: float) -> dict[str, object]:
    (part,) = planned.plan.parts
    notes = [
        {
            "onset": float(note.onset),
            "length": float(note.length),
            "pitch": note.pitch,
            "lyric": lyric,
            "sounds": " ".join(name for syllable in sung for name in syllable.phonemes),
        }
        for note, lyric, sung in zip(
            part.line.notes, hyphenated(part.line.notes), part.syllables, strict=True
        )
    ]
    phrases = [
        {
            "key": one.key,
            "start": one.passage.start,
            "end": one.passage.start + one.passage.phrase.length / FRAME_RATE,
            "first": one.notes[0],
            "last": one.notes[-1],
            "take": one.take,
        }
        for one in planned.phrases
    ]
    voice = planned.phrases[0].passage.voice.name
    return {
        "name": part.line.name,
        "voice": voice,
        "gain": gain,
        "notes": notes,
        "phrases": phrases,
    }
