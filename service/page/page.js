import { addressOf, asCurl, ask, asPython, extensions, paths, send } from "./calls.js";
import { $, clearErrors, counted, fillChoices, fillTable, save, showError, showResult } from "./show.js";

const forms = { cone: $("#cone"), upload: $("#upload"), region: $("#region") };
const service = await ask("catalogues");
const chosen = () => $("#catalogue").value;
const presentForm = () => forms[$("#task :checked").value];
let shown; // the call whose result is on the page, with the address of its job if it was one
let detected = {}; // the position that the service found in the file
let example; // the position that was last suggested
const positionText = () => [forms.cone.RA, forms.cone.DEC, forms.region.coneRA, forms.region.coneDec].map((input) => input.value).join();
let waiting = new AbortController();

// attempt does one thing at a time, and shows what goes wrong.
async function attempt(form, doing, work) {
  waiting.abort();
  const { signal } = (waiting = new AbortController());
  clearErrors();
  $("#status").textContent = doing;
  try {
    await work(signal);
  } catch (fault) {
    if (!signal.aborted) showError(form, fault);
    $("#offer").hidden = !fault.needs_job || form === forms.cone;
  }
  if (!signal.aborted) $("#status").textContent = "";
}

function setPosition(ra, dec) {
  forms.cone.RA.value = forms.region.coneRA.value = ra.toFixed(5);
  forms.cone.DEC.value = forms.region.coneDec.value = dec.toFixed(5);
  Object.assign($("#mark").style, { left: `${100 - ra / 3.6}%`, top: `${50 - dec / 1.8}%` });
  $("#mark").hidden = false;
}

async function showCatalogue() {
  const { name, rows, position, columns } = service.catalogues.find((c) => c.name === chosen());
  $("#columns-title").textContent = `${counted(rows, "row")}, ${counted(columns.length, "column")}; position from ${position}`;
  fillTable($("#columns"), ["Name", "Type", "Unit", "UCD", "Description"], columns.map((c) => [c.name, c.datatype, c.unit, c.ucd, c.description]));
  const sky = await ask(`density/${name}`).catch((fault) => fault);
  if (name !== chosen()) return;
  const rounded = (n) => n.toLocaleString("en", { maximumSignificantDigits: 2 });
  $("#legend").textContent = sky.png
    ? `From ${rounded(sky.least)} rows in a square degree (dark) to ${rounded(sky.most)} (white). North is up, with a line every 30°. Click to choose a position.`
    : `The map cannot be drawn: ${sky.error ?? sky.message}`;
  if (!sky.png) return;
  $("#map img").src = `data:image/png;base64,${sky.png}`;
  if (!forms.cone.RA.value || positionText() === example) {
    setPosition(...sky.example);
    example = positionText();
  }
}

function callOf(form) {
  const values = {};
  for (const { name, value, type, dataset } of form.elements) {
    const isFound = detected.ra === form.colRA1?.value && detected.dec === form.colDec1?.value && name.startsWith("col");
    if (!name || type === "file" || isFound) continue;
    values[name] = dataset.unit && value.trim() && !isNaN(value) ? value.trim() + dataset.unit : value;
  }
  for (const [, name, value] of (values.more ?? "").matchAll(/\s*([^=&\s]+)\s*=?([^&]*)/g)) values[name] = value.trim();
  delete values.more;
  if (form === forms.cone) return { path: `scs/${chosen()}`, values };
  if (form === forms.region) return { path: paths.sync, values: { cat1: chosen(), area: "cone", ...values, suffixes: "_1,_2" } };
  const [file] = form.cat1.files;
  if (!file) throw { error: "Choose a table first", parameter: "cat1" };
  return { path: paths.sync, values: { cat2: chosen(), ...values, suffixes: "_1,_2" }, file };
}

function showCalls() {
  $("#format").disabled = Boolean(shown.job);
  $("#curl").textContent = asCurl(shown, $("#format").value, service.needs_token);
  $("#python").textContent = asPython(shown, service.needs_token);
}

