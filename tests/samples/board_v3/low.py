def policy(view):
    return 0.75 if view.card < 7 else 0
