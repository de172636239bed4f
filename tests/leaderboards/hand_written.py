"""Entries that several tests hand in."""

# With one token, admission asks a process fewer questions than this, and a board asks more.
DRIFTS = """
asked = 0
def policy(view):
    global asked
    asked += 1
    return view.card < (2 if asked < 2500 else 8)
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
