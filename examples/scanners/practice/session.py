import random


def new_session_id():
    return str(random.randint(0, 2**64))
