"""The web server: it joins the pages and routes, and guards them."""
