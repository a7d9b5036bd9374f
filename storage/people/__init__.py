"""People, their accounts, and what each may do."""
