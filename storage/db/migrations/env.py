"""Alembic's entry point. `storage.db.database` runs it, on a connection that it has opened."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], render_as_batch=True, transactional_ddl=True
)
with context.begin_transaction():
    context.run_migrations()
