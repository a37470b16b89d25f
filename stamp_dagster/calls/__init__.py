"""The one path of a paid call: data terms, reservation, journal and retries, around any kind of judge."""
