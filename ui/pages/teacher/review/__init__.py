"""The pages on which a teacher marks work, and compares their marks with the model."""
