name: word-count
description: Count the words in a file
command: [wc, -w, "{{input}}"]
base_preset: file_processor
overrides: {max_memory_mb: 64}
parameter_bindings:
  input: {capability: filesystem.read_only, validation: is_file, mapping: single}
