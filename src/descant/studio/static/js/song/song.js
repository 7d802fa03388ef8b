// The workspace for a score.

import { useEffect, useLayoutEffect, useMemo, useState } from "../../vendor/hooks.js";
import { isSound, upload } from "../api.js";
import { context } from "../audio.js";
import { report } from "../errors.js";
import { Downloads, Header, PlayControls, Zoom } from "../frame.js";
import { useJobs } from "../jobs.js";
import { Choice, html, useDrop, useListener } from "../ui.js";
import { useWork } from "../work.js";
import { barSpan, firstOnset, phraseOf, secondsAt } from "./clock.js";
import { Inspector, wordAround } from "./inspector.js";
import { Loop } from "./loop.js";
import { Notation } from "./notation.js";
import { Notices } from "./notices.js";
import { Phrases } from "./phrases.js";
import { SongPlayer } from "./player.js";
import { Roll } from "./roll.js";
import { Parts, Settings, setPart } from "./settings.js";

const VIEWS = [["both", "Both"], ["notation", "Notation"], ["roll", "Piano roll"]];
const FORMATS = [["wav", "WAV"], ["mp3", "MP3"], ["flac", "FLAC"], ["ogg", "Ogg"]];
const [RUN_UP, RUN_ON] = [0.3, 1.2]; // seconds that are heard around a changed note
const HEAD_START = 600; // milliseconds for the phrases at the cursor, before the rest are sung

function fixOf(state, part, note) {
  const found = state.fixes.find((fix) => fix.part === part && fix.note === note);
  return found ?? state.fixes[state.fixes.push({ part, note, take: 0 }) - 1];
}

export function Song({ first, isNew, onFile }) {
  const [song, work] = useWork(first);
  const [running, jobs] = useJobs(work);
  const player = useMemo(() => new SongPlayer(new Phrases(work.url)), []);
  const [[part, note], setChosen] = useState([0, null]);
  const [wantedLoop, setLoop] = useState(null);
  const [zoom, setZoom] = useState(96);
  const [shown, setShown] = useState("both");
  const [isListening, setListening] = useState(false);
  const loop = wantedLoop?.[1] < song.bars.length ? wantedLoop : null;
  const span = loop && barSpan(song, loop);

  useLayoutEffect(() => player.set(song), [song]);
  useLayoutEffect(() => player.setLoop(span), [String(span)]);
  useListener(player.phrases, "error", report);
  useLayoutEffect(() => {
    if (isNew) {
      player.seek(secondsAt(song, firstOnset(song)) - 2 * RUN_UP);
      // A browser makes no sound until the page has been clicked, and a drop isn't a click.
      if (context.state === "running" || navigator.userActivation?.hasBeenActive) player.play();
    }
    return () => player.close();
  }, []);
  const keys = useMemo(() => song.parts.flatMap(({ phrases }) => phrases.map(({ key }) => key)).join(), [song]);
  useEffect(() => {
    const timer = setTimeout(() => jobs.run("Singing", "render"), HEAD_START);
    return () => clearTimeout(timer);
  }, [keys]);

  /** Change the state for the chosen note, and play the note or its whole phrase. */
  async function change(edit, isWhole) {
    const next = await work.change((state, latest) => edit(state, latest.parts[part]));
    if (!next) return;
    const [{ onset, length }, phrase] = [next.parts[part].notes[note], phraseOf(next.parts[part], note)];
    const near = [secondsAt(next, onset) - RUN_UP, secondsAt(next, onset + length) + RUN_ON];
    player.set(next);
    player.audition(...(isWhole ? [phrase.start, phrase.end] : near));
  }
  const onFix = (changed) =>
    change((state, { name, notes }) => {
      const fields = { ...changed(notes[note]) };
      if ("pitch" in fields) fields.pitch -= state.transpose;
      if ("lyric" in fields || "sounds" in fields) {
        const word = wordAround(notes, note); // an old pronunciation would outvote the new text
        for (const fix of state.fixes) if (fix.part === name && word.includes(fix.note)) fix.sounds = null;
      }
      Object.assign(fixOf(state, name, note), fields);
    });
  const onRetake = () => change((state, { name }) => fixOf(state, name, note).take++, true);
  const onRestore = () => change((state, { name }) => state.fixes.splice(state.fixes.indexOf(fixOf(state, name, note)), 1));
  const onChoose = (...chosen) => setChosen(chosen);
  const onType = () => document.getElementById("syllable")?.select();

  async function onClip(file) {
    setListening(true);
    const voice = await upload(`${work.url}/clips`, file).catch(report);
    if (voice) await work.change((state) => song.parts.forEach(({ name }) => setPart(state, name, { voice: voice.id })));
    setListening(false);
  }
  const isDragging = useDrop((file) => (isSound(file) ? onClip : onFile)(file));

  const save = (what, label, own) => (format) => jobs.save(label, { what, format: own ?? format });
  const shared = { song, player, part, note, onChoose };
  return html`<${Header} title=${song.title} view=${song} work=${work} running=${running}>
      <${Downloads} formats=${FORMATS} items=${[
        ["Mix", "With your levels, mutes and solos", save("mix", "Mixing")],
        ["Stems", "Each part alone, in a ZIP", save("stems", "Making stems")],
        ["Practice tracks", "Each part with the others behind it, in a ZIP", save("practice", "Making practice tracks")],
        ["Score as MusicXML", "With your changes", save("score", "Writing the score", "musicxml")],
        ["Score as MIDI", "With your changes", save("score", "Writing the score", "mid")],
      ]} />
    <//>
    <main class="workspace with-side ${isDragging ? "dragging" : ""}">
      <div class="stage ${shown} ${song.parts.length > 2 ? "choir" : ""}">
        <div class="transport">
          <${PlayControls} player=${player} duration=${song.duration} />
          <${Loop} song=${song} player=${player} loop=${loop} onLoop=${setLoop} />
          <div class="group last">
            ${shown !== "notation" && html`<${Zoom} value=${zoom} range=${[18, 500]} onZoom=${setZoom} />`}
            <${Choice} label="View" value=${shown} options=${VIEWS} onPick=${setShown} />
          </div>
        </div>
        ${shown !== "roll" && html`<${Notation} key="notation" ...${shared} url=${work.url} />`}
        ${shown !== "notation" &&
        html`<${Roll} key="roll" ...${shared} zoom=${zoom} loop=${loop} onFix=${onFix} onLoop=${setLoop} onType=${onType} />`}
        <${Inspector} ...${shared} onFix=${onFix} onRetake=${onRetake} onRestore=${onRestore} />
      </div>
      <aside>
        <${Notices} song=${song} phrases=${player.phrases} running=${running} />
        <${Parts} ...${shared} work=${work} onClip=${onClip} isListening=${isListening} />
        <${Settings} song=${song} work=${work} />
      </aside>
    </main>`;
}
