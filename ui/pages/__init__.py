"""One file for each page. `index` lists them, and `page` wires their events."""
