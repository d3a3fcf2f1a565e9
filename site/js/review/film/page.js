// A film's page: the review room, with the video as its screen.

import { attachNotes } from "../../notes/notes.js";
import { openRoom } from "../room.js";
import { attachOverlay } from "./overlay.js";
import { FilmScreen } from "./screen.js";
import { stillsOf } from "./stills.js";

const video = document.querySelector("video");
const screen = new FilmScreen(video);
const room = openRoom(screen);
attachOverlay(document.querySelector(".overlay"), document.querySelectorAll("[data-overlay]"), room, screen);
room.still = stillsOf(video, screen, room);
attachNotes(room);
video.addEventListener("click", () => document.querySelector('[data-action="play"]').click());

const onward = document.querySelectorAll(".to-scene"); // to the scene and the editor; none where the motion is withheld
const linkToScene = () => {
  for (const link of onward) link.hash = link.hash.replace(/\d+$/, room.frame);
};
room.addEventListener("frame", linkToScene);
linkToScene();

function onSwitch(name, turn) {
  const button = document.querySelector(`[data-film="${name}"]`);
  button?.addEventListener("click", () => {
    const on = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", on);
    turn(on);
  });
}

onSwitch("mute", (on) => {
  video.muted = on;
});
onSwitch("captions", (on) => {
  video.textTracks[0].mode = on ? "showing" : "disabled";
});
