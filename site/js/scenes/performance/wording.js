// The words round the scene that follow what is on show: its title, its instruction, and the buttons that lay actors down.

export class Wording {
  #scene;
  #readout;
  #titles = [...document.querySelectorAll('[data-title-of="dog"]')];
  #opening;

  constructor(scene) {
    this.#scene = scene;
    this.#readout = scene.querySelector(".scene-bar output");
    this.#opening = { title: this.#titles[0]?.textContent, label: scene.ariaLabel, hint: this.#readout.defaultValue };
  }

  say(sentence) {
    this.#readout.value = sentence;
  }

  /** A moment of start-frame.js. Only a film's has a `title`. */
  introduce({ title, caption }) {
    const opening = this.#opening;
    for (const element of this.#titles) element.textContent = title ?? opening.title;
    this.#scene.ariaLabel = title ? `${title}. Its actors can be dragged` : opening.label;
    this.#readout.defaultValue = title ? caption : opening.hint;
    this.say(caption || opening.hint);
  }

  /** Each button says what it will do. */
  offerPostures(actors) {
    for (const button of this.#scene.querySelectorAll("[data-lay]")) {
      const own = actors.filter(({ body }) => body === button.dataset.lay);
      const down = own.some((actor) => actor.down);
      button.toggleAttribute("hidden", own.length === 0);
      if (down === button.hasAttribute("data-down")) continue;
      button.toggleAttribute("data-down", down);
      button.textContent = down ? "Stand" : button.dataset.word;
      button.ariaLabel = down ? `Stand: the ${button.dataset.lay}` : null;
    }
  }
}
