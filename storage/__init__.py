"""Store people, classes, attempts, marks and the scoring queue.

Storage uses the engine's data types, and never its models. Each package imports only those before
it: `db`, `people`, `attempts`, `classes`, `reports`.
"""
