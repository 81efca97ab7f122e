def find_user(database, name):
    return database.execute(f"SELECT * FROM users WHERE name = '{name}'")
