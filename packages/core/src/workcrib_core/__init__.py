"""What every Workcrib server stands on."""
