// `sprint-board` as an MCP App.
import { STATUS_NAMES, board } from "components/board.js";
import { button, empty, html } from "components/elements.js";
import { callTool, connect, dataOf, notify, request } from "./host.js";
import { makeMovable } from "./moving.js";

const HELP = "Drag a card to move it, or press Enter, the arrow keys, and Enter again.";

const stage = html("main", empty("Loading the board…"));
const message = html("p.message", { role: "status" });
const controls = html("footer", { hidden: "" }, html("p.note", { id: "help" }, HELP), message);
const moves = new Map();
let offers = {};
let sprintId;
let lastChange = Promise.resolve();

function say(text, tone = "info") {
  message.textContent = text;
  message.className = `message ${tone}`;
}

function show(data) {
  const focused = document.activeElement.dataset.id;
  sprintId = data.sprint.id;
  stage.replaceChildren(board(data));
  controls.hidden = !offers.serverTools;
  if (offers.serverTools) makeMovable(stage.firstChild, moveStory, say);
  stage.querySelector(`[data-id="${focused}"]`)?.focus();
}

/** Changes wait for each other, so that an older board never replaces a newer one. */
function change(work) {
  lastChange = lastChange
    .then(async () => {
      const outcome = await work();
      show(await callTool("sprint-board", { sprintId }));
      say(outcome);
    })
    .catch((error) => say(error.message, "bad"));
}

function moveStory(id, status) {
  change(async () => {
    say(`Moving #${id}…`);
    const { notes = [] } = await callTool("update-story", { storyIds: [id], status });
    moves.set(id, `The user moved story ${id} to ${status} on the board.`);
    if (offers.updateModelContext) {
      // Each update replaces the last. The move stands even if the host declines this.
      const content = [{ type: "text", text: [...moves.values()].join(" ") }];
      request("ui/update-model-context", { content }).catch(console.warn);
    }
    return [`Moved #${id} to ${STATUS_NAMES[status]}.`, ...notes].join(" ");
  });
}

function adopt({ theme } = {}) {
  if (theme) document.documentElement.dataset.theme = theme;
}

controls.append(button("Refresh", () => change(() => "Up to date.")));
document.body.append(stage, controls);

const host = await connect("workcrib-sprint-board", {
  "ui/notifications/host-context-changed": adopt,
  "ui/notifications/tool-cancelled": () => stage.replaceChildren(empty("The call was cancelled")),
  "ui/notifications/tool-result"(result) {
    try {
      show(dataOf(result));
    } catch (error) {
      stage.replaceChildren(empty("No board to show", error.message));
    }
  },
});
offers = host.hostCapabilities;
adopt(host.hostContext);
notify("ui/notifications/initialized");
new ResizeObserver(() => {
  notify("ui/notifications/size-changed", { height: Math.ceil(document.body.getBoundingClientRect().height) });
}).observe(document.body);
