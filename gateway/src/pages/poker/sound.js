// Short tones, made here so that the page needs no audio files. Browsers allow sound only after a click.

const NOTES_HZ = { cards: [520, 620], chips: [1500, 1900], tap: [200], win: [523, 659, 784, 1047] };
const NOTE_SECONDS = 0.07;

let audio = null;

/** Returns whether sound is now on. */
export function toggleSound() {
  audio?.close();
  audio = audio ? null : new AudioContext();
  return Boolean(audio);
}

export function playSound(name) {
  if (!audio) return;
  NOTES_HZ[name].forEach((frequency, place) => {
    const start = audio.currentTime + place * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.12, start).exponentialRampToValueAtTime(0.001, start + 2 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * NOTE_SECONDS);
  });
}
