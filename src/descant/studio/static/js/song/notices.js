// What was assumed about the song, and the phrases that may have been sung wrongly.

import { useEffect, useState } from "../../vendor/hooks.js";
import { get } from "../api.js";
import { Icon, html, useListener } from "../ui.js";

export function Notices({ song, phrases, running }) {
  const [latest, setLatest] = useState(null);
  const [loaded, setLoaded] = useState(0);
  // A phrase is sung when a job reaches it, or when the page asks for its sound or its pitch.
  useListener(phrases, "audio", () => setLoaded((count) => count + 1));
  useListener(phrases, "pitch", () => setLoaded((count) => count + 1));
  useEffect(() => {
    if (song.state.model !== "vocalrender") return;
    let isCurrent = true;
    get(`${phrases.url}/notices`).then((notices) => isCurrent && setLatest({ song, notices }), () => {});
    return () => (isCurrent = false);
  }, [song, loaded, running.map(({ id, progress }) => `${id} ${progress}`).join()]);

  const { notices } = latest?.song === song ? latest : song;
  return html`<section class="panel notices" aria-label="Notices" aria-live="polite" tabindex="0" hidden=${!notices.length}>
    ${notices.map((notice) => html`<p class="notice" key=${notice}><${Icon} name="alert" /><span>${notice}</span></p>`)}
  </section>`;
}
