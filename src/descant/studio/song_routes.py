"""/api/songs"""

from functools import partial

import numpy as np
from fastapi import APIRouter, Request, Response

from descant.examples import example_path
from descant.lyrics import Language
from descant.phrase.expression import hz_to_midi
from descant.singing.shelf import Recording
from descant.studio.context import (
    FILE_BODY,
    MAX_SCORE,
    MAX_SOUND,
    FileName,
    Parts,
    Studio,
    gives,
    wav,
)
from descant.studio.refusals import Missing
from descant.studio.schemas import Encoding, JobView, SongExport, SongState, SongView, VoiceView
from descant.studio.store import Upload, Work

router = APIRouter(prefix="/api/songs", tags=["songs"])
_MUSICXML = "application/vnd.recordare.musicxml+xml"


def _accept(studio: Parts, state: SongState, upload: Upload) -> SongView:
    work = Work(upload, "song", [state.model_dump()])
    studio.songs.draft(work)
    return studio.songs.view(studio.store.save(work))


def _recording(studio: Parts, id: str, key: str) -> Recording:
    draft = studio.songs.draft(studio.store.open(id, "song"))
    if key not in draft.phrases:
        raise Missing("the song has no such phrase now; get the song again")
    return studio.songs.shelf.get(draft, key)


@router.post("", status_code=201, openapi_extra=FILE_BODY)
async def add_song(
    studio: Studio,
    request: Request,
    name: FileName,
    encoding: Encoding | None = None,
    language: Language | None = None,
) -> SongView:
    """Store the score that is the request's body. One that can't be sung isn't kept."""
    state = SongState(encoding=encoding, language=language)
    return await studio.receive(request, name, MAX_SCORE, partial(_accept, studio, state))


@router.post("/examples/{name}", status_code=201)
def add_example(studio: Studio, name: str) -> SongView:
    """Store a copy of a bundled score."""
    path = example_path(name)
    with studio.store.receiving(path.name, path.stat().st_size) as upload:
        upload.path.write_bytes(path.read_bytes())
        return _accept(studio, SongState(), upload)


@router.get("/{id}")
def get_song(studio: Studio, id: str) -> SongView:
    """The song as it will be sung, with its settings and fixes in `state`."""
    return studio.songs.view(studio.store.open(id, "song"))


@router.put("/{id}")
def change_song(studio: Studio, id: str, state: SongState) -> SongView:
    """Replace the state, as one step of the history. One that can't be sung is refused."""
    studio.songs.check(studio.store.open(id, "song"), state)
    return studio.songs.view(studio.store.change(id, state.model_dump()))


@router.post("/{id}/undo")
def undo_song(studio: Studio, id: str) -> SongView:
    """Go back one step."""
    return studio.songs.view(studio.store.step(id, "song", -1))


@router.post("/{id}/redo")
def redo_song(studio: Studio, id: str) -> SongView:
    """Go forward one step."""
    return studio.songs.view(studio.store.step(id, "song", 1))


@router.post("/{id}/clips", status_code=201, openapi_extra=FILE_BODY)
async def add_clip(studio: Studio, request: Request, id: str, name: FileName) -> VoiceView:
    """Make a voice from the sound file that is the body. Give its id to parts in the state."""
    add = partial(studio.songs.add_clip, studio.store.open(id, "song"))
    return await studio.receive(request, name, MAX_SOUND, add)


@router.get("/{id}/notices")
def get_notices(studio: Studio, id: str) -> list[str]:
    """The song's `notices` alone. More may come as its phrases are sung."""
    return studio.songs.notices(studio.store.open(id, "song"))


@router.get("/{id}/notation", **gives(_MUSICXML))
def get_notation(studio: Studio, id: str) -> Response:
    """The sung parts as MusicXML, with repeats written out."""
    return Response(studio.songs.notation(studio.store.open(id, "song")), media_type=_MUSICXML)


@router.get("/{id}/phrases/{key}/audio", **gives("audio/wav"))
def get_phrase_audio(studio: Studio, id: str, key: str) -> Response:
    """One phrase. If it hasn't been sung yet it is now, ahead of any job."""
    return wav(_recording(studio, id, key).samples)


@router.get("/{id}/phrases/{key}/pitch")
def get_phrase_pitch(studio: Studio, id: str, key: str) -> list[float | None]:
    """The sung pitch in MIDI numbers, 100 a second from the phrase's start; null if unvoiced."""
    pitches = hz_to_midi(_recording(studio, id, key).heard.f0)
    return [None if np.isnan(pitch) else round(float(pitch), 2) for pitch in pitches]


@router.post("/{id}/render", status_code=202)
def render_song(studio: Studio, id: str) -> JobView:
    """Sing every phrase that hasn't been. This cancels an earlier render of the song."""
    work = studio.store.open(id, "song")
    studio.jobs.cancel_all(id, "render")
    return JobView.of(studio.jobs.start("render", work, partial(studio.songs.render, work)))


@router.post("/{id}/export", status_code=202)
def export_song(studio: Studio, id: str, wanted: SongExport) -> JobView:
    """Make one file of the song as it is now. Stems and practice tracks come as a ZIP."""
    work = studio.store.open(id, "song")
    return JobView.of(studio.jobs.start("export", work, partial(studio.songs.export, work, wanted)))