function submit(form) {
  return attempt(form, "Working…", async (signal) => {
    const call = callOf(form);
    const result = await send(call, "preview", signal);
    const more = result.count > result.rows.length ? `, of which these are the first ${result.rows.length}` : "";
    showResult({ ...result, title: counted(result.count, "row") + more });
    shown = call;
    showCalls();
  });
}

function runJob(form) {
  return attempt(form, "Sending the job…", async (signal) => {
    const call = callOf(form);
    Object.assign(call, { path: paths.jobs, values: { ...call.values, PHASE: "RUN" } });
    let job = await send(call, $("#format").value, signal);
    const address = (call.job = `jobs/${job.id}`);
    $("#running button").onclick = () => ask(`${address}/phase`, { method: "POST", body: new URLSearchParams({ PHASE: "ABORT" }) });
    $("#running").hidden = false;
    try {
      for (; !job.ended; job = await ask(`${address}?WAIT=1`, { signal })) {
        $("#status").textContent = `The job is ${job.stage ?? job.phase.toLowerCase()}. It goes on if you leave, at ${job.url}`;
        $("#running progress").value = job.done;
      }
    } finally {
      $("#running").hidden = true;
    }
    if (job.phase !== "COMPLETED") throw { error: job.error ?? "The job was cancelled" };
    const [first, report] = await Promise.all([ask(`${address}/preview`), ask(`${address}/results/report`).then((reply) => reply.text())]);
    showResult({ ...first, title: "The first rows of the job's result", summary: job.summary, report });
    shown = call;
    showCalls();
  });
}

function inspect() {
  const form = forms.upload;
  const [file] = form.cat1.files;
  $("#detected").textContent = "";
  for (const select of [form.colRA1, form.colDec1]) fillChoices(select, []);
  return file && attempt(form, "Reading the table…", async (signal) => {
    if (file.size > service.upload_limit) {
      throw { error: `The file has more than ${Math.floor(service.upload_limit / 2 ** 20)} MiB, which is the limit`, parameter: "cat1" };
    }
    detected = await send({ path: "inspect", values: {}, file }, "", signal);
    const names = ["", ...detected.columns.map((column) => column.name)];
    fillChoices(form.colRA1, names, detected.ra);
    fillChoices(form.colDec1, names, detected.dec);
    const position = detected.position ? `; position from ${detected.position}` : "";
    $("#detected").textContent = `${detected.format}, ${detected.estimated ? "about " : ""}${counted(detected.rows, "row")}${position}`;
    if (detected.problem) throw { error: detected.problem, parameter: "colra1" };
  });
}

function showTask() {
  for (const form of Object.values(forms)) form.hidden = form !== presentForm();
  clearErrors();
}

for (const form of [forms.upload, forms.region]) form.append($("#rule").content.cloneNode(true));
for (const form of Object.values(forms)) {
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(form);
  };
}
$("#task").onchange = showTask;
$("#catalogue").onchange = showCatalogue;
$("#format").onchange = showCalls;
$("#offer button").onclick = () => runJob(presentForm());
forms.upload.cat1.onchange = inspect;
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  $("#task [value=upload]").checked = true;
  forms.upload.cat1.files = event.dataTransfer.files;
  showTask();
  inspect();
};
$("#map").onclick = (event) => {
  const box = $("#map").getBoundingClientRect();
  const share = (offset, size) => Math.min(Math.max(offset / size, 0), 1);
  setPosition(360 - 360 * share(event.clientX - box.left, box.width), 90 - 180 * share(event.clientY - box.top, box.height));
  if (presentForm() === forms.cone) submit(forms.cone);
};
$("#download").onclick = () => attempt(presentForm(), "Fetching the result…", async (signal) => {
  const name = `result.${extensions[$("#format").value]}`;
  if (shown.job) return save(addressOf(`${shown.job}/results/result`), "");
  const address = URL.createObjectURL(await (await send(shown, $("#format").value, signal)).blob());
  save(address, name);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
});

const names = service.catalogues.map((c) => c.name);
fillChoices($("#catalogue"), names);
fillChoices(forms.region.cat2, names, names[1]);
showTask();
if (names.length) showCatalogue();
else $("#legend").textContent = "This service has no catalogues. It matches uploaded tables through its API.";
