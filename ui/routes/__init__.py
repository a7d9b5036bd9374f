"""What the pages' scripts call, under /oracy. A reply's `go` is the address to open next."""
