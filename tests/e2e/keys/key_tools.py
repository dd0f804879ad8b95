"""What the tests of stored keys share."""

from harness import run


def import_file(key_dir, scheme, path, *flags, name="k", **options):
    return run(
        "import", "--key_dir", key_dir, "--name", name, "--scheme", scheme, path, *flags, **options
    )


def export(key_dir, key_id, *flags):
    return run("export", "--key_dir", key_dir, "--key_id", key_id, "--out", "-", *flags).stdout


def keys(key_dir, *words, **options):
    return run("keys", *words, "--key_dir", key_dir, **options)


def listing(key_dir):
    """Maps each id to its scheme, state, primary mark, creation time and fingerprint."""
    rows = [line.split() for line in keys(key_dir, "list").stdout.decode().splitlines()[1:]]
    return {row[0]: row[1:] for row in rows}


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def mark(key_dir, name):
    """The name of the file that marks the generation of this name's state."""
    generation = (key_dir / f"{name}.state").read_text().splitlines()[2].split()[1]
    return f"{name}.{generation}.mark"
