"""`workcrib hub`: what only the user may do, and no tool can."""

import json
import sys
from typing import Annotated

from cyclopts import App, Parameter

from workcrib_core import Call, UserError
from workcrib_core.context import Context
from workcrib_core.store import audit
from workcrib_hub import background, workflows

app = App("hub", "Approve and run workflows.")


@app.command
def approve(workflow_id: int, /, *, yes: Annotated[bool, Parameter(negative=())] = False) -> None:
    """Show a workflow that runs code, writes files or uses the network, and switch it on."""
    with Call(Context.of_process()) as call:
        row = workflows.find(call, workflow_id)
    shown = ("name", "created_by", "trigger_event", "trigger_conditions", "steps")
    print(json.dumps({name: row._mapping[name] for name in shown}, indent=2))
    if not yes:
        if not sys.stdin.isatty():
            raise UserError("Nothing was approved. Run this in a terminal, or add --yes.")
        if input("Let it run without asking again? [y/N] ").strip().lower() not in ("y", "yes"):
            raise UserError("Nothing was approved.")
    with Call(Context.of_process(), writes=True) as call:
        workflows.toggle(call, workflow_id, active=True, archived=False, approve=True)
        audit.record(call, "hub approve", {"workflowId": workflow_id})
    print(f"Workflow {workflow_id} is approved and on.")


@app.command
def run() -> None:
    """Run the workflows that are due. A hub that is being served does this by itself."""
    background.keep_up(Context.of_process(), briefly=False)
    print("Nothing is due now.")
