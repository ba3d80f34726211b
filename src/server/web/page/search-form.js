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

const input = (label, name, attributes, kind) =>
  html("label", { class: kind }, label, html("input", { name, autocapitalize: "none", ...attributes }));

const select = (label, name, options) => html("label", {}, label,
  html("select", { name }, options.map(([value, text]) => html("option", { value }, text))));

const moment = (label, name) => input(label, name, { type: "datetime-local", step: 1 }, "long");

const whoAndWhat = (...states) => [
  input("Text", "text", { type: "search", placeholder: "Part of a statement or reason, or a query ID" },
    "long"),
  input("User", "user"),
  input("Pool", "pool", { list: "pool-names" }),
  select("State", "state", [["", "any"], ...states.map((state) => [state, state.toLowerCase()])]),
];

const FIELDS = {
  live: whoAndWhat("RUNNING", "QUEUED", "PAUSED", "WORKING", "WAITING"),
  history: [
    whoAndWhat("FINISHED", "FAILED", "CANCELLED", "KILLED", "REJECTED"),
    select("Kind", "kind", [["", "queries and writes"], ["OTHER", "other statements"], ["ALL", "all"]]),
    moment("Ended from", "from"),
    moment("Ended before", "to"),
    input("Fingerprint", "fingerprint"),
  ],
};

export class SearchForm {
  #fields;

  constructor(view, form) {
    show(form, FIELDS[view], html("button", {}, "Search"));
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
