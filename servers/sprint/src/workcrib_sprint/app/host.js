// The App's side of MCP Apps: JSON-RPC with the host, over postMessage.

const waiting = new Map();
let lastId = 0;

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

export const notify = (method, params = {}) => send({ method, params });

export function request(method, params) {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
}

/** `handlers` has a function for each notification that matters. Resolves to what the host offers. */
export function connect(name, handlers) {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params, result, error } = data;
    if (!method) {
      if (error) waiting.get(id)?.reject(new Error(error.message));
      else waiting.get(id)?.resolve(result);
      waiting.delete(id);
    } else if (id === undefined) handlers[method]?.(params);
    else if (method === "ping" || method === "ui/resource-teardown") send({ id, result: {} });
    else send({ id, error: { code: -32601, message: "Method not found" } });
  });
  const appInfo = { name, version: "1" };
  return request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" });
}

export function dataOf({ isError, content, structuredContent }) {
  if (isError) throw new Error(content[0].text);
  return structuredContent ?? JSON.parse(content[0].text);
}

export const callTool = async (name, args) =>
  dataOf(await request("tools/call", { name, arguments: args }));
