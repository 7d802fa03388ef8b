"""The studio's speed as a user meets it, in headless Chromium. Linux, with chromium on the PATH.

    python benchmarks/studio.py

The pieces are random melodies, so no phrase comes twice. Times are taken in the page, from the
user's event to the moment at which the first sample is due at the audio output.
"""

import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright
from speed import OCTAVES, megabytes, studio, write_piece

PROBE = """
const { start } = AudioBufferSourceNode.prototype;
window.played = new WeakSet();
AudioBufferSourceNode.prototype.start = function (at, ...rest) {
  const due = performance.now() + 1000 * (at - this.context.currentTime);
  if (!played.has(this.buffer)) window.onNewSound?.(due);
  played.add(this.buffer);
  return start.call(this, at, ...rest);
};
window.untilSound = (act) => new Promise((resolve) => {
  const begun = performance.now();
  window.onNewSound = (due) => resolve((due - begun) / 1000);
  act();
});
"""
DROP = """(text) => untilSound(() => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "piece.txt"));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
})"""
# The other parts are muted, so that no sound starts until the changed phrase has come.
RAISE = """() => untilSound(() => document.querySelector("[role=application]")
  .dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" })))"""
WATCH = """([seconds, pixels]) => new Promise((resolve) => {
  const [gaps, begun] = [[], performance.now()];
  let [last, waited] = [begun, 0];
  requestAnimationFrame(function frame() {
    const now = performance.now();
    gaps.push(now - last);
    if (document.querySelector("button.waiting")) waited += now - last;
    last = now;
    if (pixels) document.querySelector("[role=application]").scrollLeft += pixels;
    now - begun < 1000 * seconds ? requestAnimationFrame(frame) : resolve({ gaps, waited });
  });
})"""


def click(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).first.click()


def drop(page: Page, address: str, text: str) -> float:
    page.goto(address + "#/")  # leaving a song this way stops its jobs
    page.get_by_text("Hear it").click()  # a browser is silent until it has been clicked
    page.wait_for_timeout(500)
    return page.evaluate(DROP, text)


def change_notes(page: Page, count: int) -> list[float]:
    click(page, "Pause")
    click(page, "Solo")
    times = []
    for _ in range(count):
        page.get_by_role("application").press("ArrowRight")
        page.wait_for_timeout(1500)
        times.append(page.evaluate(RAISE))
    click(page, "Solo")
    return times


def report(name: str, times: list[float]) -> None:
    print(f"{name}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s", flush=True)


def watch(page: Page, name: str, seconds: int, pixels: int) -> None:
    seen = page.evaluate(WATCH, [seconds, pixels])
    gaps = sorted(seen["gaps"])
    print(
        f"{name}: {len(gaps) / seconds:.0f} frames a second, 99% within "
        f"{gaps[int(0.99 * len(gaps))]:.0f} ms, longest {gaps[-1]:.0f} ms; "
        f"the sound waited {seen['waited']:.0f} ms",
        flush=True,
    )


def many_jobs(address: str, pid: int, text: str, count: int = 20) -> None:
    client = httpx.Client(base_url=address, timeout=600, trust_env=False)

    def one(number: int) -> bytes:
        score = text.replace("tempo: 120", f"tempo: {110 + number}")
        song = client.post("api/songs", params={"name": "piece.txt"}, content=score).json()
        job = client.post(f"api/songs/{song['id']}/export", json={"what": "mix"}).json()
        while job["state"] in ("queued", "running"):
            time.sleep(0.5)
            job = client.get(f"api/jobs/{job['id']}").json()
        return client.get(job["files"][0]["url"]).content

    before, begun = megabytes(pid, "VmRSS"), time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        mixes = set(pool.map(one, range(count)))
    print(
        f"{count} one-minute songs at once: {len(mixes)} different mixes in "
        f"{time.perf_counter() - begun:.0f} s; the server had {before:.0f} MB, "
        f"and at its peak {megabytes(pid, 'VmHWM'):.0f} MB"
    )


def measure(page: Page, address: str, pid: int, folder: Path) -> None:
    def piece(seconds: int, parts: list[str]) -> str:
        return write_piece(folder / "piece.txt", seconds, parts).read_text()

    many_jobs(address, pid, piece(60, ["Alto"]))
    for name, parts in (("solo", ["Soprano"]), ("SATB", list(OCTAVES))):
        # Each has a tempo of its own, so that nothing has been sung before.
        texts = [piece(180, parts).replace("tempo: 120", f"tempo: {120.1 + n}") for n in range(3)]
        times = [drop(page, address, text) for text in texts]
        report(f"Drop to first sound, 3-minute {name}", times)
        report(f"Note to sound, 3-minute {name}", change_notes(page, 5))

    report("Drop to first sound, 10-minute SATB", [drop(page, address, piece(600, list(OCTAVES)))])
    watch(page, "Playing it while the rest is sung", 20, 0)
    watch(page, "Scrolling through it as it plays", 10, 90)
    report("Note to sound, 10-minute SATB", change_notes(page, 5))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as driver,
        studio(Path(folder)) as (address, pid),
    ):
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(PROBE)
        measure(page, address, pid, Path(folder))
        browser.close()


if __name__ == "__main__":
    main()
