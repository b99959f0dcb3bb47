name: page-links
description: List the links on a web page
# By its path: a version manager's python3 is a script that has to fork.
command: [/usr/bin/python3, -I, page_links.py, "{{url}}"]
base_preset: web_scraper
parameters: [url]
