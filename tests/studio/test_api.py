"""Both jobs over HTTP alone."""

import io
import json
import threading
import zipfile

import numpy as np
import pytest
from studio_sounds import DUET, LINE, pitch_at, samples_of

import descant
from descant.models.vocalrender.generation import Generated
from descant.score import read_score
from descant.singing import phrasing
from descant.singing.render import render_phrase
from descant.studio import jobs


def test_a_song_is_sung_phrase_by_phrase(client):
    song = client.add(DUET).json()
    high = song["parts"][0]
    assert (song["title"], song["duration"], high["voice"]) == ("Morning", 6, "alto")
    assert high["notes"][2] == {
        "onset": 4,
        "length": 1,
        "pitch": 67,
        "lyric": "light",
        "sounds": "l ay t",
    }
    assert [(phrase["first"], phrase["last"]) for phrase in high["phrases"]] == [(0, 2), (3, 4)]
    phrase = high["phrases"][1]
    url, second = f"/api/songs/{song['id']}/phrases/{phrase['key']}", 4.2 - phrase["start"]
    assert pitch_at(samples_of(client.get(f"{url}/audio").content), second) == 64
    assert client.get(f"{url}/pitch").json()[round(100 * second)] == pytest.approx(64, abs=0.5)


def test_vocalrender_sings_the_song_when_it_is_chosen(client):
    song = client.add(DUET).json()
    before = samples_of(client.export(song, what="mix").content)
    song = client.change(song, model="vocalrender", parts={"High": {"solo": True}}).json()
    phrase = song["parts"][0]["phrases"][1]
    sung = client.get(f"/api/songs/{song['id']}/phrases/{phrase['key']}/audio").content
    assert pitch_at(samples_of(sung), 4.2 - phrase["start"]) == 64
    song = client.change(song, parts={}).json()
    assert not np.array_equal(samples_of(client.export(song, what="mix").content), before)


def test_a_phrase_that_fails_every_try_is_named_until_another_take(client, monkeypatch):
    seeds = []

    def sample(passages, options):
        (one,) = passages
        seeds.append(one.seed)
        frames = render_phrase(one.phrase, one.voice, 0).frames
        return [Generated(frames, len(seeds) > 3)]  # the first three run on to the cap

    monkeypatch.setattr(phrasing, "sample", sample)
    song = client.add("tempo: 150\npart: Tune\nnotes: r:4 A4:2 G4:2\nwords: sun light").json()
    song = client.change(song, model="vocalrender").json()
    assert song["notices"] == []
    (notice,) = client.finish(client.start(song, "export", what="mix"))["notices"]
    assert notice.startswith("Tune, at 0:01: VocalRender may have missed words")
    assert notice.endswith("another take")
    url = f"/api/songs/{song['id']}"
    assert client.get(f"{url}/notices").json() == client.get(url).json()["notices"] == [notice]

    song = client.change(song, fixes=[{"part": "Tune", "note": 0, "take": 1}]).json()
    assert client.finish(client.start(song, "export", what="mix"))["notices"] == []
    assert client.get(f"{url}/notices").json() == []
    assert len(seeds) == len(set(seeds)) == 4


def test_the_mix_follows_the_mixer_and_stems_do_not(client):
    song = client.add(DUET).json()
    song = client.change(song, transpose=2, parts={"Low": {"solo": True, "level": -6}}).json()
    assert [part["gain"] for part in song["parts"]] == pytest.approx([0, 0.5], abs=0.01)
    assert pitch_at(samples_of(client.export(song, what="mix").content), 0.7) == 50
    stems = zipfile.ZipFile(io.BytesIO(client.export(song, what="stems", format="flac").content))
    heard = {name: pitch_at(samples_of(stems.read(name)), 0.7) for name in stems.namelist()}
    assert heard == {"High.flac": 71, "Low.flac": 50}
    practice = zipfile.ZipFile(io.BytesIO(client.export(song, what="practice").content))
    assert practice.namelist() == ["High-practice.wav", "Low-practice.wav"]


def test_the_changed_score_sings_as_the_song_does(client, tmp_path):
    fixes = [
        {"part": "High", "note": 0, "sounds": "m uw n iy", "length": 1.5},
        {"part": "High", "note": 2, "lyric": "sun", "pitch": 72},
    ]
    song = client.change(client.add(DUET).json(), fixes=fixes, tempo=90).json()
    again = client.add(client.export(song, what="score").content, "changed.musicxml").json()
    for field in ("onset", "length", "pitch", "sounds"):
        one, other = ([note[field] for note in s["parts"][0]["notes"]] for s in (song, again))
        assert one == other
    assert again["duration"] == 8
    (shown := tmp_path / "shown.xml").write_bytes(
        client.get(f"/api/songs/{song['id']}/notation").content
    )
    assert [note.word for note in read_score(shown).lines[0].notes][1:3] == ["Morning", "sun"]


def test_a_score_without_words_is_sung_on_la_until_it_is_given_some(client):
    song = client.add("tempo: 90\nnotes: C4 D4 E4", "tune.txt").json()
    assert [note["lyric"] for note in song["parts"][0]["notes"]] == ["la"] * 3
    assert (song["title"], len(song["notices"])) == ("tune", 1)
    song = client.change(song, lyrics="three blind mice").json()
    assert [note["lyric"] for note in song["parts"][0]["notes"]] == ["three", "blind", "mice"]


