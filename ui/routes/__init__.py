"""What Gradio cannot do: signing in, recordings and files."""
