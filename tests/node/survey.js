// node survey.js ERA TARGET…: prints what each server offers, and how it takes a wrong argument.
import { connect } from "./connect.js";

const [era, ...targets] = process.argv.slice(2);
const found = [];
for (const target of targets) {
  const client = await connect(era, target);
  const { tools } = await client.listTools();
  const refusal = await client.callTool({ name: tools[0].name, arguments: { noSuchArgument: 1 } });
  found.push({
    tools: tools.length,
    resources:
      (await client.listResources()).resources.length +
      (await client.listResourceTemplates()).resourceTemplates.length,
    prompts: (await client.listPrompts()).prompts.length,
    refused: refusal.isError,
  });
  await client.close();
}
console.log(JSON.stringify(found));
