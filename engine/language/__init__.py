"""What a text's words show: links, clause types and word levels, and the measures made of them."""
