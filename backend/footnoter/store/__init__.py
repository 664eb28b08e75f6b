"""Tables, migrations, file storage and search indexes."""
