# What a shell command starts from. A line gets the lowest mode that its effects need.
# Every mode allows fork, and defaults to half of the machine's memory.
read-only: {max_execution_time: 30, max_processes: 1024, environment: restricted}
workspace-write: {max_execution_time: 600, max_processes: 1024, environment: restricted}
danger-full-access: {max_execution_time: 600, max_processes: 1024, environment: full}
