"""Running on PostgreSQL and Celery: a worker, and the whole arrangement on one machine."""
