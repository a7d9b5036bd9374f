"""One file for each page. A page lays out and wires; `ui.views` draws."""
