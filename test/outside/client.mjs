// Makes the calls of the job in its argument, and prints their texts.
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const job = JSON.parse(process.argv[1]);

function transport() {
  if (job.command) {
    return new StdioClientTransport({ command: job.command[0], args: job.command.slice(1), stderr: "ignore" });
  }
  const Transport = job.url.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(job.url), { requestInit: { headers: { Authorization: `Bearer ${job.token}` } } });
}

const options = job.modern ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "test", version: "1" }, options);
client.onerror = (error) => {
  // The client handles a reply before progress that came earlier in the same read.
  if (error.message.includes("progress notification for an unknown token")) return;
  console.error(error);
  process.exitCode = 1;
};
await client.connect(transport());
await client.listTools(); // after which the client checks results against their schemas
const texts = [];
for (const call of job.calls) {
  const result = await client.callTool({ name: call.Tool, arguments: call.Args ?? {} }, { onprogress() {} });
  texts.push(result.content.map((block) => block.text ?? block.type).join("\n"));
}
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), texts }));
client.onerror = undefined;
await client.close();
