"""Download, check, convert and run the models."""
