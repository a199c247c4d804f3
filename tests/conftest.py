from qkv_grader.start_up import lighten

# Many tests do a command's work in this process.
lighten()
