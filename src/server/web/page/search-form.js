// The form of a search. Its fields are named as the address's parameters are.

import { addressOf, go, here, timeToText } from "./address.js";
import { inTreeOrder } from "./colours.js";
import { byId, html, show } from "./dom.js";

const isTime = (field) => field.type === "datetime-local";

// Such a field holds the browser's local time, with no zone.
function toLocal(text) {
  const time = new Date(text);
  if (Number.isNaN(time.getTime())) return "";
  return timeToText((time - time.getTimezoneOffset() * 60e3) * 1000).replace("Z", "");
}

export class SearchForm {
  #fields;

  constructor(view, form) {
    this.#fields = [...form.querySelectorAll("[name]")];
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const { sort, order } = here().params;
      go(addressOf(view, { ...this.#values(), sort, order }));
    });
  }

  fill(params) {
    for (const field of this.#fields) {
      const value = params[field.name] ?? "";
      field.value = isTime(field) ? toLocal(value) : value;
    }
  }

  suggest({ pools }) {
    show(byId("pool-names"), [...pools].sort(inTreeOrder).map(({ path }) => html("option", { value: path })));
  }

  #values() {
    return Object.fromEntries(this.#fields.map((field) => [field.name,
      isTime(field) && field.value ? timeToText(new Date(field.value) * 1000) : field.value.trim()]));
  }
}
