// Uses a sandbox through the official SDK, and prints what it saw as JSON.
import { Sandbox } from "e2b";

for (const name of ["E2B_API_URL", "E2B_SANDBOX_URL"]) {
  if (!process.env[name]?.startsWith("http://127.0.0.1:")) throw new Error(`${name} is not local`);
}
const failure = (promise) => promise.then(() => null, (error) => error);
const network = { allowOut: ["a.test"], denyOut: ["0.0.0.0/0"] };
const sandbox = await Sandbox.create({ network: { ...network, allowPublicTraffic: false } });
const seen = {};

await sandbox.files.write("/home/user/dir/file", "content");
const first = await sandbox.commands.run('cat file >copy; echo "$A"; echo err >&2', {
  cwd: "/home/user/dir",
  envs: { A: "out" },
});
seen.first = [first.exitCode, first.stdout, first.stderr];
seen.copy = await sandbox.files.read("/home/user/dir/copy");
seen.failed = (await failure(sandbox.commands.run("exit 3"))).exitCode;

const cat = await sandbox.commands.run("cat", { background: true, stdin: true });
await sandbox.commands.sendStdin(cat.pid, "typed");
await sandbox.commands.closeStdin(cat.pid);
seen.echoed = (await cat.wait()).stdout;

let ready;
const started = new Promise((resolve) => (ready = resolve));
const sleeper = await sandbox.commands.run("echo; exec sleep 60", { background: true, onStdout: ready });
await started;
await sleeper.kill();
seen.killed = (await failure(sleeper.wait())).exitCode;

await sandbox.updateNetwork({ ...network, allowOut: ["b.test"], allowInternetAccess: true });
await sandbox.setTimeout(60_000);
seen.running = [await sandbox.isRunning()];
await sandbox.kill();
seen.running.push(await sandbox.isRunning());
console.log(JSON.stringify(seen));
