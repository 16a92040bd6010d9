"""Reads a JSON list of programs that define `result`, and prints what `repr` makes of each, or null if it raises."""

import json
import sys
import warnings

warnings.simplefilter("ignore")


def run(source):
    names = {"__name__": "__main__"}
    try:
        exec(source, names)
        return repr(names["result"])
    except Exception:
        return None


json.dump([run(source) for source in json.load(open(sys.argv[1]))], sys.stdout)
