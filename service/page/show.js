// Whatever comes from a catalogue or a file is shown as text, never as markup.

export const $ = (selector) => document.querySelector(selector);
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text ?? "" }, properties);
}

export function fillTable(table, names, rows) {
  const line = (tag, values) => {
    const row = element("tr");
    row.append(...values.map((value) => element(tag, value)));
    return row;
  };
  table.replaceChildren(...(names.length ? [line("th", names)] : []), ...rows.map((values) => line("td", values)));
}

export function fillChoices(select, names, chosen) {
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

export function clearErrors() {
  for (const shown of document.querySelectorAll(".error")) shown.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
  $("#offer").hidden = true;
}

// showError puts a refusal beside the field of its parameter, or else at the end of the form.
export function showError(form, fault) {
  const field = [...form.elements].find((input) => input.name && input.name.toLowerCase() === fault.parameter);
  const message = element("span", fault.error ?? `The service cannot be reached (${fault.message})`, { className: "error", id: "error", role: "alert" });
  if (!field) return form.append(message);
  field.after(message);
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", message.id);
  field.focus();
}

export function showResult({ title, summary = "", names = [], rows = [], report = "" }) {
  $("#result").hidden = false;
  $("#result-title").textContent = title;
  $("#summary").textContent = summary;
  fillTable($("#rows"), names, rows);
  const frame = $("#report");
  frame.hidden = !report;
  frame.onload = () => (frame.style.height = `${frame.contentDocument.documentElement.offsetHeight + 40}px`);
  frame.srcdoc = report;
  $("#result-title").focus();
}

export function save(href, name) {
  element("a", "", { href, download: name }).click();
}
