// The open photos. The server holds only a few, so one that it has dropped is sent again.

import { call, request } from "./api.js";

export class Photo {
  marks = [];
  split = false; // whether its parts are shown in place of a selection
  history = [];
  #file;
  #id;

  static async open(file) {
    const photo = new Photo();
    photo.name = file.name;
    photo.#file = file;
    await photo.#upload();
    const picture = await (await request(`/photos/${photo.#id}/picture`)).blob();
    photo.picture = Object.assign(new Image(), { src: URL.createObjectURL(picture) });
    await photo.picture.decode();
    return photo;
  }

  async ask(what, options) {
    try {
      return await call(`/photos/${this.#id}/${what}`, options);
    } catch (error) {
      if (error.status !== 404) throw error;
      await this.#upload();
      return call(`/photos/${this.#id}/${what}`, options);
    }
  }

  change(marks, split = false) {
    this.history.push({ marks: this.marks, split: this.split });
    Object.assign(this, { marks, split });
  }

  undo() {
    Object.assign(this, this.history.pop());
  }

  close() {
    URL.revokeObjectURL(this.picture.src);
    request(`/photos/${this.#id}`, { method: "DELETE" }).catch(() => {}); // it is dropped in time anyway
  }

  async #upload() {
    const { id, size } = await call("/photos", { method: "POST", body: this.#file });
    this.#id = id;
    this.size = size;
  }
}
