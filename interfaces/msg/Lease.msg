# The executor's heartbeat: the goals that it still wants. A driver brakes any other, and all of them on silence.
string[] tokens
# True while the executor is working out its next goal. A simulator at full speed waits for it.
bool thinking
# The plans that it is running.
string[] plan_ids
# The highest stop count that it knows of.
uint64 stop_count
