// node sprint.js ERA TARGET FILE: imports a Jira export, runs its first sprint, and reviews it.
import { connect } from "./connect.js";

const [era, target, filePath] = process.argv.slice(2);
const client = await connect(era, target);
await client.listTools(); // from here on the client checks results against their schemas

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
  return result.structuredContent;
}
const read = async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text);
const day = (offset) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

const imported = await call("import-backlog", { filePath });
const sprintId = 1;
await call("update-sprint", { sprintId, startDate: day(-1), endDate: day(12), status: "active" });
const [first] = (await call("get-sprint-stories", { sprintId })).items;
await call("update-story", { storyIds: [first.id], status: "done" });
await call("update-sprint", { sprintId, status: "completed", carryOverTo: 2 });

const prompt = await client.getPrompt({ name: "sprint-review", arguments: { sprintId: "1" } });
const review = {};
for (const [, tool] of prompt.messages[0].content.text.matchAll(/`([a-z-]+)`/g)) {
  review[tool] = await call(tool, tool === "calculate-velocity" ? {} : { sprintId });
}
const resources = [await read("sprint://1"), await read("config://team-settings")];
console.log(JSON.stringify({ imported, first, review, resources }));
await client.close();
