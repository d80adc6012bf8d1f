// A call is {path, values, file, format}: what the page asks of the service, and what it shows others how to ask.

const SYNC = "xmatch/api/v1/sync";
export const paths = { sync: SYNC, jobs: "jobs" };
export const extensions = { csv: "csv", votable: "vot", fits: "fits", parquet: "parquet", ecsv: "ecsv" };

// The address of the page may hold the token, which fetch refuses and a script should not show.
export const addressOf = (path) => new URL(path, location.origin + location.pathname).href;

// ask throws the service's refusal, which has an error and may have a parameter.
export async function ask(path, options = {}) {
  const reply = await fetch(addressOf(path), { ...options, headers: { Accept: "application/vnd.skybeam.page+json" } });
  if (!reply.ok) throw { error: `The service answered ${reply.status} ${reply.statusText}` };
  if (!reply.headers.get("Content-Type").startsWith("application/json")) return reply;
  const body = await reply.json();
  if (body.error && !body.phase) throw body;
  return body;
}

export function send({ path, values, file }, format, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...values, RESPONSEFORMAT: format })) body.set(name, value);
  if (file) body.set("cat1", file);
  return ask(path, { method: "POST", body, signal });
}

const shellWord = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

export function asCurl({ path, values, file }, format, needsToken) {
  const lines = [`curl ${shellWord(addressOf(path))} ` + (path === paths.jobs ? "-L" : `-o result.${extensions[format]}`)];
  if (needsToken) lines.push('-H "Authorization: Bearer $TOKEN"');
  if (file) lines.push(`-F ${shellWord(`cat1=@${JSON.stringify(file.name)}`)}`);
  for (const [name, value] of Object.entries({ ...values, RESPONSEFORMAT: format })) lines.push(`--form-string ${shellWord(`${name}=${value}`)}`);
  return lines.join(" \\\n  ");
}

export function asPython({ path, values, file }, needsToken) {
  const text = JSON.stringify;
  const data = Object.entries({ ...values, RESPONSEFORMAT: path === paths.jobs ? "votable" : "fits" });
  const lines = ["reply = requests.post(", `    ${text(addressOf(path))},`, `    data={${data.map(([k, v]) => `${text(k)}: ${text(v)}`).join(", ")}},`];
  if (file) lines.push(`    files={"cat1": open(${text(file.name)}, "rb")},`);
  if (needsToken) lines.push('    auth=("", token),');
  lines.push(")", "reply.raise_for_status()");
  const [imports, last] = path === paths.jobs
    ? [["import pyvo", "import requests"], "table = pyvo.dal.AsyncTAPJob(reply.url).wait().fetch_result().to_table()"]
    : [["import io", "import requests", "from astropy.table import Table"], 'table = Table.read(io.BytesIO(reply.content), format="fits")'];
  return [...imports, "", ...lines, last].join("\n");
}
