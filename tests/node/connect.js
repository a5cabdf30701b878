// Opens the official TypeScript client on a command or a URL, in either protocol era.
import * as modern from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const ERAS = {
  legacy: [Client, StdioClientTransport, StreamableHTTPClientTransport, {}],
  modern: [
    modern.Client,
    ModernStdio,
    modern.StreamableHTTPClientTransport,
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  ],
};

export async function connect(era, target) {
  const [EraClient, Stdio, Http, options] = ERAS[era];
  const headers = { Authorization: `Bearer ${process.env.WORKCRIB_HTTP_TOKEN}` };
  const client = new EraClient({ name: "tests", version: "1" }, options);
  await client.connect(
    target.startsWith("http:")
      ? new Http(new URL(target), { requestInit: { headers } })
      : new Stdio({ command: target, env: process.env }),
  );
  return client;
}
