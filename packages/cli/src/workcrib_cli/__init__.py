"""The `workcrib` command, the HTTP launcher and the servers' stdio commands."""
