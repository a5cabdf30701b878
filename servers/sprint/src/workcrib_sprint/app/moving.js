// Moving cards: by dragging, or by picking one up and putting it down, with keys, clicks or taps.
// Only the drop is a move, or the columns passed on the way would enter the story's history.

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** Calls `move(id, status)` when a card lands in another column, and `say(text)` on the way. */
export function makeMovable(root, move, say) {
  const columns = [...root.querySelectorAll(".column")];
  const cards = [...root.querySelectorAll(".card")];
  const columnOf = (element) => element.closest?.(".column");
  let held, target;

  function aim(card, column, hint = " Enter drops it; Escape cancels.") {
    held?.classList.remove("held");
    target?.classList.remove("target");
    [held, target] = [card, column];
    held?.classList.add("held");
    target?.classList.add("target");
    say(held && target ? `#${held.dataset.id} to ${target.ariaLabel}.${hint}` : "");
  }

  function drop(column) {
    const card = held;
    aim();
    if (column && column !== columnOf(card)) move(Number(card.dataset.id), column.dataset.status);
  }

  const toggle = (card, column) => (held ? drop(column) : card && aim(card, columnOf(card)));

  for (const card of cards) {
    Object.assign(card, { tabIndex: 0, draggable: true });
    card.setAttribute("aria-describedby", "help");
    card.addEventListener("dragstart", (event) => {
      event.dataTransfer.setData("text/plain", `#${card.dataset.id}`);
      aim(card);
    });
    card.addEventListener("dragend", () => aim());
    card.addEventListener("keydown", (event) => {
      const step = STEPS[event.key];
      if (event.key === "Enter" || event.key === " ") toggle(card, target);
      else if (step && held) aim(held, columns[columns.indexOf(target) + step] ?? target);
      else if (step) cards[cards.indexOf(card) + step]?.focus();
      else return void (["Escape", "Tab"].includes(event.key) && aim());
      event.preventDefault();
    });
  }

  root.addEventListener("click", ({ target: at }) => toggle(at.closest(".card"), columnOf(at)));
  root.addEventListener("dragover", (event) => {
    if (!held) return;
    event.preventDefault();
    aim(held, columnOf(event.target), "");
  });
  root.addEventListener("drop", (event) => {
    event.preventDefault();
    if (held) drop(columnOf(event.target));
  });
}
