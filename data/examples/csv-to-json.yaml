name: csv-to-json
description: Join CSV files into one JSON file
command: [/usr/bin/python3, -I, csv_to_json.py, "{{output}}", "{{tables}}"]
base_preset: data_transformer
parameter_bindings:
  tables: {capability: filesystem.read_only, validation: is_file, mapping: each_element}
  output: {capability: filesystem.read_write, validation: is_path, mapping: single}
