"""One file for each page. A page gathers what it shows; `ui.views` draws it."""
