name: find-text
description: List the lines of the project that hold some text
command: [grep, -rnIF, --exclude-dir=.git, --exclude=.env*, --, "{{text}}"]
base_preset: code_analyzer
parameters: [text]
