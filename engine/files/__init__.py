"""Read the files that people edit: text, TOML, spreadsheets and manifests."""
