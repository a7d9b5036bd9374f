"""What the pages' scripts call, under /oracy.

A reply's `go` is the address to open next, and its `html` is shown in a dialog.
"""