def test_a_clip_becomes_a_voice_of_that_song(client, take):
    song = client.add(DUET).json()
    clips = f"/api/songs/{song['id']}/clips"
    voice = client.post(clips, params={"name": "me.wav"}, content=take.read_bytes()).json()
    changed = client.change(song, parts={"Low": {"voice": voice["id"]}}).json()
    assert [part["voice"] for part in changed["parts"]] == ["alto", "me.wav"]
    assert changed["parts"][1]["phrases"] != song["parts"][1]["phrases"]
    refused = client.post(clips, params={"name": "me.wav"}, content=b"no sound")
    assert refused.json()["error"].startswith("me.wav: this can't be read as audio")
    assert len(list(client.parts.store.folder.iterdir())) == 1


def test_work_and_its_history_outlast_a_restart(start):
    with start() as client:
        song = client.add(DUET).json()
        song = client.change(song, fixes=[{"part": "Low", "note": 1, "take": 2}]).json()
        mix = client.export(song, what="mix").content
        client.change(song, transpose=3)
        assert client.change(song, transpose=99).status_code == 422
    with start() as client:
        assert [work["id"] for work in client.get("/api/studio").json()["works"]] == [song["id"]]
        assert client.start(song, "undo")["state"] == song["state"]
        assert client.export(song, what="mix").content == mix
        assert client.start(song, "redo")["state"]["transpose"] == 3
        client.start(song, "undo")
        assert not client.change(song, tempo=60).json()["can_redo"]


@pytest.mark.parametrize(("record", "message"), [({"format": 2}, "newer Descant"), ([], "damaged")])
def test_a_record_that_cannot_be_read_is_listed_and_can_be_deleted(client, record, message):
    song = client.add(DUET).json()
    (client.parts.store.folder / song["id"] / "work.json").write_text(json.dumps(record))
    assert message in client.get(f"/api/songs/{song['id']}").json()["error"]
    assert message in client.get("/api/studio").json()["works"][0]["name"]
    assert client.delete(f"/api/works/{song['id']}").status_code == 204
    assert not list(client.parts.store.folder.iterdir())


def test_a_take_is_edited_as_the_command_edits_it(client, take):
    work = client.change(client.add(take.read_bytes(), take.name, "takes").json(), old=LINE).json()
    assert work["words"] is None
    assert client.finish(client.start(work, "listen"))["state"] == "done"

    crowded = client.change(work, new=LINE + " la" * 90).json()
    assert crowded["problem"].startswith("my take.wav, at ")
    assert "has 90 syllables" in crowded["problem"]
    new = LINE.replace("sweet", "loud")
    work = client.change(work, new=new, takes=2, chosen=1).json()
    assert [word["text"] for word in work["words"]] == LINE.split()
    assert [(span["old"], span["new"]) for span in work["spans"]] == [("sweet", "loud")]

    job = client.finish(client.start(work, "sing"))
    assert [word["text"] for word in job["result"][1]["words"]] == new.split()
    first, second = (samples_of(client.get(file["url"]).content) for file in job["files"])
    saved = samples_of(client.export(work).content)
    assert np.array_equal(saved, descant.edit(take, LINE, new, seed=1).samples)
    assert np.abs(saved - second).max() < 1e-4 < np.abs(saved - first).max()

    edge = {"word": 3, "side": "end", "time": round(work["spans"][0]["end"] - 0.2, 2)}
    assert client.change(work, edges=[edge]).json()["spans"][0]["end"] == edge["time"]


def test_twenty_jobs_each_get_their_own_result_and_a_bad_one_fails_alone(client, take):
    songs = [
        client.add(f"notes: r {'CDEFGAB'[n % 7]}{3 + n // 7}\nwords: ah").json() for n in range(20)
    ]
    wrong = client.change(client.add(take.read_bytes(), take.name, "takes").json(), old="?").json()
    failing = client.start(wrong, "listen")
    started = [client.start(song, "export", what="mix") for song in songs]
    for song, job in zip(songs, map(client.finish, started), strict=True):
        mix = samples_of(client.get(job["files"][0]["url"]).content)
        assert pitch_at(mix, 0.65) == song["parts"][0]["notes"][0]["pitch"]
    assert client.finish(failing)["error"].startswith("the lyrics: there are no words")


def test_jobs_queue_report_progress_and_are_cancelled(client, monkeypatch):
    song, release, working = client.add(DUET).json(), threading.Event(), threading.Barrier(3)

    def slow(job):
        job.advance(0.5)
        working.wait(30)
        release.wait(30)

    monkeypatch.setattr(jobs, "MAX_WAITING", 3)
    work = client.parts.store.open(song["id"])
    one, other = (client.parts.jobs.start("slow", work, slow) for _ in range(2))
    working.wait(30)
    waiting = client.start(song, "render")
    assert [(job["state"], job["progress"]) for job in client.get("/api/jobs").json()] == [
        ("running", 0.5),
        ("running", 0.5),
        ("queued", 0),
    ]
    assert client.post(f"/api/songs/{song['id']}/export", json={"what": "mix"}).status_code == 429
    assert client.post(f"/api/jobs/{waiting['id']}/cancel").json()["state"] == "cancelled"
    running = client.post(f"/api/jobs/{one.id}/cancel").json()
    release.set()
    assert client.finish(running)["state"] == "cancelled"
    assert client.finish(running | {"id": other.id, "state": "running"})["state"] == "done"


def test_old_results_make_room_for_new_ones(client, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_FILE_BYTES", 2_500_000)  # a mix is 1 MB
    song = client.add(DUET).json()
    done = [client.finish(client.start(song, "export", what="mix")) for _ in range(3)]
    assert [client.get(job["files"][0]["url"]).status_code for job in done] == [404, 200, 200]


def test_openapi_describes_every_route(client):
    described = client.get("/api/openapi.json").json()
    operations = [one for path in described["paths"].values() for one in path.values()]
    assert {"add_song", "sing_take", "cancel_job"} <= {one["operationId"] for one in operations}
    assert all(one["description"] and "4XX" in one["responses"] for one in operations)
