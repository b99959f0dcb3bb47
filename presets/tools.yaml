# What a declared tool starts from. docs/tools.md describes the keys.
file_processor:
  temporary: true
  network: deny
  max_execution_time: 300
  max_memory_mb: 512
  immutable: [network]

web_scraper:
  temporary: true
  network: all
  max_execution_time: 600
  max_memory_mb: 1024
  immutable: [filesystem]

code_analyzer:
  temporary: false
  read: ["${WORKSPACE}"]
  network: deny
  max_execution_time: 900
  max_memory_mb: 2048
  immutable: [network]

data_transformer:
  temporary: true
  read: ["${PROJECT_ROOT}/data"]
  network: deny
  max_execution_time: 1800
  max_memory_mb: 4096
