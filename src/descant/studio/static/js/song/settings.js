// The side panel: who sings each part and how loudly, and what holds for the whole song.

import { useEffect, useState } from "../../vendor/hooks.js";
import { get } from "../api.js";
import { report } from "../errors.js";
import { partColour } from "../theme.js";
import { Button, Field, FileButton, Input, LANGUAGES, Select, html } from "../ui.js";
import { firstOnset, lastUpTo } from "./clock.js";

const MODELS = { priorsinger: "PriorSinger", vocalrender: "VocalRender" };

// A part may be called anything, "constructor" included.
const settingsOf = ({ parts }, name) => (Object.hasOwn(parts, name) ? parts[name] : { voice: null, level: 0, mute: false, solo: false });

export function setPart(state, name, change) {
  state.parts = { ...state.parts, [name]: { ...settingsOf(state, name), ...change } };
}

export function Parts({ song, work, part, onChoose, onClip, isListening }) {
  return html`<section class="panel" aria-labelledby="parts">
    <h2 id="parts">Parts</h2>
    ${song.parts.map(({ name, voice: singer, gain }, index) => {
      const { voice, level, mute, solo } = settingsOf(song.state, name);
      const set = (change) => work.change((state) => setPart(state, name, change));
      const voices = [[null, voice ? "automatic" : `${singer} (auto)`], ...song.voices.map((one) => [one.id, one.name])];
      return html`<div class="part ${index === part ? "shown" : ""} ${gain ? "" : "silent"}" role="group" aria-label=${name}
        style=${{ "--part": `var(--${partColour(index)})` }}>
        <${Button} kind="name" pressed=${index === part} title="Show this part in the piano roll"
          onClick=${() => onChoose(index, null)}><span>${name}</span><//>
        <div class="choice">
          <${Button} pressed=${mute} onClick=${() => set({ mute: !mute })}>Mute<//>
          <${Button} pressed=${solo} onClick=${() => set({ solo: !solo })}>Solo<//>
        </div>
        <${Select} aria-label="Voice" title="Voice" value=${voice} options=${voices} onPick=${(id) => set({ voice: id })} />
        <div class="level">
          <${Input} type="range" min="-24" max="6" aria-label="Level" aria-valuetext="${level} dB" value=${level}
            onCommit=${(value) => set({ level: value })} />
          <small>${level > 0 ? "+" : ""}${level} dB</small>
        </div>
      </div>`;
    })}
    <${FileButton} icon="upload" kind="dashed" disabled=${isListening} onFile=${onClip}
      title="A few seconds of one voice. You can also drop it on the page.">
      ${isListening ? "Listening to the clip…" : "Sing in the voice of a clip"}
    <//>
  </section>`;
}

export function Settings({ song, work }) {
  const { state } = song;
  const [models, setModels] = useState([state.model]);
  const [words, setWords] = useState(null);
  useEffect(() => void get("/api/studio").then((studio) => setModels(studio.models), report), []);
  const set = (field) => (value) => work.change((next) => (next[field] = value));
  const { bpm } = song.tempo[lastUpTo(song.tempo, "onset", firstOnset(song))];

  const setLyrics = (lyrics) =>
    work
      .change((next) => {
        next.lyrics = lyrics?.trim() || null;
        next.fixes = next.fixes.map((fix) => ({ ...fix, lyric: null, sounds: null }));
        next.fixes = next.fixes.filter(({ pitch, length, take }) => pitch || length || take);
      })
      .then((view) => view && setWords(null));

  return html`<section class="panel" aria-labelledby="song">
    <h2 id="song">Song</h2>
    <div class="fields">
      <${Field} label="Tempo"><${Input} type="number" min="1" title="Quarter notes a minute" value=${+bpm.toFixed(1)} onCommit=${set("tempo")} /><//>
      <${Field} label="Transpose"><${Input} type="number" title="Semitones" value=${state.transpose} onCommit=${set("transpose")} /><//>
      <${Field} label="Model">
        <${Select} value=${state.model} options=${models.map((id) => [id, MODELS[id] ?? id])} onPick=${set("model")} />
      <//>
      <${Field} label="Language"><${Select} value=${state.language} options=${LANGUAGES} onPick=${set("language")} /><//>
    </div>
    <details>
      <summary>New words</summary>
      <textarea rows="4" aria-label="New words" placeholder="Words for the whole song, a syllable to a note"
        value=${words ?? state.lyrics ?? ""} onInput=${(event) => setWords(event.target.value)}></textarea>
      <div class="group">
        <${Button} disabled=${words === null} onClick=${() => setLyrics(words)}>Sing these words<//>
        ${state.lyrics && html`<${Button} kind="quiet" onClick=${() => setLyrics(null)}>Use the score's<//>`}
      </div>
    </details>
  </section>`;
}
