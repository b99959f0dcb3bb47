// Drives `bailiff mcp` with an official client, plays the owner too, and prints what it saw.
// Usage: node drive.js old|fallback|new BAILIFF. A draft tool `t` must be declared.
import { execFileSync } from "node:child_process";
import { setTimeout as pause } from "node:timers/promises";

const [generation, bailiff] = process.argv.slice(2);
const old = generation === "old";
const { Client } = await import(
  old ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client"
);
const { StdioClientTransport } = await import(
  old ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);

const owner = (...words) => execFileSync(bailiff, words, { encoding: "utf8" });
const seen = { errors: [] };
let changed;
const client = new Client(
  { name: "drive", version: "1" },
  {
    listChanged: { tools: { debounceMs: 0, onChanged: (_, tools) => (changed = tools) } },
    ...(generation === "new" && { versionNegotiation: { mode: "auto" } }),
  },
);
client.onerror = (error) => seen.errors.push(String(error));
await client.connect(
  new StdioClientTransport({ command: bailiff, args: ["mcp"], env: process.env }),
);

function call(name, values, options) {
  const params = { name, arguments: values };
  return old ? client.callTool(params, undefined, options) : client.callTool(params, options);
}

// Calls `act` with the request's id when progress says that it waits for the owner.
function whenAsked(act) {
  let done = false;
  return ({ message }) => {
    const id = message.match(/bailiff approve (\d+)/)?.[1];
    if (id && !done) {
      done = true;
      act(id);
    }
  };
}

seen.version = client.getNegotiatedProtocolVersion?.() ?? null;
seen.tools = (await client.listTools()).tools.map((tool) => tool.name);

const echoes = await Promise.all([1, 2, 3].map((n) => call("run", { command: `echo ${n}` })));
seen.echoes = echoes.map((result) => result.structuredContent.stdout);

const approve = whenAsked((id) => owner("approve", id));
await call("write_file", { path: "note", content: "héllo" }, { onprogress: approve });
seen.note = (await call("read_file", { path: "note" })).content[0].text;

const abort = new AbortController();
const options = { signal: abort.signal, onprogress: whenAsked(() => abort.abort()) };
seen.cancelled = await call("run", { command: "touch never" }, options).then(
  () => false,
  () => true,
);
while (owner("pending", "--json")) {
  await pause(20);
}

owner("tool", "approve", "t");
while (!changed) {
  await pause(20);
}
seen.added = changed.map((tool) => tool.name).filter((name) => !seen.tools.includes(name));
seen.declared = (await call("tool_t", { word: "hi" })).structuredContent.stdout;
seen.unknown = await call("nothing", {}).catch((error) => error.code);

await client.close();
console.log(JSON.stringify(seen));
