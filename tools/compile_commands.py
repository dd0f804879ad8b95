"""Turns `bazel aquery --output=jsonproto` on standard input into compile_commands.json.

The one argument is Bazel's execution root. A kernel is compiled once per instruction set; its entry
is the one with the most extensions, which leaves the least code out.
"""

import json
import sys

GCC_ONLY = {"-fno-canonical-system-headers", "-Wunused-but-set-parameter", "-Werror"}


def main() -> None:
    commands: dict[str, list[str]] = {}
    for action in json.load(sys.stdin)["actions"]:
        arguments = [word for word in action["arguments"] if word not in GCC_ONLY]
        source = arguments[arguments.index("-c") + 1]
        if len(arguments) > len(commands.get(source, [])):
            commands[source] = arguments
    entries = [
        {"directory": sys.argv[1], "file": source, "arguments": arguments}
        for source, arguments in commands.items()
    ]
    json.dump(entries, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
